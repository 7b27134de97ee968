package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

const clusterMetricsPath = "/" + views.ClusterMetricsPath

// clusterReply is what a ResourceManager answers at that path.
type clusterReply struct {
	Metrics *report.ClusterMetrics `json:"clusterMetrics"`
}

// clusterRoutes give the Cluster tab's figures as JSON, to whoever may see the tab.
func (s *Server) clusterRoutes() []route {
	return []route{
		{get, "/plans/:plan" + clusterMetricsPath, store.Viewer, s.showBench(views.Cluster)},
		{get, "/s/:secret" + clusterMetricsPath, anyone, s.showShared(views.Cluster)},
	}
}

func asksForClusterMetrics(c echo.Context) bool {
	return strings.HasSuffix(c.Request().URL.Path, clusterMetricsPath)
}

func (s *Server) serveClusterMetrics(c echo.Context, b *bench) error {
	reply, err := s.clusterMetrics(c, b)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, reply)
}

// clusterMetrics refuses a time that the tab would put right, since a program would not notice.
func (s *Server) clusterMetrics(c echo.Context, b *bench) (clusterReply, error) {
	b.alone = true
	results, err := s.replayBench(c, b, true)
	if err != nil {
		return clusterReply{}, err
	}
	if typed := b.view.Address.Params.Get("at"); typed != "" {
		if _, err := results.Plan.MomentWithin(typed); err != nil {
			return clusterReply{}, planner.Problems{{File: "at", Value: typed, Message: err.Error()}}
		}
	}
	return clusterReply{results.Moment.ClusterMetrics()}, nil
}

type ofMoment struct {
	Plan     int64    `path:"plan"`
	Revision int      `query:"revision" minimum:"1" doc:"By default, the latest."`
	Changes  []string `query:"set,explode" doc:"A what-if change, percent-encoded. Repeat it for more."`
	At       string   `query:"at" doc:"A time such as 90m, 3d or 2027-03-05 20:00. By default, the start."`
}

func (s *Server) addClusterCall(a api) {
	addCall(a, call{"get-cluster-metrics", get, "/plans/{plan}" + clusterMetricsPath, store.Viewer, http.StatusOK, "Replay a what-if, and give one moment as YARN's cluster metrics"}, s.apiClusterMetrics)
}

func (s *Server) apiClusterMetrics(c echo.Context, in *ofMoment) (clusterReply, error) {
	w, err := s.whatIf(c.Request().Context(), in.Plan, in.Revision, in.Changes)
	if err != nil {
		return clusterReply{}, err
	}
	b := &bench{whatIf: w}
	b.view.Address = views.Address{Tab: views.Cluster, Params: url.Values{"at": {in.At}}}
	return s.clusterMetrics(c, b)
}
