# .github/workflows/impact.yml
name: impact
on:
  pull_request:
  merge_group: # a required check must also run in a merge queue
  push:
    branches: [main] # only warms the cache of the index

permissions:
  contents: read
  pull-requests: write

concurrency: # so that an older run cannot overwrite the comment of a newer one
  group: impact-${{ github.ref }}
  cancel-in-progress: true

jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: OWNER/impact@main
        with:
          fail-on: breaks # or unverified, to fail also where a use could not be checked
