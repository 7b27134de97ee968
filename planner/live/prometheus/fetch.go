// Package prometheus asks a Prometheus server for the replies that the importer of that name reads.
package prometheus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/live"
)

const (
	mostSteps     = 11_000 // that Prometheus gives in one reply
	mostAllSteps  = 1_000_000
	samplesWanted = 10_000_000 // of one query, when the step is left open
)

// By says whose use the default queries ask for.
type By uint8

// ByWhatThereIs takes pods if the server has any at the end of the range, and otherwise hosts too.
const (
	ByWhatThereIs By = iota
	ByPod
	ByHost
)

// Request says what to ask for.
type Request struct {
	End      time.Time
	Range    time.Duration
	Step     time.Duration // whole seconds; 0 is five minutes, or longer for a large cluster
	Means    bool          // a long step gives its mean use, and not that of its busiest five minutes
	By       By
	Queries  [planner.KindCount]string // if any is given, only those are asked
	Progress func(what string, done, total int64)
}

type fetch struct {
	Request
	ctx    context.Context
	client *live.Client
	failed bool
}

// Fetch returns a file for each query. Each is fetched as it is read, a piece of the range at a time.
func Fetch(ctx context.Context, client *live.Client, request Request) ([]csvio.File, error) {
	f := &fetch{Request: request, ctx: ctx, client: client}
	pods, err := f.countPods()
	if err != nil {
		return nil, err
	}
	if f.Step == 0 {
		f.Step = stepFor(pods, f.Range)
		f.End = f.End.Truncate(f.Step)
	}
	if f.Range/f.Step > mostAllSteps {
		return nil, fmt.Errorf("the range has more than %s steps; take a longer step", planner.Grouped(mostAllSteps))
	}
	var files []csvio.File
	for _, q := range f.queries(pods) {
		files = append(files, csvio.File{Name: "query " + q.name, Open: func() (io.ReadCloser, error) {
			return io.NopCloser(&replies{fetch: f, query: q, steps: min(mostSteps, max(1, int(planner.Day/f.Step)))}), nil
		}})
	}
	return files, nil
}

func (f *fetch) queries(pods int) (queries []query) {
	for k, text := range f.Queries {
		if text != "" {
			queries = append(queries, query{names[k], text})
		}
	}
	s := sampling{f.Step, f.Means}
	switch {
	case queries != nil:
		return queries
	case f.By == ByHost:
		return append(s.hostQueries(), s.gpuQuery(""))
	case f.By == ByPod || pods > 0:
		return s.podQueries()
	}
	return append(s.podQueries(), s.hostQueries()...)
}

func stepFor(pods int, span time.Duration) (step time.Duration) {
	for _, minutes := range []time.Duration{5, 10, 15, 30, 60, 120, 180} {
		if step = minutes * time.Minute; int64(pods)*int64(span/step) <= samplesWanted {
			break
		}
	}
	return step
}

// samples counts from the start of the range. The importer takes a closing sample at a step of over
// an hour to begin another day, which would make a week repeat after eight days.
func (r Request) samples() int {
	if r.Step > time.Hour && r.Range%r.Step == 0 {
		return int(r.Range / r.Step)
	}
	return int(r.Range/r.Step) + 1
}

func unix(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

// countPods also shows that the server is a Prometheus that will answer.
func (f *fetch) countPods() (int, error) {
	const path = "/api/v1/query"
	body, err := f.client.Get(f.ctx, path, url.Values{"query": {podCount}, "time": {unix(f.End)}})
	if err != nil {
		return 0, err
	}
	var reply struct {
		Status string
		Data   struct {
			Result []struct{ Value [2]json.Number }
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || reply.Status != "success" {
		return 0, fmt.Errorf("%s does not answer as Prometheus does", f.client.Name(path))
	}
	if len(reply.Data.Result) == 0 {
		return 0, nil
	}
	pods, _ := reply.Data.Result[0].Value[1].Int64()
	return int(pods), nil
}

// replies reads as the replies to one query, one after another.
type replies struct {
	*fetch
	query
	steps int // in one piece
	done  int
	body  []byte
	err   error
}

func (r *replies) Read(p []byte) (int, error) {
	for len(r.body) == 0 && r.err == nil {
		r.body, r.err = r.next()
	}
	if len(r.body) == 0 {
		return 0, r.err
	}
	n := copy(p, r.body)
	r.body = r.body[n:]
	return n, nil
}

func (r *replies) next() ([]byte, error) {
	total := r.samples()
	if r.failed { // the import is lost, and one error says why
		return []byte(`{"data":{"result":[]}}`), io.EOF
	}
	if r.done == total {
		return nil, io.EOF
	}
	r.Progress("asking for "+r.name, int64(r.done), int64(total))
	steps := min(r.steps, total-r.done)
	start := r.End.Add(-(r.Range/r.Step - time.Duration(r.done)) * r.Step)
	body, err := r.client.Get(r.ctx, "/api/v1/query_range", url.Values{
		"query": {r.text}, "start": {unix(start)}, "end": {unix(start.Add(time.Duration(steps-1) * r.Step))}, "step": {fmt.Sprint(r.Step.Seconds())},
	})
	if asksTooMuch(err) && steps > 1 {
		r.steps = steps / 2
		return nil, nil
	}
	if r.failed = err != nil; r.failed {
		return nil, err
	}
	r.done += steps
	return r.scrubbed(body), nil
}

// asksTooMuch knows the limits, of Prometheus and those that speak its API, that a shorter range may meet.
func asksTooMuch(err error) bool {
	refusal, refused := errors.AsType[*live.Refusal](err)
	if !refused || refusal.Status != http.StatusUnprocessableEntity && refusal.Status != http.StatusBadRequest {
		return false
	}
	return strings.Contains(refusal.Message, "too many samples") || strings.Contains(refusal.Message, "exceeded maximum resolution")
}

// scrubbed hides credentials in the warnings, which follow the series and are shown to the user.
func (r *replies) scrubbed(body []byte) []byte {
	const key = `"warnings"`
	if at := bytes.LastIndex(body, []byte(key)); at >= 0 {
		return append(body[:at+len(key)], r.client.Scrub(string(body[at+len(key):]))...)
	}
	return body
}
