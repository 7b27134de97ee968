package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"headroom/sim/ask"
	"headroom/store"
)

func (s *Server) addQuestionCalls(a api) {
	addCall(a, call{"ask-question", post, "/plans/{plan}/questions", store.Viewer, http.StatusAccepted, "Ask a question about a what-if"}, s.apiAsk)
	addCall(a, call{"list-questions", get, "/plans/{plan}/questions", store.Viewer, http.StatusOK, "List a plan's latest questions, without their answers"}, s.apiListQuestions)
	addCall(a, call{"get-question", get, "/plans/{plan}/questions/{id}", store.Viewer, http.StatusOK, "Read a question's progress, or its answer"}, s.apiGetQuestion)
	addCall(a, call{"cancel-question", post, "/plans/{plan}/questions/{id}/cancel", store.Viewer, http.StatusOK, "Stop a question: one's own or, as an editor, any"}, s.apiCancelQuestion)
	addDownload(a, call{"export-answer", get, "/plans/{plan}/questions/{id}/export", store.Viewer, http.StatusOK, "Download the plan that an answer leads to"}, zipType, s.apiExportAnswer)
}

// questionName is one of the questions.
type questionName string

func (questionName) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, q := range ask.Questions {
		schema.Enum = append(schema.Enum, q.Name)
	}
	return schema
}

// apiOptions holds a question's options as they would be typed: each is text, a number, or a list of text.
type apiOptions url.Values

func (o *apiOptions) UnmarshalJSON(data []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	*o = apiOptions{}
	for name, value := range given {
		values := []string{string(value)}
		if err := json.Unmarshal(value, &values[0]); err != nil && value[0] == '[' {
			if err := json.Unmarshal(value, &values); err != nil {
				return err
			}
		}
		(*o)[name] = values
	}
	return nil
}

func (apiOptions) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	forms := []*huma.Schema{text, {Type: huma.TypeNumber}, {Type: huma.TypeArray, Items: text}}
	schema := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	for _, q := range ask.Questions {
		for _, o := range q.Options {
			if schema.Properties[o.Name] == nil {
				schema.Properties[o.Name] = &huma.Schema{AnyOf: forms}
			}
			schema.Properties[o.Name].Description += "For " + q.Name + ": " + o.Described() + "\n\n"
		}
	}
	return schema
}

// apiAnswer is an answer as it was stored.
type apiAnswer struct{ json.RawMessage }

func (apiAnswer) Schema(schemas huma.Registry) *huma.Schema {
	schema := &huma.Schema{AnyOf: []*huma.Schema{{Type: "null"}}}
	for _, q := range ask.Questions {
		schema.AnyOf = append(schema.AnyOf, schemas.Schema(reflect.TypeOf(q.Blank()), true, ""))
	}
	return schema
}

type apiQuestion struct {
	ID        int64               `json:"id"`
	Question  questionName        `json:"question"`
	Options   apiOptions          `json:"options"`
	Revision  int                 `json:"revision"`
	Changes   []string            `json:"changes" nullable:"false"`
	Author    string              `json:"author"`
	CreatedAt time.Time           `json:"created_at"`
	State     store.QuestionState `json:"state" enum:"running,done,failed,cancelled"`
	Progress  float64             `json:"progress" doc:"From 0 to 1. For a search it is an estimate."`
	Sentence  string              `json:"sentence" doc:"The answer, or why it failed."`
	Answer    apiAnswer           `json:"answer" doc:"What planner ask --json prints. Until the state is done it is null, or holds only what has been found so far."`
}

func questionOf(q asked) apiQuestion {
	options := apiOptions{}
	for name, values := range q.Options {
		options[name] = append([]string{}, values...)
	}
	if q.State == store.Done {
		q.progress.Share = 1
	}
	return apiQuestion{
		q.ID, questionName(q.Name), options, q.Revision, append([]string{}, q.Changes...), q.Author, q.CreatedAt, q.State, q.progress.Share, q.Sentence, apiAnswer{q.Answer},
	}
}

type apiNewQuestion struct {
	Question questionName `json:"question"`
	Options  apiOptions   `json:"options,omitempty"`
	Revision int          `json:"revision,omitempty" minimum:"1" doc:"By default, the latest."`
	Changes  []string     `json:"changes,omitempty" doc:"The what-if to ask about."`
}

type askingInPlan struct {
	Plan int64 `path:"plan"`
	Wait int   `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for the answer."`
	Body apiNewQuestion
}

func (s *Server) apiAsk(c echo.Context, in *askingInPlan) (apiQuestion, error) {
	w, err := s.whatIf(c.Request().Context(), in.Plan, in.Body.Revision, in.Body.Changes)
	if err != nil {
		return apiQuestion{}, err
	}
	q, err := s.ask(c.Request().Context(), questionAbout(w, string(in.Body.Question), url.Values(in.Body.Options), user(c).Name))
	if err != nil {
		return apiQuestion{}, err
	}
	return s.apiGetQuestion(c, &ofQuestion{in.Plan, q.ID, in.Wait})
}

type ofQuestion struct {
	Plan int64 `path:"plan"`
	ID   int64 `path:"id"`
	Wait int   `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for the answer."`
}

func (s *Server) apiGetQuestion(c echo.Context, in *ofQuestion) (apiQuestion, error) {
	q, err := s.question(c.Request().Context(), in.Plan, in.ID, time.Duration(in.Wait)*time.Second)
	return questionOf(q), err
}

type apiQuestionList struct {
	Questions []apiQuestion `json:"questions" nullable:"false"`
}

func (s *Server) apiListQuestions(c echo.Context, in *ofPlan) (apiQuestionList, error) {
	if _, err := s.store.Plan(c.Request().Context(), in.Plan); err != nil {
		return apiQuestionList{}, err
	}
	all, err := s.store.Questions(c.Request().Context(), in.Plan, questionsListed)
	return apiQuestionList{each(all, func(q store.Question) apiQuestion {
		return questionOf(asked{Question: q, progress: s.desk.await(c.Request().Context(), q.ID, nil, 0)})
	})}, err
}

func (s *Server) apiCancelQuestion(c echo.Context, in *ofPlanItem) (apiQuestion, error) {
	if err := s.cancel(c, in.Plan, in.ID); err != nil {
		return apiQuestion{}, err
	}
	return s.apiGetQuestion(c, &ofQuestion{Plan: in.Plan, ID: in.ID})
}

func (s *Server) apiExportAnswer(c echo.Context, in *ofPlanItem) error {
	book, title, err := s.answeredBook(c.Request().Context(), in.Plan, in.ID)
	if err != nil {
		return err
	}
	return downloadBook(c, title, book)
}
