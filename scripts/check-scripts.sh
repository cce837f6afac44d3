#!/usr/bin/env bash
# Lints the shell scripts, and type-checks the Python files outside tests/.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.sh' .ci/run | xargs -0 .tools/venv/bin/shellcheck
git ls-files -z '*.py' ':!tests' |
    xargs -0 -r .tools/venv/bin/mypy --strict --ignore-missing-imports
