name: impact
description: Tell a pull request what it breaks, in one comment that stays up to date.
branding:
  icon: git-pull-request
  color: orange

inputs:
  token:
    description: The token to comment with. It needs `pull-requests` write access.
    default: ${{ github.token }}
  base:
    description: What to compare with, in place of the pull request's target.
    default: ""
  fail-on:
    description: With `breaks`, the step fails if a use is broken. With `unverified`, also if a place could not be checked. With `api`, also if the public interface breaks. Several may be given.
    default: ""
  servers:
    description: With `false`, no language server is installed, and breaks of type stay unverified unless one is on PATH.
    default: "true"
  others:
    description: The folders of other repositories' checkouts to search too, one on each line.
    default: ""
  quote-others:
    description: With `true`, the comment may quote source of those.
    default: "false"
  save-report:
    description: Write the report to this file and post nothing. For the first of the two workflows for forks.
    default: ""
  from:
    description: Post this saved report and analyse nothing. For the second of the two workflows for forks.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."

outputs:
  verdict:
    description: One of `breaks`, `unverified` and `clean`. It is empty on `push`, and if the analysis failed.
    value: ${{ steps.impact.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # later steps keep the job's own Python

    # From outside the checkout and with -I, so that no file of the pull request is taken for a module.
    - name: Install impact
      id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv impact-venv
        bin=$PWD/impact-venv/bin
        [ -d "$bin" ] || bin=$PWD/impact-venv/Scripts
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH[servers]"
        echo "bin=$bin" >> "$GITHUB_OUTPUT"

    - name: Cache the index
      if: inputs.from == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/impact-index
        key: impact-${{ runner.os }}-${{ inputs.working-directory }}-${{ github.sha }}
        restore-keys: impact-${{ runner.os }}-${{ inputs.working-directory }}-

    - name: Restore the language servers
      id: restored
      if: inputs.from == '' && inputs.servers != 'false'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/impact-servers
        key: impact-servers-1-${{ runner.os }}-${{ runner.arch }}
        restore-keys: impact-servers-1-${{ runner.os }}-${{ runner.arch }}-

    # Without a server the report still stands, and says which places it would settle.
    - name: Install the language servers
      id: servers
      if: inputs.from == '' && inputs.servers != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        IMPACT: ${{ steps.install.outputs.bin }}/impact
        IMPACT_DIR: ${{ runner.temp }}/impact-index
        IMPACT_SERVERS: ${{ runner.temp }}/impact-servers
      run: |
        "$IMPACT" index --install-servers || echo "::warning title=impact::Not all language servers could be installed."
        names=
        for mark in "$IMPACT_SERVERS"/*/installed; do
          if [ -e "$mark" ]; then names+=-$(basename "$(dirname "$mark")"); fi
        done
        if [ -n "$names" ]; then echo "key=impact-servers-1-$RUNNER_OS-$RUNNER_ARCH$names" >> "$GITHUB_OUTPUT"; fi

    - name: Cache the language servers
      if: steps.servers.outputs.key != '' && steps.servers.outputs.key != steps.restored.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/impact-servers
        key: ${{ steps.servers.outputs.key }}

    # A checkout is one commit deep by default, and the change is the test merge against its first parent.
    - name: Fetch the parents of the test merge
      if: inputs.from == '' && github.event_name == 'pull_request'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if ! git rev-parse --quiet --verify 'HEAD^1' > /dev/null; then
          git fetch --quiet --no-tags --no-recurse-submodules --depth=2 origin "$(git rev-parse HEAD)" ||
            echo "::warning title=impact::The parents could not be fetched. Give actions/checkout 'fetch-depth: 2'."
        fi

    # A queue that rebases puts any number of commits on top of the base.
    - name: Fetch the base of the merge group
      if: inputs.from == '' && github.event_name == 'merge_group'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE_SHA: ${{ github.event.merge_group.base_sha }}
      run: |
        if ! git rev-parse --quiet --verify "$BASE_SHA^{commit}" > /dev/null; then
          git fetch --quiet --no-tags --no-recurse-submodules --depth=1 origin "$BASE_SHA" ||
            echo "::warning title=impact::The base could not be fetched. Give actions/checkout 'fetch-depth: 0'."
        fi

    - name: Run impact
      id: impact
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        IMPACT: ${{ steps.install.outputs.bin }}/impact
        IMPACT_DIR: ${{ runner.temp }}/impact-index
        IMPACT_SERVERS: ${{ runner.temp }}/impact-servers
        GITHUB_TOKEN: ${{ inputs.token }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SAVE_REPORT: ${{ inputs.save-report }}
        FROM: ${{ inputs.from }}
        OTHERS: ${{ inputs.others }}
        QUOTE_OTHERS: ${{ inputs.quote-others }}
      run: |
        if [ "$GITHUB_EVENT_NAME" = push ]; then
          # Pull requests can read the default branch's cache, but not each other's.
          "$IMPACT" index
        else
          read -ra gates <<< "${FAIL_ON//,/ }"
          others=()
          while read -r folder; do others+=(${folder:+"--with=$folder"}); done <<< "$OTHERS"
          if [ "$QUOTE_OTHERS" = true ]; then others+=(--quote-others); fi
          # The joint index tells of the other repositories, so it stays out of this one's cache.
          trap 'rm -rf "${IMPACT_DIR:-/nowhere}"/with-*' EXIT
          "$IMPACT" comment "${gates[@]/#/--fail-on=}" "${others[@]}" ${FROM:+"--from=$FROM"} \
            ${SAVE_REPORT:+"--save=$SAVE_REPORT"} -- ${BASE:+"$BASE"}
        fi
