package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheFirstPlanGivesTheAnswersThatTheManualTells(t *testing.T) {
	plan := t.TempDir()
	page := string(must(os.ReadFile("../docs/first-plan.md")))
	for _, file := range regexp.MustCompile("(?s)`(\\w+\\.csv)`.*?```csv\n(.*?)```").FindAllStringSubmatch(page, -1) {
		must(0, os.WriteFile(filepath.Join(plan, file[1]), []byte(file[2]), 0o600))
	}
	const oversold = "--set pools/default/cpu_ratio=1.25"
	for changes, want := range map[string]string{
		"":                        "report misses its deadline of 3 h with 6 replicas",
		oversold:                  "CPU contention, mostly from report",
		"--set hosts/web/count=8": "Every SLA is met",
		oversold + " --set pools/default/cpu_isolation=tiers": "Every SLA is met",
		oversold + " --set workloads/report/start=16h":        "Every SLA is met",
	} {
		if got := string(must(exec.Command(binary, append([]string{"run", plan}, strings.Fields(changes)...)...).Output())); !strings.Contains(got, want) {
			t.Errorf("with %q the answer lacks %q:\n%s", changes, want, got)
		}
	}
}
