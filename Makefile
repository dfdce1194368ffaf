.PHONY: build demo docs test bench release

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= $(shell go env GOOS)/$(shell go env GOARCH)
PYTHON ?= python3
STAMP = -X github.com/potts/potts/internal/version.stamp=$(VERSION)

# The host and the bundled plugins, into bin/. Without cgo they start a tenth sooner.
build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/potts ./cmd/potts-plugin-*

# Trains and scores the default pipeline on synthetic scenes.
demo: build
	bin/potts run

# The stage reference, from the stages' own descriptions.
docs: build
	POTTS_PLUGIN_PATH= bin/potts plugin list --markdown > docs/stages.md

test:
	go test ./...

# Measures every figure in docs/benchmarks.md; ONLY=solvers,drf picks some.
bench: build
	CGO_ENABLED=0 go build -o bin/ ./cmd/potts-temporal
	go run ./internal/bench -only '$(ONLY)'

# An archive and a Python wheel in dist/ for each of PLATFORMS, such as "linux/amd64 darwin/arm64 windows/amd64".
release:
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=potts-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/ ./cmd/...; \
		cp -R LICENSE README.md CHANGELOG.md docs dist/$$name/; \
		tar -czf dist/$$name.tar.gz -C dist $$name; rm -r dist/$$name; echo dist/$$name.tar.gz; \
	done
	@set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} POTTS_VERSION=$(VERSION) $(PYTHON) -m pip wheel --quiet --no-deps --wheel-dir dist ./python; \
	done; ls dist/*.whl
