#!/usr/bin/env bash
# Measures embedbench beside `go test -bench` with benchstat: idle, under load, and at a changing speed.
# It needs Linux, an otherwise idle machine and several hours; see -help for less.
set -euo pipefail
cd "$(dirname "$0")/.."
GOWORK=off exec go run ./scripts/bench "$@"
