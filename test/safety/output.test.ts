import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { KPLAN } from '../support/kplan.js';
import { prod } from '../support/prod.js';
import { scratch } from '../support/scratch.js';

const inShell = (folder: string, line: string) =>
  spawnSync('bash', ['-o', 'pipefail', '-c', `kplan() { "$0" "$KPLAN" "$@"; }; ${line}`, process.execPath], {
    cwd: folder,
    env: { ...process.env, KPLAN, KPLAN_DATA_DIR: scratch(), OUT: `${scratch()}/out` },
    encoding: 'utf8',
  });

test.each(['path', 'status', 'audit --fail-on low --json'])(
  'the blocker of %s survives a reader that has gone',
  (line) => {
    const folder = prod('v2.28.1', '1.32.8', 'helm_enabled: true\nhelm_version: 3.1.0');
    expect(inShell(folder, `kplan ${line} 2>&1 | true`).status).toBe(1);
  },
);

test.each(['runbook --format sh', 'path --json'])('%s is an error where its file takes only a part', (line) => {
  const { status, stderr } = inShell(prod('v2.28.1', '1.32.8'), `trap '' XFSZ; ulimit -f 1; kplan ${line} > "$OUT"`);
  expect([status, stderr]).toEqual([2, expect.stringContaining('could not be written')]);
});
