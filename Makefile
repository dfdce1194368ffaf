.PHONY: build demo docs test

build: ## the host and the bundled plugins, into bin/
	go build -o bin/ ./cmd/potts ./cmd/potts-plugin-*

demo: build ## train and score on synthetic scenes
	bin/potts run

docs: build ## regenerate the stage reference
	POTTS_PLUGIN_PATH= bin/potts plugin list --markdown > docs/stages.md

test:
	go test ./...
