package usage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
)

// Prometheus reads the replies of its query API. A file may hold several, one after another.
var Prometheus = source.Format{
	Name: "prometheus", Title: "Prometheus (use, from a query's JSON)", Options: source.OptionsOf(settings), Streams: true, Amends: true,
	Recognizes: func(file csvio.File) bool {
		head := bytes.TrimSpace(file.Head(4096))
		return bytes.HasPrefix(head, []byte("{")) && (bytes.Contains(head, []byte(`"resultType"`)) || bytes.Contains(head, []byte(`"errorType"`)) ||
			bytes.Contains(head, []byte(`"result"`)) && bytes.Contains(head, []byte(`"metric"`)))
	},
	Read: func(files []csvio.File, answers source.Answers, r *source.Reading) {
		collect(files, answers, r, readPrometheus)
	},
}

func collect(files []csvio.File, answers source.Answers, r *source.Reading, read func(csvio.File, *Collector)) {
	c := start(answers, r)
	if c == nil {
		return
	}
	for _, file := range files {
		read(file, c)
	}
	r.Book = c.Finish()
	r.Failed()
}

// reply is decoded as it streams by: its result goes to the collector series by series.
type reply struct {
	Status   string   `json:"status"`
	Error    string   `json:"error"`
	Warnings []string `json:"warnings"`
	Data     struct {
		Result result `json:"result"`
	} `json:"data"`
}

type result struct {
	collector *Collector
	metered   *source.Metered
	series    Series
	seen      bool
}

var (
	errNoReply  = errors.New("is no reply of Prometheus's /api/v1/query_range, which has a data.result")
	errNoSeries = errors.New("holds one number and no series; query by pod, workload or host")
	errSample   = errors.New(`has a sample that is not like [1798761600, "0.25"], with the time in Unix seconds`)
	errOrder    = errors.New("has a series whose times do not rise")

	errLongSeries = errors.New("has a series beyond the limit of 128 MB; ask for a longer step")
)

const longestSeries = 128 << 20

func readPrometheus(file csvio.File, c *Collector) {
	if err := readReplies(file, c); err != nil {
		c.r.Refuse(planner.Problem{File: file.Name, Message: err.Error()})
	}
}

func readReplies(file csvio.File, c *Collector) error {
	stream, err := file.Stream()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	metered := &source.Metered{Reader: stream, Most: longestSeries, TooLong: errLongSeries}
	text := &faultKeeper{Reader: metered}
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	before := len(c.seen)
	for replies := 0; ; replies++ {
		var r reply
		r.Data.Result = result{collector: c, metered: metered, series: Series{File: file.Name}}
		switch err := json.UnmarshalDecode(decoder, &r); {
		case text.err != nil:
			return text.err
		case errors.Is(err, io.EOF) && replies > 0:
			if len(c.seen) == before {
				c.r.Notef("%s has no series.", file.Name)
			}
			return nil
		case err != nil:
			return worded(err, decoder.InputOffset())
		case r.Status == "error":
			return fmt.Errorf("holds Prometheus's error and no series: %.300s", r.Error)
		case !r.Data.Result.seen:
			return errNoReply
		}
		for _, warning := range r.Warnings {
			if key := [2]string{file.Name, warning}; !c.said[key] {
				c.said[key] = true
				c.r.Warnings.Add(planner.Problem{File: file.Name, Message: fmt.Sprintf("may be incomplete; Prometheus warned: %.300s", warning)})
			}
		}
	}
}

// faultKeeper tells a source that failed from JSON that is wrong.
type faultKeeper struct {
	io.Reader
	err error
}

func (f *faultKeeper) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return n, err
}

func worded(err error, offset int64) error {
	for _, own := range []error{errNoSeries, errSample, errOrder} {
		if errors.Is(err, own) {
			return fmt.Errorf("%w (near byte %s)", own, planner.Grouped(offset))
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("stops in the middle of its JSON; save it again")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("is not valid JSON at byte %s: %w", planner.Grouped(syntax.ByteOffset), syntax.Err)
	}
	return errNoReply
}

func (r *result) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	r.seen = true
	open, err := decoder.ReadToken()
	if err != nil || open.Kind() == 'n' {
		return err
	}
	if open.Kind() != '[' {
		return errNoReply
	}
	for decoder.PeekKind() != ']' {
		if kind := decoder.PeekKind(); kind == '0' {
			return errNoSeries
		}
		r.metered.NextItem()
		s := &r.series
		s.Times, s.Values = s.Times[:0], s.Values[:0]
		fields := struct {
			Metric Labels  `json:"metric"`
			Values samples `json:"values"`
			Value  samples `json:"value"`
		}{Values: samples{s, true}, Value: samples{s, false}}
		if err := json.UnmarshalDecode(decoder, &fields); err != nil {
			return err
		}
		s.Labels = fields.Metric
		r.collector.Add(s)
	}
	_, err = decoder.ReadToken()
	return err
}

// samples appends to a series. They are nearly all of a reply, so they are not decoded one by one.
type samples struct {
	*Series
	isList bool
}

func (s *samples) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	text, err := decoder.ReadValue()
	if err != nil || text.Kind() == 'n' {
		return err
	}
	if s.isList && text.Kind() == '[' {
		text = text[1:]
	}
	for {
		pair, rest, _ := bytes.Cut(text, []byte("]"))
		if len(rest) == 0 && len(bytes.TrimSpace(pair)) == 0 {
			return nil
		}
		_, pair, _ = bytes.Cut(pair, []byte("["))
		if err := s.add(pair); err != nil {
			return err
		}
		text = rest
	}
}

func (s *samples) add(pair []byte) error {
	left, right, _ := bytes.Cut(pair, []byte(","))
	at, err := strconv.ParseFloat(string(bytes.TrimSpace(left)), 64)
	if err != nil || at < 0 || at >= math.MaxUint32 {
		return errSample
	}
	if right = bytes.TrimSpace(right); len(right) > 1 && right[0] == '"' {
		right = right[1 : len(right)-1]
	}
	value, err := strconv.ParseFloat(string(right), 64)
	if string(right) == "null" {
		value = math.NaN()
	} else if err != nil {
		return errSample
	}
	if len(s.Times) > 0 && at <= s.Times[len(s.Times)-1] {
		return errOrder
	}
	s.Times, s.Values = append(s.Times, at), append(s.Values, value)
	return nil
}
