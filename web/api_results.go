package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/sim"
	"headroom/sim/report"
	"headroom/store"
)

// These calls change nothing. They are POSTs because changes are full of + and =, which a query garbles.
func (s *Server) addResultCalls(a api) {
	addCall(a, call{"get-result", post, "/plans/{plan}/result", store.Viewer, http.StatusOK, "Replay a what-if, and give what planner run --json prints"}, s.apiResult)
	addCall(a, call{"get-verdict", post, "/plans/{plan}/verdict", store.Viewer, http.StatusOK, "Replay a what-if, and give the answer in a sentence"}, s.apiVerdict)
	addDownload(a, call{"export-result-table", post, "/plans/{plan}/result/{table}/csv", store.Viewer, http.StatusOK, "Replay a what-if, and download a table of its report"}, csvType, s.apiResultTable)
}

type apiReplay struct {
	Revision int      `json:"revision,omitempty" minimum:"1" doc:"By default, the latest."`
	Changes  []string `json:"changes,omitempty" doc:"Made in order, such as pools/games/cpu_ratio=1.5."`
}

// apiReport replays what a body asks for, or the latest revision without one. The replay ends with
// the request, unless others wait for it too.
func (s *Server) apiReport(c echo.Context, id int64, body *apiReplay) (whatIf, *report.Report, error) {
	if body == nil {
		body = &apiReplay{}
	}
	w, err := s.whatIf(c.Request().Context(), id, body.Revision, body.Changes)
	if err != nil {
		return w, nil, err
	}
	job, err := w.job()
	if err != nil {
		return w, nil, err
	}
	r, err := s.runner.Report(c.Request().Context(), job)
	return w, r, err
}

func (s *Server) apiResult(c echo.Context, in *inPlan[*apiReplay]) (*sim.Result, error) {
	_, r, err := s.apiReport(c, in.Plan, in.Body)
	if err != nil {
		return nil, err
	}
	return r.Result, nil
}

type apiVerdict struct {
	Revision int      `json:"revision"`
	OK       bool     `json:"ok"`
	Verdict  string   `json:"verdict"`
	Basis    string   `json:"basis,omitempty" doc:"What the answer rests on, where that is not measured use."`
	Tables   []string `json:"tables" nullable:"false" doc:"The report's tables, which can be downloaded as CSV."`
}

func (s *Server) apiVerdict(c echo.Context, in *inPlan[*apiReplay]) (apiVerdict, error) {
	w, r, err := s.apiReport(c, in.Plan, in.Body)
	if err != nil {
		return apiVerdict{}, err
	}
	verdict := r.Verdict()
	return apiVerdict{w.revision, r.Summary.OK, verdict.Sentence(), verdict.Basis, namesOf(r.Tables())}, nil
}

func namesOf(tables []*report.Table) []string {
	return each(tables, func(t *report.Table) string { return t.Name })
}

type ofResultTable struct {
	Plan  int64  `path:"plan"`
	Table string `path:"table" doc:"One that the verdict lists, such as summary or pools."`
	Body  *apiReplay
}

func (s *Server) apiResultTable(c echo.Context, in *ofResultTable) error {
	w, r, err := s.apiReport(c, in.Plan, in.Body)
	if err != nil {
		return err
	}
	tables := r.Tables()
	i := slices.Index(namesOf(tables), in.Table)
	if i < 0 {
		return refuse(http.StatusNotFound, fmt.Sprintf("The report has no table %.80q.", in.Table), "It has "+strings.Join(namesOf(tables), ", ")+".")
	}
	return download(c, w.title()+" "+in.Table, ".csv", csvType, tables[i].WriteCSV)
}
