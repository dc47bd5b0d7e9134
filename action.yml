name: embedbench
description: Compare a pull request's GopherLua engine with the commit that it is merged into. Needs a checkout with fetch-depth 0.

inputs:
  engine:
    description: The engine's folder in the checkout.
    default: .
  host:
    description: In place of an engine, the folder of a module whose Go benchmarks judge its own change. Select them with --package.
    default: ""
  history:
    description: If "true", measure each commit since `base`, and not only the last.
    default: "false"
  comment:
    description: If "true", keep one comment on the pull request up to date. That needs the permission `pull-requests write`.
    default: "false"
  token:
    description: The token to comment with.
    default: ${{ github.token }}
  base:
    description: The ref whose merge base with HEAD is the reference.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: More flags for `embedbench compare` or `history`, split at spaces and line ends. No shell reads them.
    default: ""
  artifact:
    description: The name of the uploaded evidence. Each job of a run needs its own.
    default: embedbench-evidence
  go-version:
    description: The Go that builds the workers, unless a go.mod asks for a later one.
    default: "1.27"

outputs:
  verdict:
    description: One of pass, regression, inconclusive and error.
    value: ${{ steps.compare.outputs.verdict || 'error' }}
  markdown:
    description: The path of the report in Markdown.
    value: ${{ steps.compare.outputs.markdown }}
  evidence:
    description: The path of the evidence file, or for a history that of its folder.
    value: ${{ steps.compare.outputs.evidence }}

runs:
  using: composite
  steps:
    - name: Find the reference commit
      id: reference
      shell: bash
      env:
        ENGINE: ${{ inputs.host || inputs.engine }}
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        ARGS: ${{ inputs.args }}
      run: |
        refuse() {
          echo "$1" | tee -a "$GITHUB_STEP_SUMMARY" >&2
          exit 2
        }
        eventBase=$([ "$BASE" = "$PULL_REQUEST_BASE" ] && echo yes || true)

        # GitHub merges a pull request into the base branch as it is then, which can be later than the
        # event says. Only against that merge's first parent is the difference the pull request's alone.
        if [ -n "$eventBase" ] && [ -n "$PULL_REQUEST_HEAD" ] &&
          [ "$(git -C "$ENGINE" rev-parse --verify --quiet 'HEAD^2')" = "$PULL_REQUEST_HEAD" ]; then
          BASE='HEAD^1'
        fi
        if ! commit=$(git -C "$ENGINE" merge-base --end-of-options "$BASE" HEAD); then
          refuse "embedbench found no merge base. Give actions/checkout 'fetch-depth: 0', and outside a pull request set the input 'base'."
        fi
        # Under pull_request_target, actions/checkout takes the base branch, which would pass against itself.
        if [ -n "$PULL_REQUEST_HEAD" ] && { [ -n "$eventBase" ] || [ "$commit" = "$(git -C "$ENGINE" rev-parse HEAD)" ]; } &&
          ! git -C "$ENGINE" merge-base --is-ancestor "$PULL_REQUEST_HEAD" HEAD 2> /dev/null; then
          refuse "The checkout does not have the pull request's commits. embedbench runs their code, so use the event 'pull_request', and not 'pull_request_target'."
        fi
        echo "commit=$commit" >> "$GITHUB_OUTPUT"
        echo "worker=$(git hash-object --stdin < "$GITHUB_ACTION_PATH/internal/workersource/source.txtar")" >> "$GITHUB_OUTPUT"
        echo "job=$(printf '%s\n' "$ENGINE" "$ARGS" | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - uses: actions/setup-go@v7
      id: go
      with:
        go-version: ${{ inputs.go-version }}
        cache: false

    # A cache is never updated under its key, so the key has all that its content depends on.
    - uses: actions/cache/restore@v6
      id: cache
      with:
        path: ${{ runner.temp }}/embedbench-cache
        key: embedbench-${{ runner.os }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-${{ inputs.history }}-${{ steps.reference.outputs.job }}-${{ steps.reference.outputs.commit }}-${{ steps.reference.outputs.worker }}-${{ inputs.history == 'true' && github.sha }}
        restore-keys: |
          embedbench-${{ runner.os }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-${{ inputs.history }}-${{ steps.reference.outputs.job }}-
          embedbench-${{ runner.os }}-${{ runner.arch }}-${{ steps.go.outputs.go-version }}-${{ inputs.history }}-

    # setup-go sets GOTOOLCHAIN=local. The next two steps undo that, so that a go or toolchain line gets the Go that it asks for.
    - name: Install embedbench
      id: install
      shell: bash
      env:
        GOTOOLCHAIN: auto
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
        HOST: ${{ inputs.host }}
        HISTORY: ${{ inputs.history }}
        REFERENCE: ${{ steps.reference.outputs.commit }}
        ARGS: ${{ inputs.args }}
        EVIDENCE: ${{ runner.temp }}/${{ inputs.artifact }}.jsonl
        GOCACHE: ${{ runner.temp }}/embedbench-cache/go
        GOTOOLCHAIN: auto
        EMBEDBENCH_CACHE: ${{ runner.temp }}/embedbench-cache
      run: |
        read -r -d '' -a flags <<< "$ARGS" || true
        folder=${HOST:-$ENGINE}
        if [ "$HISTORY" = true ]; then
          EVIDENCE=$EMBEDBENCH_CACHE/embedbench-history
          command=(history "$REFERENCE..HEAD" --repo "$folder" --results "$EVIDENCE")
        elif [ -n "$HOST" ]; then
          command=(compare --host "$HOST" --reference-host "$HOST@$REFERENCE" --output "$EVIDENCE")
        else
          command=(compare --candidate "$ENGINE" --reference "$ENGINE@$REFERENCE" --output "$EVIDENCE")
        fi
        if [ ! -e embedbench.yaml ] && [ -e "$folder/embedbench.yaml" ]; then
          command+=(--config "$folder/embedbench.yaml")
        fi

        # The summary is the report in Markdown, or else the error.
        markdown=${EVIDENCE%.jsonl}.md
        mkdir -p "$(dirname "$markdown")" && : > "$markdown"
        code=0
        GITHUB_STEP_SUMMARY=$markdown embedbench "${command[@]}" "${flags[@]}" || code=$?
        cat "$markdown" >> "$GITHUB_STEP_SUMMARY"
        verdicts=(pass regression error inconclusive)
        printf '%s\n' "verdict=${verdicts[code]:-error}" "markdown=$markdown" "evidence=$EVIDENCE" >> "$GITHUB_OUTPUT"
        exit "$code"

    - name: Comment on the pull request
      id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_ENTERPRISE_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        MARKDOWN: ${{ steps.compare.outputs.markdown }}
        MARKER: <!-- embedbench ${{ inputs.artifact }} -->
      run: |
        issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
        # A comment holds 65,536 characters. The folded tables are in the job's summary.
        if [ -z "$MARKDOWN" ]; then
          MARKDOWN=$RUNNER_TEMP/embedbench-error.md
          echo "## embedbench: could not compare; see the job's log" > "$MARKDOWN"
        fi
        body=$MARKDOWN.comment
        echo "$MARKER" > "$body"
        awk '/^<details>/ || (size += length + 1) > 60000 { exit } { print }' "$MARKDOWN" >> "$body"

        comment() {
          # Anyone can paste the marker, so the comment must also be this token's. A workflow's own token is a bot, and no user.
          OWNER=$(gh api "$GITHUB_API_URL/user" --jq .login 2> /dev/null) || OWNER=
          ids=$(OWNER=$OWNER gh api --paginate "$issues/$PULL_REQUEST/comments" --jq \
            '.[] | select((.body | startswith(env.MARKER)) and (.user.login == env.OWNER or env.OWNER == "" and .user.type == "Bot")) | .id') || return
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
          fi
        }
        comment || echo "::notice::embedbench could not comment. That needs 'pull-requests: write', which a fork's pull request lacks. The report is in the job's summary."

    - if: ${{ !cancelled() && steps.compare.outputs.evidence }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.compare.outputs.evidence }}
        if-no-files-found: ignore

    # This saves after a regression too, which the cache action by itself would not.
    - if: ${{ !cancelled() && steps.compare.outputs.verdict && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/embedbench-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
