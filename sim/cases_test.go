package sim_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim"
)

// A case is a plan's folder with an expect.json. Each key under "expect" is a dotted path into the
// result: a list is entered by an item's name or index, and # is its length.

func TestEachCaseGivesTheFiguresThatItExpects(t *testing.T) {
	forEachCase(t, mustMeetExpectations)
}

func TestTheReferenceAgreesOnEachCase(t *testing.T) {
	forEachCase(t, func(t *testing.T, folder string) { mustMatchReference(t, openPlan(t, folder)) })
}

func TestPublicTracesGiveTheirKnownFigures(t *testing.T) {
	data := os.Getenv("HEADROOM_DATA")
	if data == "" {
		t.Skip("HEADROOM_DATA is not set; it names the folder that holds the public traces")
	}
	for _, trace := range []string{"bitbrains", "alibaba-dlrm"} {
		t.Run(trace, func(t *testing.T) { mustMeetExpectations(t, filepath.Join(data, trace)) })
	}
}

func forEachCase(t *testing.T, check func(t *testing.T, folder string)) {
	t.Helper()
	folders, err := filepath.Glob(filepath.Join("testdata", "cases", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { check(t, folder) })
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func openPlan(t *testing.T, folder string) *planner.Plan {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var files []csvio.File
	for _, path := range paths {
		files = append(files, csvio.File{Name: filepath.Base(path), Data: readFile(t, path)})
	}
	imported, err := importer.Open(files)
	if err != nil {
		t.Fatal(err)
	}
	return imported.Plan
}

func mustMeetExpectations(t *testing.T, folder string) {
	var spec struct {
		Why    string
		Expect map[string]any
	}
	if err := json.Unmarshal(readFile(t, filepath.Join(folder, "expect.json")), &spec); err != nil || len(spec.Expect) == 0 {
		t.Fatalf("expect.json expects nothing: %v", err)
	}
	var result any
	if err := json.Unmarshal([]byte(asJSON(t, replay(t, openPlan(t, folder), sim.Options{}))), &result); err != nil {
		t.Fatal(err)
	}
	for path, want := range spec.Expect {
		if got, found := lookUp(result, path); !found {
			t.Errorf("the result has no %s", path)
		} else if !meets(got, want) {
			t.Errorf("%s is %v, want %v. %s", path, got, want, spec.Why)
		}
	}
}

func lookUp(node any, path string) (value any, found bool) {
	for step := range strings.SplitSeq(path, ".") {
		switch parent := node.(type) {
		case map[string]any:
			node, found = parent[step]
		case []any:
			node, found = itemOf(parent, step)
		default:
			found = false
		}
		if !found {
			return nil, false
		}
	}
	return node, true
}

func itemOf(list []any, step string) (item any, found bool) {
	if step == "#" {
		return float64(len(list)), true
	}
	index, err := strconv.Atoi(step)
	if err != nil {
		index = slices.IndexFunc(list, func(item any) bool {
			name, _ := lookUp(item, "name")
			return name == step
		})
	}
	if index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}

// meets allows for expected numbers that are written to a few places.
func meets(got, want any) bool {
	value, isNumber := got.(float64)
	switch want := want.(type) {
	case map[string]any:
		between := want["between"].([]any)
		return isNumber && between[0].(float64) <= value && value <= between[1].(float64)
	case float64:
		slack := 1e-6
		if math.Abs(want) > 1 {
			slack = max(1e-3, 1e-6*math.Abs(want))
		}
		return isNumber && math.Abs(value-want) <= slack
	}
	return reflect.DeepEqual(got, want)
}
