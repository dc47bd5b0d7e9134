# Qualifies each tag of a GopherLua fork against the frozen reference.
name: release gate
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  qualify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          path: engine
      - uses: actions/checkout@v7
        with:
          repository: embedbench/embedbench
          path: embedbench
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          cache: false
      - run: embedbench/scripts/release-gate.sh engine qualification
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: qualification
          path: qualification
