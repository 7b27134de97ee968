package synthetic

import (
	"os"
	"path/filepath"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

const hosts = 16

func imported(t *testing.T, shape Shape, onto planner.Book, answers importer.Answers) *planner.Plan {
	dir := t.TempDir()
	if err := shape.Write(dir, hosts); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	var files []csvio.File
	for i := 0; i < len(entries) && err == nil; i++ {
		files = append(files, csvio.File{Name: entries[i].Name()})
		files[i].Data, err = os.ReadFile(filepath.Join(dir, files[i].Name))
	}
	if err != nil {
		t.Fatal(err)
	}
	format := importer.Detect(files)
	if answers != nil { // only Grafana's has any, and looks like any other CSV
		format = importer.FormatNamed("grafana")
	}
	result, err := format.Import(onto, files, importer.Options{Answers: answers})
	if err != nil {
		t.Fatal(err)
	}
	if result.Plan.Hosts != hosts || result.Plan.Replicas == 0 {
		t.Errorf("%d hosts and %d replicas", result.Plan.Hosts, result.Plan.Replicas)
	}
	return result.Plan
}

func TestEveryShapeImports(t *testing.T) {
	for name, shape := range Plans {
		t.Run(name, func(t *testing.T) { imported(t, shape, planner.Book{}, nil) })
	}
	fleet := planner.NewBook(imported(t, Plans["tasks"], planner.Book{}, nil).Book.Table(planner.Hosts))
	onto := map[string]planner.Book{"prometheus": fleet, "grafana": fleet, "nvidia-smi": fleet}
	answers := map[string]importer.Answers{"grafana": {"values": "cpu:cores"}}
	for name, shape := range Exports {
		t.Run(name, func(t *testing.T) { imported(t, shape, onto[name], answers[name]) })
	}
}
