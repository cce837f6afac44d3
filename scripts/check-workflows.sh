#!/usr/bin/env bash
# Lints the GitHub workflows with actionlint, which micromamba installs into .tools if it is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/.tools/actionlint/bin:$PWD/.tools/venv/bin
if ! command -v actionlint > /dev/null; then
    if ! command -v micromamba > /dev/null; then
        echo "Skipped: checking the workflows needs actionlint or micromamba." >&2
        exit 0
    fi
    micromamba create --yes --quiet --prefix "$PWD/.tools/actionlint" --channel conda-forge actionlint >&2
fi
actionlint .github/workflows/*.yml
