package slurm_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"headroom/planner/importer"
	"headroom/sim"
)

const cpusOfNode = 32

// history makes up a cluster's past: each job takes what is free of the nodes that it draws, so its
// shares of them are uneven. It returns sinfo's output, sacct's, and each job's start and end.
func history(seed uint64, nodes, jobs, secondsApart int) (sinfo, sacct string, spans [][2]int) {
	random := rand.New(rand.NewPCG(seed, 0))
	var out strings.Builder
	out.WriteString("NODELIST|PARTITION|CPUS|MEMORY|GRES|STATE\n")
	for n := range nodes {
		fmt.Fprintf(&out, "n%d|p|%d|%d|(null)|%s\n", n, cpusOfNode, cpusOfNode*2000, []string{"down", "draining", "idle", "mixed", "mixed", "mixed"}[random.IntN(6)])
	}
	sinfo = out.String()
	out.Reset()
	out.WriteString("JobID|Account|Partition|QOS|State|Submit|Start|End|NodeList|AllocTRES|TotalCPU|MaxRSS\n")
	at := func(seconds int) string {
		return time.Unix(1735689600+int64(seconds), 0).UTC().Format("2006-01-02T15:04:05")
	}
	freeAt := make([][cpusOfNode]int, nodes)
	for start := 0; len(spans) < jobs; start += random.IntN(2 * secondsApart) {
		end, cpus, first := start+1+random.IntN(50*secondsApart*nodes/10+1), 0, random.IntN(nodes)
		var names []string
		for n := range min(nodes, []int{1, 1, 1, 1, 1, 1, 1, 1, 2, 4}[random.IntN(10)]) {
			n, before := (first+n)%nodes, cpus
			for i, want := 0, 1+random.IntN(cpusOfNode/2); i < cpusOfNode && cpus-before < want; i++ {
				if freeAt[n][i] <= start {
					freeAt[n][i], cpus = end, cpus+1
				}
			}
			if cpus > before {
				names = append(names, "n"+strconv.Itoa(n))
			}
		}
		if cpus == 0 {
			continue
		}
		spans = append(spans, [2]int{start, end})
		used := random.IntN(3) * cpus * (end - start) / 2
		fmt.Fprintf(&out, "%d|a%d|p|normal|COMPLETED|%s|%s|%s|%s|cpu=%d,mem=%dM,node=%d|%d:%02d|%dM\n", len(spans), random.IntN(20),
			at(start), at(start), at(end), strings.Join(names, ","), cpus, cpus*2000, len(names), used/60, used%60, random.IntN(3)*cpus*500)
	}
	return sinfo, out.String(), spans
}

func TestAnyHistoryReplaysAsItRan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sinfo, sacct, spans := history(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 5).Draw(t, "nodes"), rapid.IntRange(1, 60).Draw(t, "jobs"), 3)
		o := run(t, sinfo, sacct)
		for i, span := range spans {
			o.ran(strconv.Itoa(i+1), float64(span[0]), float64(span[1]))
		}
		o.stands()
		runWith(t, importer.Answers{"jobs": "queued"}, sinfo, sacct).evictsNothing()
	})
}

func TestGPUJobsReplayAsTheyRan(t *testing.T) {
	for gres, devices := range map[string]string{
		"gpu:v100:2,gpu:t4:2":                      "v100 v100 t4 t4",
		"gpu:1g.5gb:7":                             strings.Repeat("1g.5gb ", 7),
		"gpu:3g.20gb:1,gpu:2g.10gb:1,gpu:1g.5gb:2": "3g.20gb 2g.10gb 1g.5gb 1g.5gb",
		"gpu:3g.20gb:3,gpu:2g.10gb:3,gpu:1g.5gb:6": strings.Repeat("3g.20gb 2g.10gb 1g.5gb 1g.5gb ", 3),
		"gpu:a100:1,gpu:3g.20gb:2,gpu:1g.5gb:8":    "a100 3g.20gb 3g.20gb " + strings.Repeat("1g.5gb ", 8),
	} {
		t.Run(gres, rapid.MakeCheck(func(t *rapid.T) {
			lines, spans := []string{"JobID|Start|End|NodeList|AllocTRES"}, [][2]int{}
			for device := range strings.FieldsSeq(devices) {
				for start, end := 0, 0; start < 12; start = end + rapid.IntRange(0, 2).Draw(t, "gap") {
					end = start + rapid.IntRange(1, 6).Draw(t, "hours")
					spans = append(spans, [2]int{start, end})
					lines = append(lines, fmt.Sprintf("%d|@%02d:00|@%02d:00|g|cpu=1,gres/gpu=1,gres/gpu:%s=1", len(spans), start, end, device))
				}
			}
			o := run(t, "NODELIST|CPUS|MEMORY|GRES\ng|16|64000|"+gres, sacct(lines...))
			for i, span := range spans {
				o.ran(strconv.Itoa(i+1), float64(span[0]*hour), float64(span[1]*hour))
			}
			o.stands()
		}))
	}
}

func TestDamagedFilesAreRefusedOrImported(t *testing.T) {
	whole := scontrol + twoNodes + associations + contended + sacct("3_[1-4]|a|main|q|PENDING|@01:00|Unknown|Unknown||cpu=1,node=2,gres/gpu:1g.5gb=1,gres/shard=1")
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(whole)
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
			text = slices.Replace(text, at, at+1, []byte(rapid.SampledFrom(strings.Split(`|,0,9999,[,],=,:,-,(,", ,`+"\n,", ",")).Draw(t, "with"))...)
		}
		if imported, err := tryImport(nil, string(text)); err == nil && imported.Plan.Hosts == 0 {
			t.Errorf("nothing was refused, and nothing imported")
		}
	})
}

func BenchmarkAYearOfJobs(b *testing.B) {
	sinfo, sacct, _ := history(1, 1000, 1_000_000, 27)
	for _, jobs := range []string{"as-run", "queued"} {
		var imported *importer.Imported
		var err error
		b.Run(jobs+"/import", func(b *testing.B) {
			for b.Loop() {
				if imported, err = tryImport(importer.Answers{"jobs": jobs}, sinfo, sacct); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(jobs+"/replay", func(b *testing.B) {
			for b.Loop() {
				if _, err := sim.Replay(context.Background(), imported.Plan, sim.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
