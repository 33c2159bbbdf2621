VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
PACKAGES  ?= ./...

WITH_SERVERS = bin/shelfrank dev --for-tests --

.PHONY: help build demo test opensearch chaos bench lint dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/shelfrank
	go build -ldflags '-X main.version=$(VERSION)' -o bin/shelfrank ./cmd/shelfrank

demo: build ## Run a made-up shop until Ctrl-C, with its data in .shelfrank (ARGS=--free-ports)
	@exec bin/shelfrank dev --demo $(ARGS)

test: build ## Run the tests on throwaway servers (PACKAGES=./api ARGS='-race -run Paging')
	$(WITH_SERVERS) go test $(ARGS) $(PACKAGES)

opensearch: build ## Test feeds against OpenSearch, which it installs from conda-forge the first time
	$(WITH_SERVERS) go test -tags opensearch -vet=off -count=1 -run OpenSearch $(ARGS) ./internal/feeds

chaos: build ## Kill and freeze servers and roles under load, then check every count (SEED=2 FAULTS=300 ARGS=-short)
	SHELFRANK_TEST_BINARY="$(CURDIR)/bin/shelfrank" go test -tags chaos -vet=off -count=1 -timeout 60m -v ./internal/chaos \
		$(if $(SEED),-seed $(SEED)) $(if $(FAULTS),-faults $(FAULTS)) $(ARGS)

bench: build ## Run the benchmarks; keep the machine otherwise idle (ARGS=--help)
	go run ./bench $(ARGS)

lint: ## Run go vet, golangci-lint and workflowcheck
	@.ci/lint

dist: ## Build release archives in dist (PLATFORMS=linux/amd64 VERSION=v1.0.0)
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		name=shelfrank_$(VERSION)_$${platform%/*}_$${platform#*/}; \
		echo "dist/$$name.tar.gz"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$$name/shelfrank ./cmd/shelfrank; \
		cp -R LICENSE $(wildcard README.md CHANGELOG.md docs) dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > checksums.txt
