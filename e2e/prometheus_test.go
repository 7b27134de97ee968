package e2e

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
)

const (
	firstScrape        = 1735689600 // 2025-01-01, 00:00 UTC
	prometheusPassword = "correct-horse"
)

// scrapes is a day of a small cluster, once a minute. At noon its CPU use doubles, and a pod is replaced.
func scrapes() []byte {
	var text bytes.Buffer
	series := func(name, labels string, from, until int, value func(minute float64) float64) {
		for minute := from * 60; minute <= until*60; minute++ {
			fmt.Fprintf(&text, "%s{%s} %v %d\n", name, labels, value(float64(minute)), firstScrape+60*minute)
		}
	}
	gauge := func(value float64) func(float64) float64 { return func(float64) float64 { return value } }
	counter := func(rate float64) func(float64) float64 {
		return func(minute float64) float64 { return 1000 + 60*rate*(minute+60+max(0, minute-720)) }
	}
	for pod, hours := range map[string][2]int{"web-75b66db9b9-nqhp8": {-1, 24}, "web-75b66db9b9-x7k2p": {-1, 12}, "web-5d8f7c6b4-zzzzz": {12, 24}} {
		labels := `namespace="shop",pod="` + pod + `"`
		for container, cores := range map[string]float64{"app": 0.4, "proxy": 0.1, "POD": 0.01, "": 0.51} {
			for _, job := range []string{"kubelet", "cadvisor"} {
				of := fmt.Sprintf("%s,container=%q,job=%q", labels, container, job)
				series("container_cpu_usage_seconds_total", of, hours[0], hours[1], counter(cores))
				series("container_memory_working_set_bytes", of, hours[0], hours[1], gauge(cores*2000*(1<<20)))
			}
		}
		series("container_network_receive_bytes_total", labels+`,interface="eth0"`, hours[0], hours[1], counter(1e6))
		series("container_network_transmit_bytes_total", labels+`,interface="eth0"`, hours[0], hours[1], counter(5e6))
	}
	for gpu, percent := range []float64{20, 60} {
		series("DCGM_FI_DEV_GPU_UTIL", fmt.Sprintf(`gpu="%d",Hostname="n1",namespace="gpu",pod="dcgm-exporter-b",exported_namespace="ml",exported_pod="train-0"`, gpu), -1, 24, gauge(percent))
	}
	const node = `instance="192.0.2.1:9100"`
	for mode, cores := range map[string]float64{"user": 0.3, "system": 0.1, "idle": 0.2} {
		for cpu := range 2 {
			series("node_cpu_seconds_total", fmt.Sprintf(`%s,cpu="%d",mode=%q`, node, cpu, mode), -1, 24, counter(cores))
		}
	}
	series("node_memory_MemTotal_bytes", node, -1, 24, gauge(64<<30))
	series("node_memory_MemAvailable_bytes", node, -1, 24, gauge(60<<30))
	series("node_uname_info", node+`,nodename="n1"`, -1, 24, gauge(1))
	return append(text.Bytes(), "# EOF\n"...)
}

// startPrometheus serves those scrapes on loopback, behind a password. It has no targets, so it scrapes nothing.
func startPrometheus(t *testing.T) (url string) {
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("prometheus and promtool are not installed")
	}
	dir := t.TempDir()
	writeAll(dir, map[string]string{
		"scrapes": string(scrapes()), "config.yml": "scrape_configs: []\n",
		"web.yml": fmt.Sprintf("basic_auth_users:\n  planner: %s\n", must(bcrypt.GenerateFromPassword([]byte(prometheusPassword), bcrypt.MinCost))),
	})
	backfill := exec.Command("promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=60h", "scrapes", "data")
	backfill.Dir = dir
	if output, err := backfill.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	must(0, listener.Close())
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file=config.yml", "--web.config.file=web.yml", "--web.listen-address="+address,
		"--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y", "--query.max-samples=20000")
	server.Dir, server.Stderr = dir, must(os.Create(filepath.Join(dir, "log")))
	must(0, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if reply, err := http.Get("http://planner:" + prometheusPassword + "@" + address + "/-/ready"); err == nil {
			if must(0, reply.Body.Close()); reply.StatusCode == http.StatusOK {
				return "http://" + address
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatalf("Prometheus did not start:\n%s", must(os.ReadFile(filepath.Join(dir, "log"))))
	return ""
}

func writeAll(dir string, files map[string]string) {
	for name, text := range files {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func TestUseFromARealPrometheus(t *testing.T) {
	url := startPrometheus(t)
	const pods = "name,namespace,owner,owner_kind,replicas,cpu_cores,memory_gib,gpus\nweb,shop,web,Deployment,2,2,4,\ntrain,ml,train,StatefulSet,1,1,1,2\n"
	for name, c := range map[string]struct {
		workloads, password string
		flags, want         []string
	}{
		"pods":  {pods, prometheusPassword, nil, []string{"Matched 14 of 14 series", "web,shop,web,Deployment,2,2000,4096,,1000,1000,80,,cpu of web,network of web\n", ",2,,,,40%,", "\n6h,,0.5,0.5\n", "\n18h,,1,1\n"}},
		"hosts": {"name\n", prometheusPassword, []string{"--by=host"}, []string{"use on n1,default,n1,yes,2,1600,4096,40%,cpu of use on n1", "\n6h,,0.5,"}},
		"more than 11,000 steps": {pods, prometheusPassword, []string{"--step=5s", "--query", `cpu=label_replace(vector(time() % 86400 / 86400), "workload", "train", "", "")`},
			[]string{"Matched 1 of 1 series", "every 5s", "\n6h,,0.2507,", "\n18h,,0.7507,"}}, // second 55 of that minute, over second 86,395
		"a wrong query":    {pods, prometheusPassword, []string{"--query", "cpu=sum(("}, []string{"400 Bad Request", "parse error: unclosed left parenthesis"}},
		"a wrong password": {pods, "wrong-horse", nil, []string{"answered 401 Unauthorized"}},
		"an empty range":   {pods, prometheusPassword, []string{"--until=2024-01-01"}, []string{"there are no series"}},
	} {
		t.Run(name, func(t *testing.T) {
			plan := t.TempDir()
			writeAll(plan, map[string]string{"hosts.csv": "name,cpu_cores,memory_gib,network_gbps,gpus\nn1,16,64,10,2\n", "workloads.csv": c.workloads, "password": c.password + "\n"})
			said, _ := exec.Command(binary, append([]string{"import", "prometheus", "-o", plan, "--url", url, "--user=planner", "--password-file", filepath.Join(plan, "password"),
				"--until=2025-01-02", "--range=1d"}, c.flags...)...).CombinedOutput()
			for _, path := range must(filepath.Glob(filepath.Join(plan, "[ws]*.csv"))) {
				said = append(said, must(os.ReadFile(path))...)
			}
			curves, _ := os.ReadFile(filepath.Join(plan, "curves.csv"))
			for _, want := range c.want {
				if all := string(said) + string(curves); !strings.Contains(all, want) || strings.Contains(all, "horse") {
					t.Errorf("want %q and no password in:\n%s%.200s", want, said, curves)
				}
			}
		})
	}
}
