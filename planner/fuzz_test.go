package planner

import (
	"strings"
	"testing"
	"time"
)

// rereads checks that a value which a cell gives is written as a cell that gives it again.
func rereads[V any](t *testing.T, cell string, parse func(string) (V, error), write func(V) string) {
	t.Helper()
	value, err := parse(cell)
	if err != nil {
		return
	}
	again, err := parse(write(value))
	if err != nil {
		t.Fatalf("%q is written %q, which %v", cell, write(value), err)
	}
	same(t, again, value)
}

func seed(f *testing.F, cells ...string) {
	for _, cell := range cells {
		f.Add(cell)
	}
}

func FuzzAmounts(f *testing.F) {
	seed(f, "4000", "1.5 cores", "250m", "64 GiB", "1e3M", "10 Gbps", "0.125", "1e-99b", "-0")
	f.Fuzz(func(t *testing.T, cell string) {
		for _, k := range Kinds {
			parse := func(cell string) (int64, error) { return dimensions[k].parse(cell, maxAmount) }
			if amount, err := parse(cell); err == nil && (amount < 0 || amount > maxAmount) {
				t.Fatalf("%q is %d of %v", cell, amount, k)
			}
			rereads(t, cell, parse, k.Cell)
		}
	})
}

func FuzzSpans(f *testing.F) {
	seed(f, "90", "1h30m", "2 weeks", "36:30:00.5", ".5ms", "1e-10", "36500d")
	f.Fuzz(func(t *testing.T, cell string) {
		if span, err := ParseSpan(cell); err == nil && (span < 0 || span > longestSpan) {
			t.Fatalf("%q is %v", cell, span)
		}
		rereads(t, cell, ParseSpan, SpanCell)
	})
}

func FuzzDates(f *testing.F) {
	seed(f, "2027-03-05", "25/3/27 8:00 PM", "Mon, 8 Mar 2027 20:00 GMT", "1806004800.5", "1806004800000", "2027-03-05T20:00:00.25+05:30", "day 5, 20:10", "Fri 5 Mar")
	dated := plan(f, "settings: name,value; start,2027-03-01")
	f.Fuzz(func(t *testing.T, cell string) {
		parse := func(cell string) (time.Time, error) { return ParseDate(cell, time.UTC) }
		rereads(t, cell, parse, func(date time.Time) string { return date.Format(time.RFC3339Nano) })
		at, err := dated.ParseMoment(cell)
		if date, isDate := parse(cell); err == nil && (at.Abs() > longestSpan || isDate == nil && !dated.Settings.Start.Add(at).Equal(date)) {
			t.Fatalf("%q is %v after the start", cell, at)
		}
	})
}

func FuzzSelectors(f *testing.F) {
	seed(f, "zone=b|a disk!=ssd or cores>16 gpu=* spot!=*", "role=", "a<-1", "disk=d=b|a")
	f.Fuzz(func(t *testing.T, cell string) { rereads(t, cell, parseSelector, Selector.String) })
}

func FuzzTaints(f *testing.F) {
	seed(f, "gpu=yes:NoSchedule spot", "*:noexecute a= b=* c=d")
	f.Fuzz(func(t *testing.T, cell string) {
		tolerations := func(cell string) (Tolerations, error) { return parseTolerations(cell, nil) }
		taints := func(cell string) ([]Taint, error) { return parseTaints(cell, nil) }
		rereads(t, strings.ReplaceAll(cell, "=*", ""), tolerations, Tolerations.String) // key=* is written key
		rereads(t, cell, taints, spaced)
		own, _ := tolerations(cell)
		marks, _ := taints(cell)
		for _, taint := range marks {
			if !own.Cover(taint) {
				t.Fatalf("%q does not tolerate its own %v", cell, taint)
			}
		}
	})
}

func FuzzNamesInPrograms(f *testing.F) {
	seed(f, "db", `a, "b" (c)=d`)
	f.Fuzz(func(t *testing.T, name string) {
		if name = strings.TrimSpace(name); name == "" {
			return
		}
		steps, err := program.parse("remote("+StepArgument(name)+", p=0.5) local(1ms)", &scope{workloads: map[string]int{name: 7}})
		if err != nil {
			t.Fatal(err)
		}
		same(t, steps[0], Step{Kind: Remote, Callees: []int32{7}, Chance: 0.5})
	})
}
