#!/usr/bin/env bash
# Builds release archives and their checksums.
#
#   scripts/package.sh [OUT_DIR]
#
# The version is VERSION, or else what `git describe` says.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:-$root/dist}"
out=$(cd "${1:-$root/dist}" && pwd)
version=${VERSION:-$(git -C "$root" describe --tags --always --dirty)}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -R "$root/LICENSE" "$root/README.md" "$root/docs" "$stage"

archives=()
for os in linux darwin; do
  for arch in amd64 arm64; do
    GOWORK=off CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -C "$root" -trimpath -buildvcs=false \
      -ldflags "-s -w -X main.version=$version" -o "$stage/embedbench" ./cmd/embedbench
    archive=embedbench_${version}_${os}_$arch.tar.gz
    tar -C "$stage" -czf "$out/$archive" embedbench LICENSE README.md docs
    archives+=("$archive")
  done
done

cd "$out"
if command -v sha256sum >/dev/null; then digest=(sha256sum); else digest=(shasum -a 256); fi
"${digest[@]}" "${archives[@]}" | tee SHA256SUMS
