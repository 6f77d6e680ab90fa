name: kplan
on: pull_request

permissions:
  contents: read
  pull-requests: write # for the comment

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # Where your copy of kplan lives, at a commit that you trust.
      - uses: your-org/kplan@main
        with:
          comment: true
