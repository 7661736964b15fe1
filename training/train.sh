#!/bin/sh
# Rebuilds assets/classifier.bin from training/corpus. Needs Python 3.11 or later, and `npm ci` first.
set -eu
cd "$(dirname "$0")"

[ -d .work/venv ] || python3 -m venv .work/venv
.work/venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements.txt
../node_modules/.bin/esbuild bridge.ts --bundle --platform=node --log-level=warning --outfile=.work/bridge.cjs

# One thread keeps the order of sums, and so the result, the same from run to run.
OMP_NUM_THREADS=1 exec .work/venv/bin/python -u train.py
