.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory

FILES ?= samples
export FILES

# What install and dist put together. There is also gpu.
WITH := program parser ocr tesseract
DIST := dist
COMPRESS := gzip

BINARY := bin/docmesh
STACK := bin/localstack
MODULES := proto libs services tests
PACKAGES := $(MODULES:%=./%/...)
# The packages whose goroutines share state. The race detector slows parsers and OCR tenfold.
RACE_PACKAGES := /libs/(stage|store|blob|cache|reader|telemetry)|/services/
PROTO_BASELINE := .ci/proto-baseline.binpb
# Starts a recipe line that needs the pinned linters and generators.
WITH_TOOLS := tools=$$($(STACK) tools) && PATH="$$tools:$$PATH" &&

.PHONY: help run up down env servers build install dist secrets runtime setup test test-servers test-models test-tools \
	lint lint-go lint-proto lint-python lint-tool generate proto-baseline bench chaos $(STACK)

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' Makefile

run: setup ## Start everything and process the samples, or FILES=path
	@$(STACK) run "$$FILES"

up: setup ## Start the servers and the services
	@$(STACK) up

down: $(STACK) ## Stop what this checkout started, and keep the data
	@$(STACK) down

env: $(STACK) ## Print the addresses and credentials: eval "$(make -s env)"
	@$(STACK) env

servers: $(STACK) ## Start only Kafka, PostgreSQL, Redis and S3
	@$(STACK) servers

build: ## Build bin/docmesh
	go build -o $(BINARY) ./services/cmd/docmesh

install: export PREFIX ?= /usr/local
install: build $(STACK) ## Install docmesh and its libraries under PREFIX=folder
	@$(STACK) bundle $(BINARY) "$(DESTDIR)$${PREFIX:?name a folder, as in PREFIX=/opt/docmesh}" $(WITH)

dist: build $(STACK) ## Put the same into an archive in dist/
	@name=docmesh-$$($(BINARY) --version | cut -d' ' -f3)-linux-$$(go env GOARCH) && \
		tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && $(STACK) bundle $(BINARY) "$$tree/$$name" $(WITH) && \
		tar -C "$$tree" --owner=0 --group=0 --sort=name -I '$(COMPRESS)' -cf "$$tree/$$name.tar.gz" "$$name" && \
		mkdir -p "$(DIST)" && mv "$$tree/$$name.tar.gz" "$(DIST)" && \
		(cd "$(DIST)" && sha256sum "$$name.tar.gz" >"$$name.tar.gz.sha256") && echo "$(DIST)/$$name.tar.gz"

secrets: ## Write new passwords for docker compose to .env
	@deploy/secrets.sh

runtime: $(STACK) ## Install PDFium, the inference libraries, Tesseract and a font
	@$(STACK) runtime >/dev/null

# Downloads wait on the network and the compiler on the processor, so they run side by side.
setup: $(STACK)
	@$(STACK) install & servers=$$!; $(STACK) runtime >/dev/null & runtime=$$!; \
		$(MAKE) build; built=$$?; wait $$servers && wait $$runtime && exit $$built

test: setup test-models test-tools ## Run all tests, against throw-away servers
	@$(STACK) with-servers $(MAKE) go-test

.PHONY: go-test
go-test:
	@all=$$(go list $(PACKAGES)) && status=0 && { \
		go test -count=1 $(if $(DOCMESH_CORPUS),-tags corpus) $$(echo "$$all" | grep -Ev '$(RACE_PACKAGES)') || status=1; \
		go test -count=1 -race $$(echo "$$all" | grep -E '$(RACE_PACKAGES)') || status=1; \
		exit $$status; }

test-servers: $(STACK) ## Start servers for tests run by hand: eval "$(make -s test-servers)"
	@$(STACK) test-servers

test-models: build $(STACK) ## Install the OCR models that tests and benchmarks use
	@$(STACK) test-models

test-tools: $(STACK) ## Install the programs that tests drive, such as Chromium, Helm and Jaeger
	@$(STACK) test-tools >/dev/null

lint: lint-proto lint-go lint-python ## Check the Go code, the contracts, the generated code and the scripts
	@$(WITH_TOOLS) shellcheck .ci/run deploy/secrets.sh libs/parsers/charset/chardetng/*.sh tests/clients/curl.sh

# govet is among the linters, with every check of go vet.
lint-go: $(STACK)
	@$(WITH_TOOLS) golangci-lint run $(PACKAGES)

lint-proto: $(STACK)
	@$(WITH_TOOLS) cd proto && buf lint && buf format --diff --exit-code && buf breaking --against ../$(PROTO_BASELINE)
	@$(WITH_TOOLS) fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && cp -R proto "$$fresh" && \
		(cd "$$fresh/proto" && find . -name '*.pb*.go' -delete && buf generate) && \
		{ diff -ru proto "$$fresh/proto" || { echo 'The generated code is out of date: run make generate.'; exit 1; }; }

# The stubs are generated for mypy to read, and are not checked themselves.
lint-python: $(STACK)
	@python=$$($(STACK) python) && PATH="$$python:$$PATH" && stubs=$$(mktemp -d) && trap 'rm -r "$$stubs"' EXIT && \
		python -m grpc_tools.protoc -Iproto --mypy_out=quiet:"$$stubs" --mypy_grpc_out=quiet:"$$stubs" proto/docmesh/v1/*.proto && \
		cd tests/clients/python && ruff check --no-cache && ruff format --no-cache --diff && \
		MYPYPATH="$$stubs" mypy --cache-dir="$$stubs/cache" . && \
		cd ../../bench/drivers && ruff check --no-cache && ruff format --no-cache --diff && mypy --cache-dir="$$stubs/drivers" .

lint-tool: $(STACK) ## Print the path of the pinned golangci-lint
	@$(WITH_TOOLS) command -v golangci-lint

generate: $(STACK) ## Generate the Go code of the contracts
	@$(WITH_TOOLS) cd proto && buf generate

proto-baseline: $(STACK) ## Make today's contracts the ones that later changes must not break
	@$(WITH_TOOLS) cd proto && buf build --exclude-source-info -o ../$(PROTO_BASELINE)

bench: setup test-models ## Measure docmesh beside its peers; CORPUS=folder, PARTS=ocr,text,..., ROUNDS=n
	@go run ./tests/bench $(if $(CORPUS),-corpus "$(CORPUS)") $(if $(PARTS),-parts "$(PARTS)") $(if $(ROUNDS),-rounds "$(ROUNDS)") $(if $(SHRINK),-shrink "$(SHRINK)")

chaos: setup test-models ## Kill services and servers under load; SEEDS= chooses the runs
	go run ./tests/chaos $(if $(SEEDS),-seeds "$(SEEDS)")

$(STACK):
	@go build -buildvcs=false -o $@ ./services/cmd/localstack
