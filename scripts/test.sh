#!/usr/bin/env bash
# Runs the runner's tests, and the worker's against both engines.
# With `-tags release` it adds the slow tests of what is shipped beside the command: the archives, the action and the manual.
set -euo pipefail
cd "$(dirname "$0")/.."
export GOWORK=off

# The end-to-end tests build the runner themselves, which Go's test cache cannot see.
# Some of them only wait for a timeout, so more run at once than there are cores.
go test -count=1 -timeout 60m -parallel "$(($(getconf _NPROCESSORS_ONLN) + 2))" "$@" ./...
cd embedworkload
go test ./...
go test -tags gopherlua_reference -modfile=../stock.mod ./...
