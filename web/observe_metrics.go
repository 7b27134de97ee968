package web

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"headroom/sim/runner"
	"headroom/store"
)

// metrics are one server's, in a registry of its own.
type metrics struct {
	page           http.Handler
	requests       *prometheus.CounterVec
	requestSeconds *prometheus.HistogramVec
}

// durationBuckets run from a kept result to the replay of a large fleet, in seconds.
var durationBuckets = []float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600}

func newMetrics(replays *runner.Runner) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, labels := promauto.With(registry), []string{"method", "route", "status"}
	measureReplays(add, replays)
	return &metrics{
		page:           promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests:       add.NewCounterVec(prometheus.CounterOpts{Name: "headroom_http_requests_total", Help: "Requests answered."}, labels),
		requestSeconds: add.NewHistogramVec(prometheus.HistogramOpts{Name: "headroom_http_request_duration_seconds", Help: "Time to answer a request.", Buckets: durationBuckets}, labels),
	}
}

func measureReplays(add promauto.Factory, replays *runner.Runner) {
	add.NewCounterFunc(prometheus.CounterOpts{Name: "headroom_replays_started_total", Help: "Replays started."},
		func() float64 { return float64(replays.Started()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "headroom_replays_running", Help: "Replays running or waiting for a core."},
		func() float64 { return float64(replays.Stats().Running) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "headroom_result_cache_hits_total", Help: "Results given without a replay."},
		func() float64 { return float64(replays.Stats().Hits) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "headroom_result_cache_bytes", Help: "Estimated memory that kept results hold."},
		func() float64 { return float64(replays.Stats().KeptBytes) })

	ended := add.NewCounterVec(prometheus.CounterOpts{Name: "headroom_replays_ended_total", Help: "Replays ended."}, []string{"outcome"})
	seconds := add.NewHistogramVec(prometheus.HistogramOpts{Name: "headroom_replay_duration_seconds", Help: "Time to replay, with any wait for a core.", Buckets: durationBuckets}, []string{"outcome"})
	for _, outcome := range runner.Outcomes {
		ended.WithLabelValues(string(outcome)) // from zero, so that a rate shows the first failure
	}
	replays.OnEnd = func(outcome runner.Outcome, took time.Duration) {
		ended.WithLabelValues(string(outcome)).Inc()
		seconds.WithLabelValues(string(outcome)).Observe(took.Seconds())
	}
}

func (m *metrics) countRequest(method, pattern string, status int, took time.Duration) {
	labels := []string{method, pattern, strconv.Itoa(status)}
	m.requests.WithLabelValues(labels...).Inc()
	m.requestSeconds.WithLabelValues(labels...).Observe(took.Seconds())
}

func (s *Server) showMetrics(c echo.Context) error {
	if err := s.admitToken(c, store.Viewer, 0); err != nil {
		return err
	}
	return echo.WrapHandler(s.metrics.page)(c)
}
