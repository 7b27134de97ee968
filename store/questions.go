package store

import (
	"context"
	"crypto/rand"
	"net/url"
)

// QuestionState is how far a question has come.
type QuestionState string

// Only a running question changes its state.
const (
	Running   QuestionState = "running"
	Done      QuestionState = "done"
	Failed    QuestionState = "failed"
	Cancelled QuestionState = "cancelled"
)

// Question is one that was asked about a what-if. Its Name says which.
type Question struct {
	WhatIf
	Options url.Values
	Ticket  string
	Outcome
}

// Outcome is how a question ended.
type Outcome struct {
	State    QuestionState
	Sentence string
	Engine   int
	Answer   []byte // lists leave it out
}

const questionColumns = whatIfColumns + `, options, ticket, state, sentence, engine`

func (q *Question) columns() []any {
	return append(q.WhatIf.columns(), asJSON(&q.Options), &q.Ticket, &q.State, &q.Sentence, &q.Engine)
}

// Ask stores a question as running, and returns it with its id, ticket and time.
func (s *Store) Ask(ctx context.Context, q Question) (Question, error) {
	err := s.insert(ctx, "storing the question", q.columns(), `
		INSERT INTO questions (plan_id, number, changes, name, options, author, created_at, ticket, state)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING `+questionColumns,
		q.PlanID, q.Revision, asJSON(&q.Changes), q.Name, asJSON(&q.Options), q.Author, s.Now().Unix(), rand.Text(), Running)
	return q, err
}

// Question returns one of a plan's questions, with its answer.
func (s *Store) Question(ctx context.Context, planID, id int64) (Question, error) {
	return queryOne(ctx, s, "reading the question", func(q *Question) []any { return append(q.columns(), &q.Answer) },
		`SELECT `+questionColumns+`, answer FROM questions WHERE plan_id = ? AND id = ?`, planID, id)
}

// Questions lists at most limit of a plan's questions, newest first.
func (s *Store) Questions(ctx context.Context, planID int64, limit int) ([]Question, error) {
	return query(ctx, s, "listing questions", (*Question).columns, `SELECT `+questionColumns+` FROM questions WHERE plan_id = ? ORDER BY id DESC LIMIT ?`, planID, limit)
}

// RunningQuestions lists those of every plan that have not ended.
func (s *Store) RunningQuestions(ctx context.Context) ([]Question, error) {
	return query(ctx, s, "listing running questions", (*Question).columns, `SELECT `+questionColumns+` FROM questions WHERE state = ? ORDER BY id`, Running)
}

// EndQuestion records how a running question ended.
func (s *Store) EndQuestion(ctx context.Context, id int64, o Outcome) error {
	return s.change(ctx, "storing the answer", `UPDATE questions SET state = ?, sentence = ?, engine = ?, answer = ? WHERE id = ? AND state = ?`,
		o.State, o.Sentence, o.Engine, o.Answer, id, Running)
}
