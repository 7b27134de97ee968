package importer

import (
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
)

func TestMeasuredUseThatComesWithADumpIsSentToTheNextImport(t *testing.T) {
	files := []csvio.File{
		{Name: "cluster.json", Data: []byte(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"n"},"status":{"allocatable":{"cpu":"4","memory":"8Gi"}}}`)},
		{Name: "cpu-cores.json", Data: []byte(`{"status":"success","data":{"resultType":"matrix","result":[]}}`)},
	}
	if _, err := Detect(files).Import(planner.Book{}, files, Options{}); err == nil || !strings.Contains(err.Error(), "cpu-cores.json: is measured use, from prometheus") {
		t.Errorf("the import gave %v", err)
	}
}
