package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"unicode/utf8"

	"headroom/sim/report"
)

// newLog is the log of a server or a worker.
func newLog() *slog.Logger { return slog.New(slog.NewJSONHandler(escapingJSON{os.Stderr}, nil)) }

// escapingJSON takes whole lines. JSON lets a string hold some characters that drive a terminal or
// reorder a line, so it spells those as escapes, which decode to the same text.
type escapingJSON struct{ to io.Writer }

func (e escapingJSON) Write(line []byte) (int, error) {
	escaped := make([]byte, 0, len(line))
	for _, r := range string(line) {
		if r != '\n' && report.IsControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	_, err := e.to.Write(escaped)
	return len(line), err
}
