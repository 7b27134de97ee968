package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/ask"
	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
)

// Queue works the replays of questions, and keeps their results until it is told to forget them.
type Queue interface {
	Run(ctx context.Context, ticket string, book planner.Book, tasks [][]byte, done func(i int, result []byte)) error
	Forget(ctx context.Context, ticket string) error
	Workers(ctx context.Context) (int, error)
}

// desk holds the questions that are being answered. A question asks for the same replays each time,
// so after a restart it is simply run again, and the queue hands back what it already has.
type desk struct {
	queue Queue
	open  context.Context
	ended sync.WaitGroup

	mu       sync.Mutex
	underway map[int64]*underway
}

type underway struct {
	stop     context.CancelCauseFunc
	progress atomic.Pointer[ask.Progress]
	ended    chan struct{}
}

const maxUnderway = 16

var (
	errCancelled        = errors.New("cancelled")
	errTooManyQuestions = refuse(http.StatusTooManyRequests, "The server is busy with other questions.", "Ask again when one has ended, or cancel one.")
)

// Yield holds up a question's replay while a page waits for one of its own.
func (s *Server) Yield() { s.runner.Yield() }

// WithinMemory runs a question's replay, and stops it if it would exhaust the server's memory.
func (s *Server) WithinMemory(ctx context.Context, replay func(context.Context) error) error {
	return s.runner.WithinMemory(ctx, replay)
}

// AnswerQuestions takes up those that were running when the server last stopped, and must be called before
// it serves. Closing the desk leaves unanswered questions for the next start.
func (s *Server) AnswerQuestions(ctx context.Context, queue Queue) (closeDesk func(), err error) {
	running, err := s.store.RunningQuestions(ctx)
	if err != nil {
		return nil, err
	}
	open, stop := context.WithCancel(ctx)
	s.desk = &desk{queue: queue, open: open, underway: map[int64]*underway{}}
	for _, q := range running {
		s.takeUp(q)
	}
	return func() { stop(); s.desk.ended.Wait() }, nil
}

// ask checks a question, stores it and starts on it.
func (s *Server) ask(ctx context.Context, q store.Question) (store.Question, error) {
	if s.desk.busy() {
		return q, errTooManyQuestions
	}
	q.CreatedAt = s.store.Now()
	_, err := s.readQuestion(ctx, q)
	if err == nil {
		q, err = s.store.Ask(ctx, q)
	}
	if err == nil {
		s.takeUp(q)
	}
	return q, err
}

func (s *Server) readQuestion(ctx context.Context, q store.Question) (*ask.Asked, error) {
	question := ask.Named(q.Name)
	if question == nil {
		return nil, planner.Problems{{File: "question", Value: q.Name, Message: "is not one that can be asked"}}
	}
	w, err := s.whatIf(ctx, q.PlanID, q.Revision, q.Changes)
	if err != nil {
		return nil, err
	}
	plan, err := s.checked(w)
	if err != nil {
		return nil, err
	}
	return question.AskAmong(s.revisionsOf(ctx, w.plan), plan, q.Options, q.CreatedAt.UTC())
}

// revisionsOf lets a question name the plan's other revisions, by their numbers.
func (s *Server) revisionsOf(ctx context.Context, plan store.Plan) ask.Plans {
	return func(name string) (*planner.Plan, error) {
		number, err := planner.ParseInteger(name, 1, plan.Latest.Number)
		if err != nil {
			return nil, planner.Problems{{File: "revision", Value: name, Message: err.Error()}}
		}
		w, err := s.whatIf(ctx, plan.ID, number, nil)
		if err != nil {
			return nil, err
		}
		return s.checked(w)
	}
}

func (s *Server) takeUp(q store.Question) {
	d := s.desk
	ctx, stop := context.WithCancelCause(d.open)
	u := &underway{stop: stop, ended: make(chan struct{})}
	u.progress.Store(&ask.Progress{})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.underway[q.ID] = u
	d.ended.Go(func() {
		defer stop(nil)
		outcome := s.answer(ctx, q, u)
		stored := s.storeOutcome(q, outcome)
		d.mu.Lock()
		delete(d.underway, q.ID)
		d.mu.Unlock()
		if close(u.ended); stored {
			if err := d.queue.Forget(context.WithoutCancel(ctx), q.Ticket); err != nil {
				s.Log.Warn("could not clear a question's jobs", "question", q.ID, "error", err)
			}
		}
	})
}

// answer works a question to its end. It is still running if the desk closed first.
func (s *Server) answer(ctx context.Context, q store.Question, u *underway) store.Outcome {
	outcome := store.Outcome{State: store.Done, Engine: sim.Version}
	asked, err := s.readQuestion(ctx, q)
	if err == nil {
		run := func(ctx context.Context, book planner.Book, tasks [][]byte, done func(int, []byte)) error {
			return s.desk.queue.Run(ctx, q.Ticket, book, tasks, done)
		}
		answer, failure := asked.Answer(ctx, run, func(p ask.Progress) { u.progress.Store(&p) })
		if err = failure; err == nil {
			outcome.Sentence = answer.Gist().Sentence
			outcome.Answer, err = json.Marshal(answer)
		}
	}
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errCancelled):
		outcome.State, outcome.Answer = store.Cancelled, u.progress.Load().Partial
	case ctx.Err() != nil:
		outcome.State = store.Running
	case runner.IsTooLarge(err):
		outcome.State, outcome.Sentence = store.Failed, report.Capital(err.Error())+"."
	default:
		r := explain(err)
		if outcome.State, outcome.Sentence = store.Failed, r.Error(); r.status >= http.StatusInternalServerError {
			s.Log.Error("a question failed", "question", q.ID, "error", err)
		}
	}
	return outcome
}

// storeOutcome keeps trying, so that an answer that took hours outlasts a disk that is full for a while.
func (s *Server) storeOutcome(q store.Question, outcome store.Outcome) (stored bool) {
	for outcome.State != store.Running {
		err := s.store.EndQuestion(context.WithoutCancel(s.desk.open), q.ID, outcome)
		if err == nil || errors.Is(err, store.ErrNotFound) {
			return true
		}
		s.Log.Error("could not store an answer", "question", q.ID, "error", err)
		select {
		case <-s.desk.open.Done():
			return false
		case <-time.After(10 * time.Second):
		}
	}
	return false
}

func (d *desk) busy() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.underway) >= maxUnderway
}

// await gives a question a while to end, after cancelling it if there is a cause. It returns how far it has come.
func (d *desk) await(ctx context.Context, id int64, cause error, patience time.Duration) ask.Progress {
	d.mu.Lock()
	u := d.underway[id]
	d.mu.Unlock()
	if u == nil {
		return ask.Progress{}
	}
	if cause != nil {
		u.stop(cause)
	}
	select {
	case <-u.ended:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return *u.progress.Load()
}
