# Spreads a large collection of scripts over four machines, and merges the verdict.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: embedbench/embedbench@main
        with:
          args: --suite all --script scripts --shard ${{ matrix.shard }}/4
          artifact: shard-${{ matrix.shard }}
  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          repository: embedbench/embedbench
          path: embedbench
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          cache: false
      - run: go install -C embedbench ./cmd/embedbench
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - run: embedbench report shard-*.jsonl
