// Package synthetic makes up plans, and other systems' exports, of any size. The same size always
// gives the same files.
package synthetic

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Shape writes one kind of input.
type Shape func(*folder)

// Write fills a folder with the shape, for so many hosts.
func (s Shape) Write(dir string, hosts int) error {
	f := &folder{dir: dir, hosts: hosts, Rand: rand.New(rand.NewPCG(1, 1)), err: os.MkdirAll(dir, 0o755)}
	s(f)
	return f.err
}

const minute, hour, day, week = 60, 3600, 86400, 7 * 86400

// folder is a shape being written. It keeps the errors for the end.
type folder struct {
	*rand.Rand
	dir   string
	hosts int
	err   error
}

// printer is fmt.Printf, to a file.
type printer func(format string, args ...any)

func (f *folder) stream(name string, write func(io.Writer) error) {
	file, err := os.Create(filepath.Join(f.dir, name))
	if err == nil {
		w := bufio.NewWriterSize(file, 1<<16)
		err = errors.Join(write(w), w.Flush(), file.Close())
	}
	f.err = errors.Join(f.err, err)
}

func (f *folder) file(name string, write func(printer)) {
	f.stream(name, func(w io.Writer) error {
		write(func(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }) // Flush has the outcome
		return nil
	})
}

func (f *folder) text(name, content string) {
	f.file(name, func(put printer) { put("%s", content) })
}

func oneOf[T any](f *folder, choices ...T) T { return choices[f.IntN(len(choices))] }

// between includes both ends.
func (f *folder) between(least, most int) int { return least + f.IntN(most-least+1) }

func (f *folder) uniform(least, most float64) float64 { return least + (most-least)*f.Float64() }

// longTailed is a log-normal number of seconds whose median is e to the given power.
func (f *folder) longTailed(power float64) int { return 1 + int(math.Exp(power+f.NormFloat64())) }

// rhythm is a load that follows the day.
type rhythm struct{ mean, swing, peak, noise float64 } // the peak is a share of the day

func (f *folder) rhythm() rhythm {
	return rhythm{mean: 0.6, swing: f.uniform(0.2, 0.4), peak: 0.6 + 0.08*f.NormFloat64(), noise: 0.08}
}

func (f *folder) level(r rhythm, second int) float64 {
	wave := math.Cos(2 * math.Pi * (float64(second)/day - r.peak))
	return max(0.02, min(1, r.mean+r.swing*wave+f.uniform(-r.noise, r.noise)))
}
