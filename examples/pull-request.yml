# Gates each pull request of a GopherLua fork against its merge base.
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
          comment: true
