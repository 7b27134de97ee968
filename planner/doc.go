// Package planner says what a plan is.
//
// A plan has two forms. A [Book] is the tables as a planner typed them: text that can be stored,
// edited, exported and changed by a what-if. A [Plan] is a book that passed every check, in typed
// values. The package also holds the rules of quota, selling, eviction order and conflicts.
//
// Nothing here reads a file, a clock or a database.
package planner
