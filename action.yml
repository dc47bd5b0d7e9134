name: embedbench
description: Compare a pull request's GopherLua engine with the commit that it is merged into. Needs a checkout with fetch-depth 0.

inputs:
  engine:
    description: The engine's folder in the checkout.
    default: .
  base:
    description: The ref whose merge base with HEAD is the reference.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: More flags for `embedbench compare`, split at spaces and line ends. No shell reads them.
    default: ""
  artifact:
    description: The name of the uploaded evidence. Each job of a run needs its own.
    default: embedbench-evidence
  go-version:
    description: The Go that builds the runner and the workers.
    default: "1.26"

outputs:
  evidence:
    description: The path of the evidence file.
    value: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl

runs:
  using: composite
  steps:
    - name: Find the reference commit
      id: reference
      shell: bash
      env:
        ENGINE: ${{ inputs.engine }}
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        # GitHub merges a pull request into the base branch as it is then, which can be later than the
        # event says. Only against that merge's first parent is the difference the pull request's alone.
        if [ "$BASE" = "$PULL_REQUEST_BASE" ] && [ -n "$PULL_REQUEST_HEAD" ] &&
          [ "$(git -C "$ENGINE" rev-parse --verify --quiet 'HEAD^2')" = "$PULL_REQUEST_HEAD" ]; then
          BASE='HEAD^1'
        fi
        if ! commit=$(git -C "$ENGINE" merge-base --end-of-options "$BASE" HEAD); then
          echo "embedbench found no merge base. Give actions/checkout 'fetch-depth: 0', and outside a pull request set the input 'base'." |
            tee -a "$GITHUB_STEP_SUMMARY" >&2
          exit 2
        fi
        echo "commit=$commit" >> "$GITHUB_OUTPUT"
        echo "worker=$(git hash-object --stdin < "$GITHUB_ACTION_PATH/internal/workersource/source.txtar")" >> "$GITHUB_OUTPUT"

    - uses: actions/setup-go@v6
      id: go
      with:
        go-version: ${{ inputs.go-version }}
        cache: false

    # A cache is never updated under its key, so the key has all that the cached links depend on.
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/embedbench-cache
        key: embedbench-${{ runner.os }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-${{ steps.reference.outputs.commit }}-${{ steps.reference.outputs.worker }}
        restore-keys: embedbench-${{ runner.os }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-

    - name: Install embedbench
      shell: bash
      env:
        GOCACHE: ${{ runner.temp }}/embedbench-cache/go
        GOWORK: "off"
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/embedbench-bin/" ./cmd/embedbench
        echo "$RUNNER_TEMP/embedbench-bin" >> "$GITHUB_PATH"

    - name: Compare with the reference
      id: compare
      shell: bash
      env:
        ENGINE: ${{ inputs.engine }}
        REFERENCE: ${{ steps.reference.outputs.commit }}
        ARGS: ${{ inputs.args }}
        EVIDENCE: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl
        GOCACHE: ${{ runner.temp }}/embedbench-cache/go
        EMBEDBENCH_CACHE: ${{ runner.temp }}/embedbench-cache
      run: |
        read -r -d '' -a flags <<< "$ARGS" || true
        embedbench compare --candidate "$ENGINE" --reference "$ENGINE@$REFERENCE" --output "$EVIDENCE" "${flags[@]}"

    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl
        if-no-files-found: ignore
