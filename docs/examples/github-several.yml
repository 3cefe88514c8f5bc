# A service's pull request is also checked against the repositories that use it.
name: impact
on: pull_request

jobs:
  impact:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          path: service
      - uses: actions/checkout@v5
        with:
          repository: OWNER/web
          path: web
          token: ${{ secrets.READ_WEB }} # the job's own token reads no other private repository
          persist-credentials: false
      - uses: OWNER/impact@main
        with:
          working-directory: service
          others: |
            ../web
          fail-on: breaks
