#!/usr/bin/env bash
# Installs commlab outside the checkout, from `cargo package`'s output and from a git URL, and runs
# `commlab compare` without arguments from each installation.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT

install_and_run_compare() {
    local install_root=$temp_directory/$1
    shift
    # Reuses the dependencies that the tests compiled, and compiles commlab without optimisation.
    cargo install --quiet --locked --debug --root "$install_root" --target-dir "$checkout/target" \
        --config profile.dev.package.commlab.opt-level=0 --config build.incremental=false "$@"
    [[ $(ls "$install_root/bin") == commlab ]]
    "$install_root/bin/commlab" compare > "$install_root/output"
    grep -qi louvain "$install_root/output"
}

cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$temp_directory"
cd "$temp_directory"
tar -xzf package/commlab-*.crate
install_and_run_compare from-package --path commlab-*/
install_and_run_compare from-git --git "file://$checkout" commlab
echo "install: 2 passed, 0 failed"
