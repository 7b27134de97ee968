package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/importer/kubernetes/dump"
)

func TestAGeneratedDumpReplaysAsItStands(t *testing.T) {
	for _, syntax := range []dump.Syntax{dump.JSON, dump.YAML} {
		var text strings.Builder
		must(0, syntax.Write(&text, 20))
		o := into(t, planner.Book{}, nil, text.String())
		same(t, "hosts, replicas and workloads", fmt.Sprint(o.Summary.Hosts, o.Summary.Replicas, len(o.Workloads)), "20 600 56")
		same(t, "memory sold", *o.Pools[0].Memory.Sold, 600*(1024+128))
		o.stands()
	}
}
