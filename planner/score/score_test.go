package score

import (
	"math"
	"os"
	"strings"
	"testing"
)

func TestFormulasComeToTheirValues(t *testing.T) {
	e := Evaluator{Variables: Variables{Free: Amounts{CPU: 10, Memory: 4}, Pressure: 3, Online: true}}
	for text, want := range map[string]float64{
		"free.cpu - 2 * pressure": 4,
		"online ? min(pressure, 9) : online ? -abs(1) : max(1, 2) ** 2": 3,
		"7 / 2": 3.5,
		"min(free.cpu, free.memory, 9) + abs(-1)":       5,
		"max(pressure, 2) ** 2":                         9,
		"online and not (pressure > 5) ? free.cpu : -1": 10,
		"4000000000 * 4000000000 * 4000000000":          6.4e28,
		"1 / free.gpu":                                  math.Inf(1),
	} {
		x, err := Compile(text)
		if err != nil {
			t.Errorf("%s %v", text, err)
		} else if got, err := e.Value(x); got != want || err != nil {
			t.Errorf("%s is %v (%v), not %v", text, got, err, want)
		}
	}
}

func TestAllButArithmeticIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		" ":                            "has no formula",
		"free.cpu -":                   "has a fault at character",
		"free.cpus":                    `"free.cpus", which is not a variable; there are capacity.cpu,`,
		"presure":                      `"presure", which is not a variable`,
		"$env":                         "is not a variable",
		"free":                         "does not come to a number",
		"online":                       "does not come to a number",
		`"text"`:                       "does not come to a number",
		"online ? 1 : true":            "does not come to a number",
		"online ? 1 : free":            "does not come to a number",
		`"a" + "b" == "ab" ? 1 : 0`:    `uses "text"`,
		"max(1..1000000000)":           `uses ".."`,
		"max([1, 2])":                  "a score may use only",
		"floor(pressure)":              `uses "floor"`,
		"now()":                        `uses "now"`,
		"pressure()":                   "a score may use only",
		"let x = 1; x":                 "is not a variable",
		"pressure % 2":                 `uses "%"`,
		"min()":                        "has a fault",
		strings.Repeat("1+", 60) + "1": "limit of 100 terms",
		strings.Repeat("(", 1_000_000): "limit of 500 characters",
	} {
		if _, err := Compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryVariableCanBeReadAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/policies.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names {
		group, _, _ := strings.Cut(name, ".")
		if x, err := Compile(name + " == " + name + " ? 1 : 0"); err != nil || !x.Reads(name) || !x.Reads(group) {
			t.Errorf("%s cannot be read: %v", name, err)
		}
		if !strings.Contains(string(manual), "`"+name+"`") && !strings.Contains(string(manual), "`"+group+".KIND`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}

func FuzzFormulas(f *testing.F) {
	for _, seed := range []string{"free.cpu - 2 * pressure", "online ? min(used.cpu, 1) ** 2 : -abs(membw)", "not online and 1 < 2 ? 1 : 0", "1e999"} {
		f.Add(seed, 1.5, true)
	}
	f.Fuzz(func(t *testing.T, text string, pressure float64, online bool) {
		x, err := Compile(text)
		if err != nil {
			if strings.Contains(err.Error(), "strconv") && !strings.Contains(text, "strconv") {
				t.Fatalf("the refusal is in Go's words: %v", err)
			}
			return
		}
		e := Evaluator{Variables: Variables{Pressure: pressure, Online: online}}
		value, err := e.Value(x)
		if err != nil {
			t.Fatalf("it was accepted, but fails: %v", err)
		}
		// A replay fills in only the variables that a formula is said to read.
		e.Pressure = 7
		if other, _ := e.Value(x); !x.Reads("pressure") && math.Float64bits(other) != math.Float64bits(value) {
			t.Fatalf("it is said not to read pressure, but is %v or %v by it", value, other)
		}
	})
}
