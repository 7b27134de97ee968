package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/ask"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

// Viewers may ask, as they may move levers: neither changes a plan.
func (s *Server) questionRoutes() []route {
	return []route{
		{get, "/plans/:plan/questions", store.Viewer, s.showQuestions},
		{post, "/plans/:plan/questions", store.Viewer, s.askQuestion},
		{get, "/plans/:plan/questions/:id", store.Viewer, s.showAnswer},
		{post, "/plans/:plan/questions/:id/cancel", store.Viewer, s.cancelQuestion},
		{post, "/plans/:plan/questions/:id/copy", store.Editor, s.copyAnswer},
		{post, "/plans/:plan/questions/:id/links", store.Editor, s.shareAnswer},
	}
}

const (
	questionsListed = 50
	// A page that waits for an answer shows what there is this often.
	answerPatience = 300 * time.Millisecond
	cancelPatience = 10 * time.Second
)

// asked is a stored question with what is known of it at this moment.
type asked struct {
	store.Question
	progress ask.Progress
	workers  int
}

// question reads one, once it has ended or patience has run out.
func (s *Server) question(ctx context.Context, planID, id int64, patience time.Duration) (a asked, err error) {
	if _, err = s.store.Plan(ctx, planID); err == nil {
		a.Question, err = s.store.Question(ctx, planID, id)
	}
	if err != nil || a.State != store.Running {
		return a, err
	}
	a.progress = s.desk.await(ctx, id, nil, patience)
	if a.Question, err = s.store.Question(ctx, planID, id); err == nil && a.State == store.Running {
		a.Answer = a.progress.Partial
		a.workers, _ = s.desk.queue.Workers(ctx) // a queue that cannot be reached has none
	}
	return a, err
}

// decoded is the answer, whole or partial; nil if there is none.
func (a asked) decoded() (report.Answer, error) {
	if a.Answer == nil {
		return nil, nil
	}
	return ask.Named(a.Name).Decode(a.Answer)
}

func (s *Server) cancel(c echo.Context, planID, id int64) error {
	q, err := s.question(c.Request().Context(), planID, id, 0)
	if err == nil && q.Author != user(c).Name && !holds(user(c), store.Editor) {
		return errForbidden
	} else if err == nil {
		s.desk.await(c.Request().Context(), id, errCancelled, cancelPatience)
	}
	return err
}

// answeredBook is the plan that an answer leads to, with a title for it.
func (s *Server) answeredBook(ctx context.Context, planID, id int64) (planner.Book, string, error) {
	q, err := s.question(ctx, planID, id, 0)
	if err != nil {
		return planner.Book{}, "", err
	}
	answer, err := q.decoded()
	if err == nil && (q.State != store.Done || !answer.Gist().Answered) {
		err = refuse(http.StatusConflict, "That question has no answer, so it leads to no plan.", "")
	}
	if err != nil {
		return planner.Book{}, "", err
	}
	w, err := s.whatIf(ctx, planID, q.Revision, nil)
	if err != nil {
		return planner.Book{}, "", err
	}
	changes, err := planner.ParseChanges(slices.Concat(q.Changes, answer.Gist().Changes))
	if err != nil {
		return planner.Book{}, "", err
	}
	book, err := w.baseline.Apply(changes)
	return book, fmt.Sprintf("%s %s %d", w.title(), q.Name, q.ID), err
}

func (s *Server) questionsPage(w whatIf) (views.QuestionsPage, error) {
	plan, err := s.checked(w)
	return views.QuestionsPage{
		PlanHeader: views.PlanHeader{Name: w.plan.Name, Latest: w.plan.Latest.Number, Address: views.Address{Base: views.PlanPath(w.plan.ID), Tab: views.Questions, Revision: w.revision, Changes: w.changes}},
		Plan:       plan, Steps: w.steps(),
	}, err
}

func (s *Server) showQuestions(c echo.Context) error {
	return s.renderQuestions(c, views.TypedQuestion{Name: c.QueryParam("ask")})
}

func (s *Server) renderQuestions(c echo.Context, typed views.TypedQuestion) error {
	w, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	page, err := s.questionsPage(w)
	if err != nil {
		return err
	}
	if !c.QueryParams().Has("rev") { // the tabs go on following the latest
		page.Address.Revision = 0
	}
	earlier, err := s.store.Questions(c.Request().Context(), w.plan.ID, questionsListed)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if page.Revision, page.Typed, page.Earlier = w.revision, typed, each(earlier, listedQuestion); typed.Problems != nil {
		status = http.StatusUnprocessableEntity
	}
	return s.render(c, status, views.AskPage(page))
}

func listedQuestion(q store.Question) views.ListedQuestion {
	return views.ListedQuestion{
		ID: q.ID, Name: q.Name, Options: q.Options, Author: q.Author, CreatedAt: q.CreatedAt, Revision: q.Revision, Changes: len(q.Changes),
		Running: q.State == store.Running, Cancelled: q.State == store.Cancelled, Failed: q.State == store.Failed, Sentence: q.Sentence,
	}
}

func (s *Server) askQuestion(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	typed := views.TypedQuestion{Name: c.Request().PostFormValue("question"), Options: url.Values{}}
	for field, values := range c.Request().PostForm {
		if name, ok := strings.CutPrefix(field, views.RecipeField); ok {
			typed.Options[name] = slices.DeleteFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" })
		}
	}
	q, err := s.ask(c.Request().Context(), questionAbout(w, typed.Name, typed.Options, user(c).Name))
	if typed.Problems = problemsIn(err); typed.Problems != nil && ask.Named(typed.Name) != nil {
		return s.renderQuestions(c, typed)
	}
	return s.then(c, err, views.QuestionPath(w.plan.ID, q.ID))
}

func questionAbout(w whatIf, name string, options url.Values, author string) store.Question {
	return store.Question{WhatIf: store.WhatIf{PlanID: w.plan.ID, Revision: w.revision, Changes: w.changes, Name: name, Author: author}, Options: options}
}

func (s *Server) showAnswer(c echo.Context) error {
	ctx, planID, id := c.Request().Context(), idParam(c, "plan"), idParam(c, "id")
	if c.QueryParams().Has("zip") {
		book, title, err := s.answeredBook(ctx, planID, id)
		if err != nil {
			return err
		}
		return downloadBook(c, title, book)
	}
	q, err := s.question(ctx, planID, id, min(s.Patience, answerPatience))
	if err != nil {
		return err
	}
	w, err := s.whatIf(ctx, planID, q.Revision, q.Changes)
	if err != nil {
		return err
	}
	page, err := s.questionsPage(w)
	answer, unreadable := q.decoded()
	if err = errors.Join(err, unreadable); err != nil {
		return err
	}
	page.Revision, page.Typed = q.Revision, views.TypedQuestion{Name: q.Name, Options: q.Options}
	page.Shown = &views.ShownAnswer{
		ListedQuestion: listedQuestion(q.Question), Path: views.QuestionPath(planID, id), Progress: q.progress, NoWorkers: q.workers == 0,
		OlderEngine: q.State == store.Done && q.Engine != sim.Version,
	}
	page.Shown.Show(page.Address, addressOf("", "", c.QueryParams()).Params, answer, page.Plan)
	title := fmt.Sprintf("%s %s %d", w.title(), q.Name, q.ID)
	switch {
	case c.QueryParams().Has("csv") && answer != nil:
		return downloadData(c, title, page.Shown.Content, c.QueryParam("csv"))
	case c.QueryParams().Has("json") && answer != nil:
		return download(c, title, ".json", echo.MIMEApplicationJSON, func(w io.Writer) error { _, err := w.Write(q.Answer); return err })
	case isFragment(c):
		return s.render(c, http.StatusOK, views.AnswerPart(page))
	}
	return s.render(c, http.StatusOK, views.AskPage(page))
}

func (s *Server) cancelQuestion(c echo.Context) error {
	planID, id := idParam(c, "plan"), idParam(c, "id")
	return s.then(c, s.cancel(c, planID, id), views.QuestionPath(planID, id))
}

func (s *Server) copyAnswer(c echo.Context) error {
	book, title, err := s.answeredBook(c.Request().Context(), idParam(c, "plan"), idParam(c, "id"))
	if err != nil {
		return err
	}
	return s.createFrom(c, c.FormValue("name"), book, "The answer to "+title)
}
