name: Upstream

on:
  schedule:
    - cron: '17 4 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: '3.11'
      - run: pip install 'ansible==9.*' netaddr jmespath
      - run: pip install --no-deps --target "$RUNNER_TEMP/old" 'ansible==8.*'
      - run: git clone --quiet https://github.com/kubernetes-sigs/kubespray "$RUNNER_TEMP/kubespray"
      - run: npm ci
      # The sandbox needs root, and runs the playbooks as nobody, who must be able to read the files.
      - run: chmod o+x "$HOME"
      - run: >-
          sudo env PATH="$PATH" GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
          KPLAN_SANDBOX="$PWD/.ci/sandbox"
          KPLAN_COLLECTIONS="$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
          KPLAN_OLD_COLLECTIONS="$RUNNER_TEMP/old"
          .ci/check-upstream "$RUNNER_TEMP/kubespray"
