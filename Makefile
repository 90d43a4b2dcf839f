# Each target sets up the tools that it needs; scripts/setup says how.

CARGO_TARGET_DIR ?= target
STINT := $(CARGO_TARGET_DIR)/release/stint
DEBUG := $(CARGO_TARGET_DIR)/debug
MODULE := $(CARGO_TARGET_DIR)/stint-policy.wasm
WASM := wasm32-unknown-unknown
SCRIPTS := .ci/run $(wildcard scripts/* host/tests/pods/*) tests/testbed/tests/testbed/stand-in.sh
# The crates that need neither the compiled module nor a Kubernetes client.
QUICK := $(addprefix -p stint-,abi actions corpus index json k8s ledger policy report spec types workload)

PORT ?= 8443
ADMIN_PORT ?= 8081
PLAYGROUND_PORT ?= 8080
SEEDS ?= 1000000

.PHONY: help debug run demo playground quick scene test test-browser test-rules test-release test-pods lint crds build policy dist bench simulate
# Targets share .tools/ and cargo's lock, and cargo is parallel by itself.
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# No release build. With --workspace and an example, each crate gets the features of `make test`, which then reuses it.
debug:
	scripts/setup rust -- cargo build --workspace --locked --bin stint --example demo

run: debug ## Serve an example tenant from memory, to try with curl (PORT, ADMIN_PORT)
	@scripts/run "$(DEBUG)/stint" "$(PORT)" "$(ADMIN_PORT)"

demo: debug ## Run a real control plane with stint, to try with kubectl
	scripts/setup kube -- "$(DEBUG)/examples/demo" "$(DEBUG)/stint"

playground: ## Serve the policy in a web page, to try with your own manifests (PLAYGROUND_PORT)
	scripts/setup wasm npm -- scripts/browser serve "$(PLAYGROUND_PORT)"

quick: ## Run the corpus natively, and the unit tests that need no module and no Kubernetes client
	scripts/setup rust -- cargo test --profile quick --locked $(QUICK) --lib --test native -- --quiet

scene: ## Run one scene of the chart's tests, after those that it builds on (SCENE)
	STINT_SCENE="$(SCENE)" scripts/setup rust kube helm -- \
		cargo test --workspace --locked --test cluster -- --ignored chart::one_scene

test: ## Run every test that needs only this checkout
	scripts/setup rust kube helm wasm browser npm
	$(MAKE) --no-print-directory test-rules
	scripts/setup rust -- cargo test --workspace --locked
	$(MAKE) --no-print-directory test-browser

test-browser: ## Run only the tests in Chromium and Firefox (CHROMIUM, FIREFOX)
	scripts/setup wasm browser npm -- scripts/browser test

test-rules: ## Run only the tests of the alerts, the recording rules and the dashboard
	scripts/setup rules -- scripts/test-rules

test-release: ## Run the last release beside this one, and compare what they offer
	release=$$(scripts/setup rust -- scripts/last-release) && STINT_LAST_RELEASE=$$release \
		scripts/setup rust kube -- cargo test --workspace --locked --tests -- --ignored last_release::

test-pods: ## Run the chart in real pods on a one-node cluster; needs root
	scripts/setup pods
	@# The same build as `make test`, so that nothing is built twice.
	scripts/setup rust -- cargo test --workspace --locked --no-run
	release=$$(scripts/setup rust -- scripts/last-release) && \
		scripts/setup pods -- host/tests/pods/run "$(CARGO_TARGET_DIR)/debug/stint" "$$release"

lint: ## Check formatting, and run clippy, shellcheck, actionlint, Biome and tsc
	scripts/setup lint -- cargo fmt --all --check
	scripts/setup lint -- shellcheck $(SCRIPTS)
	scripts/setup lint -- actionlint
	scripts/setup npm -- npm --prefix playground run lint
	@# `make quick` must stay clear of what is slow to build.
	crates=$$(scripts/setup rust -- cargo tree --locked --prefix none $(QUICK)) && \
		! echo "$$crates" | grep -E '^(stint-wasm|wasmtime|kube) '
	scripts/setup lint -- cargo clippy --workspace --all-targets --locked -- -D warnings
	scripts/setup lint -- cargo clippy -p stint-policy --target $(WASM) --locked -- -D warnings
	scripts/setup lint -- cargo clippy -p stint-browser --target $(WASM) --all-targets --locked -- -D warnings

crds: ## Write charts/stint/crds from the types in crates/spec
	scripts/setup rust -- cargo run --locked -p stint-crds --example write-crds

build: ## Build target/release/stint
	scripts/setup rust -- cargo build --release --locked

policy: ## Build target/stint-policy.wasm
	scripts/setup rust -- env -u RUSTFLAGS -u CARGO_ENCODED_RUSTFLAGS \
		cargo rustc -p stint-policy --crate-type cdylib --target $(WASM) --profile wasm --locked --config policy/module.toml
	cp "$(CARGO_TARGET_DIR)/$(WASM)/wasm/stint_policy.wasm" "$(MODULE)"

dist: build policy ## Pack the binary, the module and the chart into target/dist
	scripts/dist "$(STINT)" "$(MODULE)" "$(CARGO_TARGET_DIR)/dist"

bench: ## Run the benchmarks and rewrite docs/performance.md (ONLY), or compare with a binary (AGAINST)
	scripts/setup rust -- cargo build --release --locked -p stint -p stint-bench --bins --examples
	scripts/setup rust kube -- "$(dir $(STINT))examples/bench" --stint "$(STINT)" \
		$(addprefix --only=,$(ONLY)) $(addprefix --against=,$(AGAINST))

simulate: ## Run the long simulation of the ledger (SEEDS)
	scripts/setup rust -- cargo run --release --locked -p stint-simulation --example simulate -- --seeds $(SEEDS)
