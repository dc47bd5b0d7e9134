# Follows main of a GopherLua fork since its last release. Each push measures only the new commits.
name: performance history
on:
  push:
    branches: [main]
permissions:
  contents: read
concurrency: performance-history
jobs:
  history:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - id: release
        run: echo "tag=$(git describe --tags --abbrev=0 HEAD^)" >> "$GITHUB_OUTPUT"
      - uses: embedbench/embedbench@main
        with:
          history: true
          base: ${{ steps.release.outputs.tag }}
          args: --suite core
