// Package fuzz gives odd input to everything that reads what a user wrote, and follows what is
// accepted through a replay, its report and an export. It holds only tests.
package fuzz
