package web

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"headroom/planner"
	"headroom/store"
)

// apiFailure is the body of every error that the API gives.
type apiFailure struct {
	Status   int          `json:"status"`
	Title    string       `json:"title"`
	Detail   string       `json:"detail,omitempty"`
	Problems []apiProblem `json:"problems,omitempty" nullable:"false" doc:"Every fault in the plan, the changes or the request."`
	Latest   *apiRevision `json:"latest,omitempty" doc:"With a 409, the revision that was saved in the meantime."`
}

func (f *apiFailure) Error() string  { return f.Title }
func (f *apiFailure) GetStatus() int { return f.Status }

type apiProblem struct {
	File    string   `json:"file,omitempty"`
	Row     int      `json:"row,omitempty" doc:"As in the table's CSV file, where the header is row 1."`
	Column  string   `json:"column,omitempty"`
	Field   string   `json:"field,omitempty" doc:"The part of the request at fault, such as body.parent."`
	Value   string   `json:"value,omitempty"`
	Message string   `json:"message" doc:"It reads on from the value."`
	Units   []string `json:"units,omitempty" nullable:"false" doc:"The units to choose from, if the column's header names none."`
}

func problemOf(p planner.Problem) apiProblem {
	return apiProblem{File: p.File, Row: p.Line, Column: p.Column, Value: p.Value, Message: p.Message, Units: p.Units}
}

// failureOf adds to an error's words what a program can act on.
func failureOf(r refusal, err error) *apiFailure {
	f := &apiFailure{Status: r.status, Title: r.title, Detail: r.advice, Problems: each(problemsIn(err), problemOf)}
	if conflict, ok := errors.AsType[store.Conflict](err); ok {
		f.Latest, f.Detail = new(revisionOf(conflict.Latest)), "Nothing was changed. Read their revision, then try again from it."
	}
	return f
}

// Huma takes the shape of its own refusals, and of the document's errors, from this variable alone.
func init() { huma.NewError = requestFailure }

// A body that is wrong in a million places needs no million messages.
const maxRequestFaults = 100

// requestFailure words a request that does not fit the OpenAPI document.
func requestFailure(status int, message string, faults ...error) huma.StatusError {
	f := &apiFailure{Status: status, Title: "The request could not be read.", Detail: message}
	if status == http.StatusRequestEntityTooLarge {
		return failureOf(explain(&http.MaxBytesError{}), nil)
	}
	if status == http.StatusUnsupportedMediaType {
		f.Detail = "Send the body as application/json."
	}
	for _, fault := range faults[:min(len(faults), maxRequestFaults)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			f.Problems = append(f.Problems, apiProblem{Field: detail.Location, Message: detail.Message})
		}
	}
	return f
}
