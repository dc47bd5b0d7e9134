name: embedbench
description: Compare a pull request's GopherLua engine with its merge base. Needs a checkout with fetch-depth 0.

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
    - uses: actions/setup-go@v5
      with:
        go-version: ${{ inputs.go-version }}
        cache: false

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/embedbench-cache
        key: embedbench-${{ runner.os }}-${{ runner.arch }}-${{ inputs.go-version }}-${{ inputs.base }}
        restore-keys: embedbench-${{ runner.os }}-${{ runner.arch }}-${{ inputs.go-version }}-

    - name: Install embedbench
      shell: bash
      env:
        GOCACHE: ${{ runner.temp }}/embedbench-cache/go
        GOWORK: "off"
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/embedbench-bin/" ./cmd/embedbench
        echo "$RUNNER_TEMP/embedbench-bin" >> "$GITHUB_PATH"

    - name: Compare with the merge base
      id: compare
      shell: bash
      env:
        ENGINE: ${{ inputs.engine }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        EVIDENCE: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl
        GOCACHE: ${{ runner.temp }}/embedbench-cache/go
        EMBEDBENCH_CACHE: ${{ runner.temp }}/embedbench-cache
      run: |
        if ! base=$(git -C "$ENGINE" merge-base --end-of-options "$BASE" HEAD); then
          echo "embedbench found no merge base. Give actions/checkout 'fetch-depth: 0', and outside a pull request set the input 'base'." |
            tee -a "$GITHUB_STEP_SUMMARY" >&2
          exit 2
        fi
        read -r -d '' -a flags <<< "$ARGS" || true
        embedbench compare --candidate "$ENGINE" --reference "$ENGINE@$base" --output "$EVIDENCE" "${flags[@]}"

    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl
        if-no-files-found: ignore
