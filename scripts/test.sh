#!/usr/bin/env bash
# Runs all tests: the runner's, and the worker's against both engines.
set -euo pipefail
cd "$(dirname "$0")/.."
export GOWORK=off

# The end-to-end tests build the runner themselves, which Go's test cache cannot see.
go test -count=1 -timeout 60m ./...
cd embedworkload
go test ./...
go test -tags gopherlua_reference -modfile=../stock.mod ./...
