package prometheus

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/planner/live"
)

// serveRamp answers any query with one rising series, of the workload web.
func serveRamp(w http.ResponseWriter, r *http.Request) {
	number := func(name string) int {
		n, _ := strconv.Atoi(r.FormValue(name))
		return n
	}
	if r.FormValue("step") == "" {
		_, _ = fmt.Fprint(w, `{"status": "success"}`)
		return
	}
	var values []string
	for at := number("start"); at <= number("end"); at += number("step") {
		values = append(values, fmt.Sprintf(`[%d, "%v"]`, at, float64(at%1e7)/1e7))
	}
	_, _ = fmt.Fprintf(w, `{"data": {"result": [{"metric": {"workload": "web"}, "values": [%s]}]}}`, strings.Join(values, ","))
}

func TestAWeekRepeatsAfterSevenDaysAtAnyStep(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serveRamp))
	defer server.Close()
	client, err := live.New(live.Server{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	header := []string{"name", planner.CPU.Column(), planner.Memory.Column()}
	base := planner.NewBook(planner.NewTable(planner.Hosts, header, []string{"h", "8000", "8192"}), planner.NewTable(planner.Workloads, header, []string{"web", "1000", "1024"}))
	for _, step := range []time.Duration{5 * time.Minute, time.Hour, 2 * time.Hour, 3 * time.Hour} {
		files, err := Fetch(t.Context(), client, Request{End: time.Date(2025, 1, 8, 0, 0, 0, 0, time.UTC), Range: 7 * planner.Day, Step: step,
			Queries: [planner.KindCount]string{planner.CPU: "ramp"}, Progress: func(string, int64, int64) {}})
		if err != nil {
			t.Fatal(err)
		}
		imported, err := importer.FormatNamed("prometheus").Import(base, files, importer.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if c := imported.Plan.Curves[0]; c.Period != 7*planner.Day || len(c.Times) < 56 {
			t.Errorf("at a step of %v, %d points repeat after %v", step, len(c.Times), c.Period)
		}
	}
}
