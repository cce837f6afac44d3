#!/usr/bin/env bash
# Installs a requirements file into .tools/venv, unless a file with the same checksum was installed.
set -euo pipefail
cd "$(dirname "$0")/.."

requirements_file=$1
# A virtual environment records its absolute path, so resolve .tools, which may be a symlink to a
# shared cache.
mkdir -p .tools
venv=$(cd .tools && pwd -P)/venv
stamp_file=$venv/installed-$(cksum < "$requirements_file" | cut -d ' ' -f 1)
[[ -e $stamp_file ]] && exit
[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$requirements_file"
touch "$stamp_file"
