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
    timeout-minutes: 180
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

  lab:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: >-
          sudo apt-get update && sudo apt-get install -y --no-install-recommends qemu-system-x86 qemu-utils debootstrap
          e2fsprogs iproute2 openssh-client dpkg-dev gcc libc6-dev binutils procps debian-archive-keyring
      - run: git clone --quiet https://github.com/kubernetes-sigs/kubespray "$RUNNER_TEMP/kubespray"
      - run: npm ci
      - run: chmod o+x "$HOME"
      # The repository's variable DEBIAN_MIRROR names a mirror, which Ubuntu's own apt does not.
      - run: >-
          sudo env PATH="$PATH" GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
          KUBESPRAY_CLONE="$RUNNER_TEMP/kubespray" DEBIAN_MIRROR="$DEBIAN_MIRROR" npm run test:upgrade
        env:
          DEBIAN_MIRROR: ${{ vars.DEBIAN_MIRROR }}
