.PHONY: build test generate bench release try-install

build:
	CGO_ENABLED=0 go build -o bin/planner ./cmd/planner

# The browser tests build the binary themselves, which go test's cache cannot see, hence -count=1.
test:
	@bash .ci/install-chromium
	@bash .ci/install-postgres
	@bash .ci/install-strace
	go test -count=1 $(TESTFLAGS) ./...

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
