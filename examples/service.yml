# Gates each pull request of a service that embeds GopherLua, by the service's own Go benchmarks.
# That covers a change to its code, and a new version of the engine in its go.mod.
name: performance
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: embedbench/embedbench@main
        with:
          host: .
          args: --package ./...
          comment: true
