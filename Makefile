.PHONY: build test fuzz race generate bench release try-install

build:
	CGO_ENABLED=0 go build -o bin/planner ./cmd/planner

# The browser tests build the binary themselves, which go test's cache cannot see, hence -count=1.
test:
	@bash .ci/install-chromium
	@bash .ci/install-postgres
	@bash .ci/install-strace
	go test -count=1 -timeout 30m $(TESTFLAGS) ./...

# Each fuzz test in turn, and then every odd value in every place. A finding is saved under testdata/fuzz.
# It is not minimized, as on inputs of this size that would take nearly all the time.
FUZZTIME ?= 30s
fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		echo "== $$name"; \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0x || exit 1; \
	done
	go test ./e2e/fuzz -run Odd -every 1 -timeout 1h

# The race detector needs cgo, and so a C compiler.
race:
	@bash .ci/install-postgres
	CGO_ENABLED=1 go test -race -timeout 1h ./web/... ./store/... ./sim/runner/... ./sim/ask/... ./planner/...
	CGO_ENABLED=1 go test -race -timeout 1h ./sim -run 'NumberOfCores|Fill'

# After changing a .templ file, or a column.
generate:
	go tool templ generate
	go test ./planner -run TestTheColumnReference -update

# For example: make bench BENCHFLAGS='-only levers'
bench: build
	@bash .ci/install-chromium
	@bash .ci/install-simgrid
	@go run ./e2e/bench $(BENCHFLAGS)

# Archives for Linux, macOS and Windows, in dist/.
release:
	@bash .ci/release

try-install:
	@bash .ci/try-install
