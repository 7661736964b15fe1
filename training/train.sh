#!/bin/sh
# Rebuilds the weights in assets/. Needs Python 3.11 or later, and `npm ci` first. Usage: train.sh CHATS.jsonl
set -eu
here="$(dirname "$0")"
work="$here/.work"

[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"
"$here/../node_modules/.bin/esbuild" "$here/bridge.ts" --bundle --platform=node --log-level=warning --outfile="$work/bridge.cjs"

# One thread keeps the order of sums, and so the result, the same from run to run.
OMP_NUM_THREADS=1 exec "$work/venv/bin/python" -u "$here/train.py" "$@"
