package prometheus

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// burst is promtool's test of a query. Its series are idle for two hours, but for a quarter of the
// first, which ends with it.
const burst = `tests:
- interval: 1m
  input_series:
  - {series: 'container_cpu_usage_seconds_total{namespace="shop",pod="web",container="app"}', values: '1e6x45 1000240+240x14 1003600x59'}
  - {series: 'node_cpu_seconds_total{instance="n1",cpu="0",mode="user"}', values: '1e6x45 1000060+60x14 1000900x59'}
  - {series: 'DCGM_FI_DEV_GPU_UTIL{gpu="0"}', values: '0x44 80x15 0x59'}
  promql_expr_test:
  - {expr: %q, eval_time: %s, exp_samples: [{labels: '{}', value: %d}]}
`

func TestALongStepKeepsItsPeakUnlessMeansAreWanted(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("promtool is not installed")
	}
	for _, c := range []struct {
		request   Request
		query, at string
		want      int
	}{
		{Request{By: ByPod}, "cpu-cores", "1h", 4},
		{Request{By: ByPod}, "cpu-cores", "2h", 0},
		{Request{By: ByPod, Means: true}, "cpu-cores", "1h", 1},
		{Request{By: ByPod}, "gpu-percent", "1h", 80},
		{Request{By: ByHost}, "host-cpu-cores", "1h", 1},
	} {
		c.request.Step = time.Hour
		queries := (&fetch{Request: c.request}).queries(1)
		text := queries[slices.IndexFunc(queries, func(q query) bool { return q.name == c.query })].text
		path := filepath.Join(t.TempDir(), "test.yml")
		if err := os.WriteFile(path, fmt.Appendf(nil, burst, "round(sum("+text+"))", c.at, c.want), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.Command("promtool", "test", "rules", path).CombinedOutput(); err != nil {
			t.Errorf("%+v: %s", c, output)
		}
	}
}
