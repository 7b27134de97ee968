package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
)

//go:embed simgrid/tasks.cpp
var simGridSource []byte

// Both print finish times to a microsecond, and Headroom takes changes within one for the same instant.
const sameFinish = 1e-5

// raceSimGrid plays a plan of pinned tasks on both, in turn, and fails unless each task finishes at the same time.
func (t *table) raceSimGrid(name string) {
	type race struct {
		ours, theirs usage
		apart        float64
	}
	raced := sync.OnceValue(func() race {
		plan, source, program := t.input(name), t.scratch("tasks.cpp"), t.scratch("simgrid")
		check(os.WriteFile(source, simGridSource, 0o644))
		t.execute(nil, "g++", "-O2", "-std=c++17", source, "-lsimgrid", "-o", program)
		var ours, theirs []usage
		for range 3 {
			theirs = append(theirs, t.executeInto("simgrid.txt", program, plan))
			ours = append(ours, t.run("run", plan, "--json"))
		}
		t.executeInto("headroom.json", t.planner, "run", plan, "--json")
		return race{median(ours), median(theirs), furthestApart(t.dir+"/headroom.json", t.dir+"/simgrid.txt")}
	})
	t.row("`"+name+"`", func() []string {
		r := raced()
		times := r.theirs.time.Seconds() / r.ours.time.Seconds()
		return append(r.ours.cells(), span(r.ours.cpu), against(fmt.Sprintf("10 times SimGrid's speed; it is %.1f", times), times >= 10))
	})
	t.row("`"+name+"` on SimGrid", func() []string {
		r := raced()
		if !(r.apart <= sameFinish) {
			panic(fmt.Sprintf("a task's finish times are %g s apart", r.apart))
		}
		return append(r.theirs.cells(), span(r.theirs.cpu), fmt.Sprintf("every finish agrees, within %.1f µs", 1e6*r.apart))
	})
}

func (b *bench) executeInto(name, program string, args ...string) usage {
	file := must(os.Create(b.scratch(name)))
	defer func() { check(file.Close()) }()
	return b.execute(file, program, args...)
}

// furthestApart is the most seconds by which the two differ on a task's finish.
func furthestApart(headroom, simGrid string) (apart float64) {
	var result struct {
		Workloads []struct {
			Name   string
			Finish float64 `json:"finish_s"`
		}
	}
	check(json.Unmarshal(must(os.ReadFile(headroom)), &result))
	finishes := map[string]float64{}
	for line := range strings.Lines(string(must(os.ReadFile(simGrid)))) {
		name, finish, _ := strings.Cut(strings.TrimSpace(line), " ")
		finishes[name] = must(strconv.ParseFloat(finish, 64))
	}
	if len(finishes) == 0 || len(finishes) != len(result.Workloads) {
		panic(fmt.Sprintf("SimGrid finished %d tasks of %d", len(finishes), len(result.Workloads)))
	}
	for _, w := range result.Workloads {
		apart = max(apart, math.Abs(w.Finish-finishes[w.Name]))
	}
	return apart
}
