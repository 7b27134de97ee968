package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// refusal is an error in words fit for the user.
type refusal struct {
	status        int
	title, advice string
}

func (r refusal) Error() string { return strings.TrimSpace(r.title + " " + r.advice) }

func refuse(status int, title, advice string) error { return refusal{status, title, advice} }

// explain turns any error into a status and words. It is the one place that does.
func explain(err error) refusal {
	var (
		known    refusal
		problems planner.Problems
		conflict store.Conflict
		tooLarge *http.MaxBytesError
		routing  *echo.HTTPError
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &problems):
		return refusal{http.StatusUnprocessableEntity, "That does not make a valid plan.", problems.Error()}
	case errors.As(err, &conflict):
		return refusal{http.StatusConflict, conflict.Error() + ".", "Nothing was changed. Go back and reload to see their revision, then try again."}
	case errors.As(err, &tooLarge):
		return refusal{http.StatusRequestEntityTooLarge, "That is too much to send at once.", "An import can be up to 256 MB, and a form up to 10 MB."}
	case errors.Is(err, store.ErrNameTaken):
		return refusal{http.StatusUnprocessableEntity, "That name is taken.", "Choose another."}
	case errors.Is(err, store.ErrLastAdmin):
		return refusal{http.StatusConflict, "That is the last admin who can sign in.", "Make someone else an admin first."}
	case errors.Is(err, store.ErrNoPassword):
		return refusal{http.StatusConflict, "That account signs in through single sign-on.", "It has no password here."}
	case errors.Is(err, store.ErrDisk):
		return refusal{http.StatusInsufficientStorage, "The server's disk is full or failing.", "Nothing was changed. Tell whoever runs the server, and try again once there is room."}
	case errors.Is(err, store.ErrLocked):
		return refusal{http.StatusServiceUnavailable, "Another program has locked the server's database.", "Nothing was changed. Try again in a moment."}
	case errors.Is(err, store.ErrDamaged):
		return refusal{http.StatusInternalServerError, "The server's database is damaged.", "Nothing was changed. Ask whoever runs the server to restore a backup."}
	case errors.Is(err, runner.ErrBusy):
		return refusal{http.StatusTooManyRequests, "The server is busy with other replays.", "Try again in a few seconds."}
	case errors.Is(err, runner.ErrClosed):
		return refusal{http.StatusServiceUnavailable, "The server is shutting down.", "Try again once it is back."}
	case errors.Is(err, runner.ErrOverBudget):
		return refusal{http.StatusTooManyRequests, "This link has used its share of replays for now.", "What was shared still opens, and the levers will work again in a few minutes."}
	case errors.Is(err, store.ErrNotFound), errors.Is(err, echo.ErrNotFound):
		return refusal{http.StatusNotFound, "There is nothing here.", "The address may be wrong, or what it led to has been deleted."}
	case errors.As(err, &routing) && routing.Code < http.StatusInternalServerError:
		return refusal{routing.Code, http.StatusText(routing.Code) + ".", ""}
	}
	return refusal{http.StatusInternalServerError, "Something went wrong on the server.", "Nothing was changed. The server's log has the cause."}
}

// noteFailure explains an error, logs it if the fault is the server's, and says when to try again.
func (s *Server) noteFailure(err error, c echo.Context) refusal {
	if clientLeft(c) {
		return refusal{statusClientLeft, "The request was cancelled.", ""}
	}
	r := explain(err)
	if seconds := retryAfter(err); seconds > 0 {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(seconds))
	} else if r.status >= http.StatusInternalServerError {
		// The route, not the address, which can hold a secret.
		s.Log.Error("request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	return r
}

// retryAfter is the seconds after which a request that was refused only for now may pass, and otherwise 0.
func retryAfter(err error) int {
	switch {
	case errors.Is(err, runner.ErrBusy):
		return 2
	case errors.Is(err, runner.ErrOverBudget):
		return 60
	case errors.Is(err, runner.ErrClosed), explain(err).status == http.StatusTooManyRequests:
		return 10
	}
	return 0
}

func (s *Server) fail(err error, c echo.Context) {
	r := s.noteFailure(err, c)
	if r.status == statusClientLeft || c.Response().Committed {
		return
	}
	header := c.Response().Header()
	header.Del(echo.HeaderContentDisposition)
	header.Del(echo.HeaderContentType)
	if header.Set(echo.HeaderCacheControl, "no-store"); s.answersInJSON(c) {
		_ = c.JSON(r.status, failureOf(r, err)) // fails only if the client has gone
		return
	}
	page := views.FailurePage(r.title, r.advice)
	if isFragment(c) {
		page = views.Failure(r.title, r.advice)
	}
	if err := s.render(c, r.status, page); err != nil {
		s.Log.Warn("could not send an error page", "error", err)
	}
}

func withStack(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("%w\n%s", err, stack)
}
