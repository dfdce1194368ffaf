.PHONY: build demo test

build: ## the host and the bundled plugins, into bin/
	go build -o bin/ ./cmd/potts ./cmd/potts-plugin-*

demo: build ## train and score on synthetic scenes
	bin/potts run

test:
	go test ./...
