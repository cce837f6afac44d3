#!/usr/bin/env bash
# Runs a command with wasm-bindgen and a Rust toolchain for WebAssembly on PATH.
# Installs missing tools into .tools.
set -euo pipefail
cd "$(dirname "$0")/.."

target=wasm32-unknown-unknown
# Cargo and conda record absolute paths, so resolve .tools, which may be a symlink to a shared cache.
mkdir -p .tools
tools_directory=$(cd .tools && pwd -P)

has_wasm_target() {
    command -v rustc > /dev/null && [[ -d $(rustc --print target-libdir --target $target) ]]
}

if ! has_wasm_target; then
    if [[ -x .tools/conda/bin/rustc ]]; then
        :
    elif command -v micromamba > /dev/null; then
        micromamba create --yes --quiet --prefix "$tools_directory/conda" --file environment.yml >&2
    elif command -v rustup > /dev/null; then
        rustup target add $target >&2
    else
        echo "The web app needs Rust's $target target. Install rustup or micromamba, and retry." >&2
        exit 1
    fi
    PATH=$tools_directory/conda/bin:$PATH
fi

# The wasm-bindgen CLI must have exactly the version of the wasm-bindgen crate in Cargo.lock.
version=$(grep -A 1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
PATH=$tools_directory/cargo/bin:$PATH
if [[ $(wasm-bindgen --version 2> /dev/null) != "wasm-bindgen $version" ]]; then
    # A release build would take minutes and save only seconds. The default features add TLS for the
    # unused test runner, which compiles rustls and the C library AWS-LC.
    CARGO_PROFILE_DEV_DEBUG=false cargo install wasm-bindgen-cli --version "$version" --locked \
        --debug --no-default-features --force --bin wasm-bindgen --root .tools/cargo >&2
fi

exec "$@"
