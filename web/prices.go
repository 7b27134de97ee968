package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

// prices loads the machines of a revision; 0 is the latest.
func (s *Server) prices(c echo.Context, revision int) (views.PriceList, error) {
	w, err := s.whatIf(c.Request().Context(), idParam(c, "plan"), revision, nil)
	if err != nil {
		return views.PriceList{}, err
	}
	plan, err := s.runner.Plan(w.baseline)
	if err != nil {
		return views.PriceList{}, err
	}
	list := views.PriceList{PlanHeader: header(c, w.plan, views.Prices), Revision: w.revision, Book: w.baseline, Machines: report.Machines(plan)}
	list.Saved, list.Address = list.Address.Params.Has("saved"), list.Address.On(views.Prices)
	if list.Address.Revision > 0 { // a what-if is carried on to the prices that are saved
		list.Address.Revision = w.plan.Latest.Number
	}
	return list, nil
}

func (s *Server) showPrices(c echo.Context) error {
	list, err := s.prices(c, 0)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.PricesPage(list))
}

// savePrices writes each box that was changed into every row of its machine.
func (s *Server) savePrices(c echo.Context) error {
	list, err := s.prices(c, max(1, formNumber(c, "revision")))
	if err != nil {
		return err
	}
	form, edit := c.Request().PostForm, planner.Edit{Schema: planner.Hosts}
	for _, m := range list.Machines {
		for _, column := range views.PriceColumns {
			field := views.PriceField(m, column)
			shown, _ := m.Cell(list.Book.Table(planner.Hosts), column)
			if typed := strings.TrimSpace(form.Get(field)); form.Has(field) && typed != shown {
				for _, row := range m.Rows {
					edit.Cells = append(edit.Cells, planner.CellEdit{Row: row, Column: column, Value: csvio.Typed(planner.Hosts.Column(column), typed)})
				}
			}
		}
	}
	if edit.Empty() {
		return s.redirect(c, list.Address.String())
	}
	plan, err := s.runner.Plan(renumbered(list.Book.Edit(edit)))
	if err == nil {
		_, err = s.store.Save(c.Request().Context(), idParam(c, "plan"), list.Revision, plan, user(c).Name, "Set the prices of hosts")
	}
	status := http.StatusUnprocessableEntity
	if list.Typed, list.Problems = form, problemsIn(err); errors.As(err, &store.Conflict{}) {
		status, list.Revision = http.StatusConflict, list.Latest
		list.Problems = planner.Problems{{Message: err.Error() + "; save again to put these prices in place of any of theirs"}}
	}
	if list.Problems != nil {
		list.Problems = list.Problems[:1] // a box's fault is that of every row of its machine
		return s.render(c, status, views.PricesPage(list))
	}
	return s.then(c, err, list.Address.With("saved", "yes").String())
}
