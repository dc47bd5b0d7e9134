#!/usr/bin/env bash
# Takes a candidate engine through build, qualify and report, and exits with the verdict's code.
#
#   scripts/release-gate.sh ENGINE OUT_DIR [flags for qualify]
#
# REFERENCE names another reference engine, and EMBEDBENCH a ready runner.
set -uo pipefail

if [ $# -lt 2 ]; then
  echo "usage: $0 ENGINE OUT_DIR [flags for qualify]" >&2
  exit 2
fi
engine=$1 out=$2
shift 2

runner=${EMBEDBENCH:-}
if [ -z "$runner" ]; then
  scratch=$(mktemp -d) || exit 2
  trap 'rm -rf "$scratch"' EXIT
  runner=$scratch/embedbench
  GOWORK=off go build -C "$(dirname "$0")/.." -o "$runner" ./cmd/embedbench || exit 2
fi

overwrite=false
for flag in "$@"; do
  [ "$flag" != --overwrite ] || overwrite=true
done

"$runner" build --candidate "$engine" ${REFERENCE:+--reference "$REFERENCE"} --overwrite=$overwrite --out "$out" >&2 || exit 2
"$runner" qualify --manifest "$out/manifest.json" --leaks --output "$out/evidence.jsonl" "$@"
verdict=$?
[ "$verdict" -ne 2 ] || exit 2

# What counts is the verdict of the file that others will check. The job summary has it already.
GITHUB_STEP_SUMMARY='' "$runner" report --format html "$out/evidence.jsonl" >"$out/report.html"
[ $? -eq "$verdict" ] || exit 2
exit "$verdict"
