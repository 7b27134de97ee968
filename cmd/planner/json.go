package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"sync"

	"headroom/sim"
	"headroom/sim/report"
)

// writeJSON writes what one call of the encoder would. That would hold all the text in memory and
// use one core, so the long lists are left out of it, and then written in their places.
func writeJSON(w io.Writer, r *report.Report) error {
	frame := *r.Result
	frame.Workloads, frame.Evictions = []sim.WorkloadResult{}, []sim.Eviction{}
	text, err := json.Marshal(struct {
		*sim.Result
		Metrics *report.ClusterMetrics `json:"clusterMetrics,omitempty"`
	}{&frame, r.ClusterMetrics()})
	if err == nil {
		text, err = fillList(w, text, "workloads", r.Workloads)
	}
	if err == nil {
		text, err = fillList(w, text, "evictions", r.Evictions)
	}
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

const itemsAtOnce = 1024

// fillList writes the text up to the first list of that name, then the items, and returns the text after them.
func fillList[T any](w io.Writer, text []byte, name string, items []T) (rest []byte, err error) {
	opening := []byte(`"` + name + `":[`) // no string holds a bare quote
	at := bytes.Index(text, opening) + len(opening)
	if _, err = w.Write(text[:at]); err != nil {
		return nil, err
	}
	parts := slices.Collect(slices.Chunk(items, itemsAtOnce))
	// Each core takes every nth part. The turn to write goes round them, with any error so far.
	turns := make([]chan error, runtime.GOMAXPROCS(0))
	for core := range turns {
		turns[core] = make(chan error, 1)
	}
	turns[0] <- nil
	var group sync.WaitGroup
	for core := range turns {
		group.Go(func() {
			var encoded bytes.Buffer
			for i := core; i < len(parts); i += len(turns) {
				encoded.Reset()
				own := json.NewEncoder(&encoded).Encode(parts[i])
				err := cmp.Or(<-turns[core], own)
				if err == nil {
					list := bytes.TrimSuffix(encoded.Bytes(), []byte("]\n"))
					if list[0] = ','; i == 0 {
						list = list[1:]
					}
					_, err = w.Write(list)
				}
				turns[(core+1)%len(turns)] <- err
			}
		})
	}
	group.Wait()
	return text[at:], <-turns[len(parts)%len(turns)]
}
