package sim

import "testing"

func TestANodeSetHoldsItsLeavesAndTheirAncestorsInEitherForm(t *testing.T) {
	for treeNodes, wantDense := range map[int]bool{16: true, 1 << 16: false} {
		set := withAncestors([]int32{13, 9}, treeNodes)
		if dense := set.byNode != nil; dense != wantDense {
			t.Errorf("in a tree of %d, dense is %v", treeNodes, dense)
		}
		want := map[int32]bool{1: true, 2: true, 3: true, 4: true, 6: true, 9: true, 13: true}
		for node := range int32(16) {
			if set.has(node) != want[node] {
				t.Errorf("in a tree of %d, has(%d) is %v", treeNodes, node, set.has(node))
			}
		}
	}
}
