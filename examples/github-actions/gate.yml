# Fails a pull request that a perflab lab finds slower. Copy this to .github/workflows/, and set:
#
#   the secret PERFLAB_CONNECTION   what `perflab token create --role operator --name ci` prints
#   the variable PERFLAB_RELEASE    the address of a release's files, up to the last slash
#
# The runner must reach the lab, and perflab.toml must have `repository = "."`.
name: Performance

# Never pull_request_target: the lab runs the pull request's code on its machines, unsandboxed.
on: pull_request

permissions:
  contents: read

concurrency:
  group: perflab-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  perflab:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    steps:
      # This fails rather than skips, because a skipped job satisfies a required check.
      - name: Connect
        env:
          CONNECTION: ${{ secrets.PERFLAB_CONNECTION }}
          FROM_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        run: |
          if [[ $FROM_FORK == true ]]; then
            echo "::error::A fork is not measured. Review it, then push its commit to a branch here."
            exit 1
          elif [[ -z $CONNECTION ]]; then
            echo "::error::Set the secret PERFLAB_CONNECTION. Dependabot has secrets of its own."
            exit 1
          fi
          (umask 077 && printf '%s\n' "$CONNECTION" >"$RUNNER_TEMP/lab.json")
          echo "PERFLAB_CONNECTION=$RUNNER_TEMP/lab.json" >>"$GITHUB_ENV"

      - name: Install perflab
        env:
          RELEASE: ${{ vars.PERFLAB_RELEASE }}
        run: |
          : "${RELEASE:?set the variable PERFLAB_RELEASE}"
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          cd "$(mktemp -d)"
          curl -fsSL "${RELEASE%/}/SHA256SUMS" | grep "_$(dpkg --print-architecture)\.deb$" >sums
          while read -r _ file; do curl -fsSLO "${RELEASE%/}/$file"; done <sums
          sha256sum --check sums
          apt-get install -y -qq --no-install-recommends ./*.deb

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      # HEAD is the pull request merged into its target, so its first parent is the target. No branch
      # name or title reaches a command: its author chooses those.
      - name: Submit
        id: submit
        run: |
          run=$(perflab run --base HEAD^1 --diff HEAD --fail-on-regression \
            --priority interactive --queue-timeout 30m --detach)
          echo "run=$run" >>"$GITHUB_OUTPUT"

      - name: Wait for the verdict
        env:
          RUN: ${{ steps.submit.outputs.run }}
        run: |
          status=0
          perflab run --attach "$RUN" --fail-on-regression --format markdown --top 50 \
            >>"$GITHUB_STEP_SUMMARY" || status=$?
          case $status in
            0) ;;
            1) echo "::error::Something is slower. The job's summary says what." ;;
            *) echo "::error::The lab reached no verdict. See: perflab logs $RUN" ;;
          esac
          exit "$status"

      - name: Write the report
        id: report
        if: ${{ !cancelled() && steps.submit.outputs.run }}
        env:
          RUN: ${{ steps.submit.outputs.run }}
        run: perflab matrix --run "$RUN" --format html >"$RUNNER_TEMP/perflab.html"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          name: perflab-report
          path: ${{ runner.temp }}/perflab.html

      - name: Free the lab
        if: ${{ cancelled() && steps.submit.outputs.run }}
        env:
          RUN: ${{ steps.submit.outputs.run }}
        run: perflab cancel "$RUN"
