name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    container: golang:1.27
    steps:
      - uses: actions/checkout@v7
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: yuin/gopher-lua
          ref: v1.1.2
          path: gopher-lua
          fetch-depth: 0
      - uses: ./
        with:
          engine: gopher-lua
          base: v1.1.1
          args: --metrics bytes,allocs,retained,leaked_objects,leaked_bytes
