// Package seeded is for the TestMain of a package whose tests draw random cases.
package seeded

import (
	"errors"
	"flag"
	"os"
	"testing"
)

// Main runs the tests on the same cases every time, unless -rapid.seed asks for others.
func Main(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
