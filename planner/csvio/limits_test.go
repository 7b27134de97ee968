package csvio

import (
	"slices"
	"strings"
	"testing"
)

func TestAGaugeFindsTheSameLimitsHoweverTheTextIsCut(t *testing.T) {
	widest := strings.Repeat("x,", mostColumns)
	for name, c := range map[string]struct{ text, says string }{
		"the widest rows":           {"a\n" + widest + "\r" + widest + "\n" + widest, ""},
		"one cell more":             {"a\n" + widest + ",\nb", "100,000 cells"},
		"one cell more, at the end": {"a\r" + widest + ",", "100,000 cells"},
		"a long list of hosts":      {strings.Repeat("h|", 2*mostColumns), ""},
		"the most lines":            {strings.Repeat("a\r\n", 5), ""},
		"one line more":             {strings.Repeat("a\r", 6), "5 lines"},
	} {
		for _, size := range []int{1, 7, 32 << 10, len(c.text)} {
			g, said := gauge{mostLines: 5}, ""
			for chunk := range slices.Chunk([]byte(c.text), size) {
				if _, err := g.Write(chunk); err != nil {
					said = err.Error()
					break
				}
			}
			if !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("%s, in pieces of %d: got %q, want %q", name, size, said, c.says)
			}
		}
	}
}
