// Package e2e drives the built binary through a real browser and the command line.
package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// binary is the planner that this run built.
var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir := must(os.MkdirTemp("", "headroom-e2e"))
	defer func() { must(0, os.RemoveAll(dir)) }()
	if binary = filepath.Join(dir, "planner"); runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/planner").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building planner: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// publicData returns a path among the public traces, which are not part of the project.
func publicData(t testing.TB, path string) string {
	if os.Getenv("HEADROOM_DATA") == "" {
		t.Skip("HEADROOM_DATA does not name the folder of public traces")
	}
	return must(filepath.Abs(filepath.Join(os.Getenv("HEADROOM_DATA"), path)))
}

// server is a running `planner serve`.
type server struct {
	t       testing.TB
	db, url string
	flags   []string
	process *exec.Cmd
	output  *bufio.Scanner
	log     io.Writer // nil discards it
}

func newServer(t testing.TB, flags ...string) *server {
	return newServerIn(t, t.TempDir(), flags...)
}

func newServerIn(t testing.TB, folder string, flags ...string) *server {
	s := &server{t: t, db: filepath.Join(folder, "headroom.db"), flags: flags}
	s.start("127.0.0.1:0")
	t.Cleanup(s.kill)
	return s
}

func (s *server) start(addr string) {
	s.launch(addr)
	s.url = s.nextAddress()
}

// launch does not wait for the server to be ready.
func (s *server) launch(addr string) {
	s.process = exec.Command(binary, append([]string{"--addr", addr}, s.flags...)...)
	s.process.Env = append(os.Environ(), "PLANNER_DB="+s.db)
	s.process.Stderr = s.log
	s.output = bufio.NewScanner(must(s.process.StdoutPipe()))
	must(0, s.process.Start())
}

// nextAddress reads on to the next address that the server prints.
func (s *server) nextAddress() string {
	for s.output.Scan() {
		if i := strings.Index(s.output.Text(), "http://"); i >= 0 {
			return s.output.Text()[i:]
		}
	}
	s.t.Fatal("the server ended without printing an address")
	return ""
}

// kill gives the server no chance to tidy up.
func (s *server) kill() {
	must(0, s.process.Process.Kill())
	_ = s.process.Wait() // it reports the kill
}

func (s *server) restart() {
	s.kill()
	s.start(must(url.Parse(s.url)).Host)
}
