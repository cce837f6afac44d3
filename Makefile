# Each target installs its missing tools into .tools and node_modules. See docs/building.md.

PORT ?= 8080
VENV_BIN := .tools/venv/bin
WASM_CARGO := scripts/wasm-tools.sh cargo
WASM_FLAGS := --profile web --target wasm32-unknown-unknown --no-default-features --features page
# Adds the web app to a native build, with type-erased Leptos views as in .cargo/config.toml. These
# builds only lint and run the short unit tests, so optimisation would cost more time than it saves.
NATIVE_PAGE_FLAGS := --features page --config 'build.rustflags=["--cfg=erase_components"]' \
	--config profile.dev.opt-level=0

# Cargo would otherwise warn that it cannot connect to make's jobserver, which recipes do not inherit.
unexport MAKEFLAGS MFLAGS

.PHONY: serve build test lint lint-native lint-web test-native test-browser test-install
.PHONY: bench-page screenshots python node wasm-tools

serve: build
	@echo "commlab is at http://127.0.0.1:$(PORT)/"
	@python3 -m http.server $(PORT) --bind 127.0.0.1 --directory dist

build: node wasm-tools
	scripts/build-site.sh

# Downloading and linking leave a core idle, so the native and WebAssembly builds run in parallel.
test:
	$(MAKE) -j 2 lint test-native build
	$(MAKE) --assume-old=build test-browser
	$(MAKE) test-install

lint: lint-native lint-web

# Unused code is reported only with both front ends enabled, so the first Clippy run adds `page`.
lint-native: python
	cargo fmt --check
	cargo clippy --locked --all-targets $(NATIVE_PAGE_FLAGS) -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps
	$(VENV_BIN)/python scripts/check_imports.py
	$(VENV_BIN)/ruff check
	$(VENV_BIN)/ruff format --check
	scripts/check-scripts.sh
	scripts/check-workflows.sh

lint-web: node wasm-tools
	$(WASM_CARGO) clippy --locked $(WASM_FLAGS) --lib --bins --tests -- -D warnings
	npx eslint
	npx tsc

test-native: python
	cargo test --locked --test '*' -- $(if $(COMMLAB_DATA),--include-ignored)
	cargo test --locked --doc
	cargo test --locked --lib $(NATIVE_PAGE_FLAGS)

# The browser tests run target/debug/commlab. `cargo build` would recompile the library, because the
# native tests build it with the feature `internals`.
test-browser: build
	cargo test --locked --no-run --test native
	npx playwright test

test-install:
	tests/install.sh

bench-page: build
	node benches/page.js

screenshots: build
	node scripts/screenshots.js

wasm-tools:
	scripts/wasm-tools.sh true

python:
	scripts/install-python.sh tests/requirements.txt

# For example: make bench BENCH="louvain spectral --full". See docs/benchmarks.md.
.PHONY: bench bench-chromium
bench:
	scripts/install-python.sh benches/requirements.txt
	cargo build --locked --release --bin commlab --example walks --example observer_cost
	$(VENV_BIN)/python -m benches $(BENCH)

# Prerequisites of the subject `chromium`, which runs this target so that other subjects need no Node.js.
bench-chromium: build
	cd benches/graphology && npm ci --no-audit --no-fund && npm run bundle

node: node_modules/.package-lock.json

node_modules/.package-lock.json: package-lock.json
	@command -v npm > /dev/null || { echo "The web app needs Node.js 20.19 or later, with npm." >&2; exit 1; }
	npm ci --no-audit --no-fund
