package slurm

import (
	"slices"
	"strings"
	"testing"

	"headroom/planner"
)

func FuzzHostLists(f *testing.F) {
	for _, seed := range []string{"n[001-003,7],gpu1", "rack[0-1]_b[0-9:3]", "n[1-999][1-999]", "a,,[1", "n[0-1152921504606846975:576460752303423488]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		names, err := expandHosts(list)
		if err != nil {
			return
		}
		if len(names) > planner.MaxHosts || slices.ContainsFunc(names, func(name string) bool { return name == "" || strings.ContainsAny(name, "[],|") }) {
			t.Fatalf("%q gives %d names, from %q", list, len(names), names[0])
		}
		if again, err := expandHosts(strings.Join(names, ",")); err != nil || !slices.Equal(again, names) {
			t.Fatalf("%q, once written out, gives %d names and not %d (%v)", list, len(again), len(names), err)
		}
	})
}
