package planner

import (
	"testing"

	"pgregory.net/rapid"
)

func TestABatchOfChangesIsMadeAsOneByOne(t *testing.T) {
	base := book(racks, "workloads: name,cpu_millicore,owner; a,1,x; b/c,2,; a,3,; d,,")
	change := rapid.Custom(func(t *rapid.T) Change {
		column := rapid.SampledFrom(texts{"cpu_millicore", "memory_mib", "cpu_usage", "tier", "gpus", "memory_limit"}).Draw(t, "column")
		return SetCell(Workloads, column, rapid.SampledFrom(texts{"", "2", "1Gi", "500m", "50%", "ONLINE"}).Draw(t, "value"), rapid.SampledFrom(texts{"a", "b/c", "d"}).Draw(t, "name"))
	})
	rapid.Check(t, func(t *rapid.T) {
		changes, want := rapid.SliceOfN(change, leastBatch, 20).Draw(t, "changes"), base
		for i := range changes {
			want, _ = want.Apply(changes[i : i+1])
		}
		if got, err := base.Apply(changes); err != nil || got.Digest() != want.Digest() {
			t.Fatalf("they differ by %v (%v)", Diff(want, got), err)
		}
		if _, err := base.Apply(append(changes, SetCell(Workloads, "tier", "online", "nobody"))); err == nil {
			t.Fatal("a change that matches nothing was taken")
		}
	})
}
