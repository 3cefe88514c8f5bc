# .github/workflows/impact.yml: sees the pull request's code, and has no rights.
name: impact
on: [pull_request, merge_group]

permissions:
  contents: read

concurrency:
  group: impact-${{ github.ref }}
  cancel-in-progress: true

jobs:
  analyse:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: OWNER/impact@main
        with:
          save-report: ${{ runner.temp }}/impact-report.json
          fail-on: breaks # or unverified
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }} # also when the verdict has failed the step above
        with:
          name: impact-report
          path: ${{ runner.temp }}/impact-report.json
          retention-days: 1
