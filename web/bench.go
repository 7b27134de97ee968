package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// bench is one request for the workbench, by a user or by the reader of a link.
type bench struct {
	whatIf
	view      views.Bench
	asker     string            // whose next replay ends the last
	allowance *runner.Allowance // of a link
	alone     bool              // its figures are wanted without a baseline's
	// The baseline that tiles and tables are set beside, if not whatIf's own.
	against *planner.Book
	// The figures that whatIf's baseline had when it was shared.
	pinnedHeadline *store.Headline
}

func (s *Server) showBench(tab views.Tab) echo.HandlerFunc {
	return func(c echo.Context) error {
		w, err := s.whatIfIn(c)
		if err != nil {
			return err
		}
		b := &bench{whatIf: w, view: views.Bench{PlanHeader: header(c, w.plan, tab), Revision: w.revision}, asker: sessionSecret(c)}
		b.view.Unapplied = b.view.Address.Params.Has("unapplied")
		if b.view.Address.Params.Del("unapplied"); b.view.Address.Params.Has("add") {
			if err := s.addRecipe(b); err != nil || b.view.Refused == nil {
				return s.then(c, err, b.view.Address.String())
			}
		}
		return s.serveBench(c, b)
	}
}

// addRecipe turns a filled-in form into changes at the end of the address, or keeps it as refused.
func (s *Server) addRecipe(b *bench) error {
	a := &b.view.Address
	refused := &views.RefusedRecipe{Name: a.Params.Get("add"), Typed: url.Values{}}
	for name, values := range a.Params {
		if field, ok := strings.CutPrefix(name, views.RecipeField); ok {
			refused.Typed[field] = values
			a.Params.Del(name)
		}
	}
	a.Params.Del("add")
	plan, err := s.checked(b.whatIf)
	if err != nil {
		return err
	}
	recipes := lever.Recipes(plan)
	i := slices.IndexFunc(recipes, func(r lever.Recipe) bool { return r.Name == refused.Name })
	if i < 0 {
		return echo.ErrNotFound
	}
	added, err := recipes[i].Changes(refused.Typed)
	longer := b.whatIf
	for _, change := range added {
		longer.changes = append(slices.Clip(longer.changes), change.String())
	}
	if err == nil {
		_, err = s.checked(longer)
	}
	if refused.Problems = problemsIn(err); refused.Problems != nil {
		b.view.Refused, err = refused, nil
	} else {
		a.Revision, a.Changes = b.revision, longer.changes
	}
	return err
}

func (s *Server) serveBench(c echo.Context, b *bench) error {
	if asksForClusterMetrics(c) {
		return s.serveClusterMetrics(c, b)
	}
	a := &b.view.Address
	file := a.Params.Get("csv")
	a.Params.Del("csv")
	b.view.Steps = b.steps()
	results, err := s.replayBench(c, b, file != "")
	status := http.StatusOK
	if pending, ok := errors.AsType[runner.Pending](err); ok {
		b.view.Pending = new(pendingView(pending))
	} else if seconds := retryAfter(err); seconds > 0 && file == "" {
		r := s.noteFailure(err, c)
		status, b.view.Busy = r.status, &views.Busy{Title: r.title, Advice: r.advice, Seconds: seconds}
	} else if b.view.Problems = problemsIn(err); b.view.Problems != nil && file == "" {
		status = http.StatusUnprocessableEntity
	} else if err != nil {
		return err
	} else {
		b.view.Content = views.TabContent(*a, results)
		if b.pinnedHeadline != nil && len(b.changes) == 0 {
			b.view.Shared.Disagreements = disagreements(b.pinnedHeadline, results.Report)
		}
	}
	switch {
	case file != "":
		return downloadData(c, b.title(), b.view.Content, file)
	case isFragment(c):
		return s.sendBench(c, b, status, views.BenchResults(b.view))
	case b.view.Refused != nil:
		status = http.StatusUnprocessableEntity
	}
	if err := s.addLevers(b, results.Report); err != nil {
		return err
	}
	return s.sendBench(c, b, status, views.BenchPage(b.view))
}

// addLevers gives a whole page its levers, set as the replayed plan has them.
func (s *Server) addLevers(b *bench, replayed *report.Report) error {
	baseline, err := s.runner.Plan(b.baseline)
	if err != nil {
		return err
	}
	changed := baseline
	if replayed != nil {
		changed = replayed.Plan
	}
	changes, _ := b.parsed() // the page lists any that cannot be read
	if b.view.Levers = lever.For(baseline, changed, changes); b.view.Shared != nil {
		b.view.Levers = numericLevers(b.view.Levers)
	} else {
		b.view.Recipes = lever.Recipes(changed)
	}
	return nil
}
