package web

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/store"
)

func (s *Server) addWhatIfCalls(a api) {
	addCall(a, call{"list-what-ifs", get, "/plans/{plan}/what-ifs", store.Viewer, http.StatusOK, "List a plan's named what-ifs, newest first"}, s.apiListWhatIfs)
	addCall(a, call{"name-what-if", post, "/plans/{plan}/what-ifs", store.Editor, http.StatusCreated, "Keep a what-if under a name"}, s.apiNameWhatIf)
	addAction(a, call{"delete-what-if", http.MethodDelete, "/plans/{plan}/what-ifs/{id}", store.Editor, http.StatusNoContent, "Forget a named what-if"}, s.apiDeleteWhatIf)
	addCall(a, call{"apply-what-if", post, "/plans/{plan}/apply", store.Editor, http.StatusCreated, "Save a what-if as the next revision"}, s.apiApplyWhatIf)
}

type apiWhatIf struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Revision  int       `json:"revision"`
	Changes   []string  `json:"changes" nullable:"false"`
	Author    string    `json:"author"`
	CreatedAt time.Time `json:"created_at"`
}

func whatIfOf(w store.WhatIf) apiWhatIf {
	return apiWhatIf{w.ID, w.Name, w.Revision, append([]string{}, w.Changes...), w.Author, w.CreatedAt}
}

type apiWhatIfList struct {
	WhatIfs []apiWhatIf `json:"what_ifs" nullable:"false"`
}

func (s *Server) apiListWhatIfs(c echo.Context, in *ofPlan) (apiWhatIfList, error) {
	if _, err := s.store.Plan(c.Request().Context(), in.Plan); err != nil {
		return apiWhatIfList{}, err
	}
	named, err := s.store.WhatIfs(c.Request().Context(), in.Plan)
	return apiWhatIfList{each(named, whatIfOf)}, err
}

type apiNewWhatIf struct {
	Name     string   `json:"name"`
	Revision int      `json:"revision,omitempty" minimum:"1" doc:"By default, the latest."`
	Changes  []string `json:"changes,omitempty"`
}

func (s *Server) apiNameWhatIf(c echo.Context, in *inPlan[apiNewWhatIf]) (apiWhatIf, error) {
	w, err := s.whatIf(c.Request().Context(), in.Plan, in.Body.Revision, in.Body.Changes)
	if err != nil {
		return apiWhatIf{}, err
	}
	named, err := s.name(c.Request().Context(), w, in.Body.Name, user(c).Name)
	return whatIfOf(named), err
}

func (s *Server) apiDeleteWhatIf(c echo.Context, in *ofPlanItem) error {
	if _, err := s.store.Plan(c.Request().Context(), in.Plan); err != nil {
		return err
	}
	return s.store.DeleteWhatIf(c.Request().Context(), in.Plan, in.ID)
}

type apiApply struct {
	Revision int      `json:"revision,omitempty" minimum:"1" doc:"The one to change; by default, the latest. If it is not the latest, the answer is 409."`
	Changes  []string `json:"changes" nullable:"false"`
}

func (s *Server) apiApplyWhatIf(c echo.Context, in *inPlan[apiApply]) (apiSaved, error) {
	w, err := s.whatIf(c.Request().Context(), in.Plan, in.Body.Revision, in.Body.Changes)
	if err != nil {
		return apiSaved{}, err
	}
	revision, err := s.apply(c.Request().Context(), w, user(c).Name)
	return apiSaved{Plan: in.Plan, Revision: revision}, err
}
