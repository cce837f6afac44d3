#!/usr/bin/env bash
# Prints the path of Chromium: $CHROMIUM, else one on PATH, else the apt package, which it installs.
set -euo pipefail

if [[ -n ${CHROMIUM:-} ]]; then
    command -v "$CHROMIUM" && exit
    echo "CHROMIUM is \"$CHROMIUM\", which is not an executable. Set it to the path of Chromium or Chrome." >&2
    exit 1
fi
for name in chromium chromium-browser google-chrome google-chrome-stable; do
    command -v $name && exit
done

run_as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo --non-interactive "$@"; fi
}

if command -v apt-get > /dev/null && run_as_root apt-get update -qq >&2; then
    run_as_root apt-get install -qq --no-install-recommends chromium >&2 && command -v chromium && exit
fi
echo "The browser tests need Chromium or Chrome. Put it on PATH, or set CHROMIUM to its path." >&2
exit 1
