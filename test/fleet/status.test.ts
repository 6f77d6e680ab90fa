import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { node } from '../cluster/objects.js';
import { write } from '../support/files.js';
import { run } from '../support/in-process.js';
import { kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { fleet, ok, varsOf } from './support.js';

test('one row a cluster, with one that cannot be read, in every format', async () => {
  const folder = await fleet(
    'v2.29.1',
    ['lab', 'prod', 'bad'].map((name) => ({ name, version: '1.33.7' })),
  );
  await ok(folder, 'apply --all');
  await ok(folder, ['record', '--cluster', 'lab', '--at', '2026-12-01', '--note', '<b>|@team\x1b[2J']);
  write(folder, { [varsOf('bad')]: 'a: [' });
  const { status, json } = kplanJson(folder, ['status']);
  const [ran, next] = [
    { tag: 'v2.29.1', kubeVersion: '1.33.7' },
    { tag: 'v2.30.0', kubeVersion: '1.34.3' },
  ];
  expect(status).toBe(1);
  expect(json.clusters).toMatchObject([
    { name: 'lab', ran: next, declared: next, pending: false, runsLeft: 1, blockers: 0, endOfLife: '2026-10-27' },
    { name: 'prod', ran, declared: next, pending: true, runsLeft: 2, blockers: 0, history: [] },
    { name: 'bad', ran, declared: null, pending: true, runsLeft: null, blockers: 1 },
  ]);
  const as = async (format: string) => (await run(folder, `status --history --format ${format}`)).stdout;
  expect(await as('terminal')).toMatch(
    /2026-12-01 00:00 UTC +lab +v2.30.0 \/ 1.34.3 +upgrade +operator's word +<b>\|@team\uFFFD/,
  );
  expect(await as('markdown')).not.toMatch(/<b>|@team|\x1b/);
  const metrics = await as('prometheus');
  expect(metrics).toContain('kplan_cluster_runs_left{cluster="prod"} 2');
  expect(metrics).not.toContain('runs_left{cluster="bad"}');
});

test('--live shows drift, and a cluster that does not answer is unknown', async () => {
  const versions = { same: '1.33.7', old: '1.32.8', ahead: '1.34.3', silent: '', refused: '' };
  const members = [...Object.keys(versions).map((name) => ({ name, keys: `context: ${name}` })), { name: 'nameless' }];
  const folder = await fleet(
    'v2.29.1',
    members.map((member) => ({ ...member, version: '1.33.7' })),
  );
  const answers = Object.entries(versions).flatMap(([name, version]) => [
    [`${name}/version`, JSON.stringify({ gitVersion: `v${version}` })],
    [`${name}/kube-system`, '{}'],
    [
      `${name}/nodes`,
      JSON.stringify({ items: ['cp1', 'w1', 'w2'].map((host) => node(`${name}-${host}`, { version })) }),
    ],
  ]);
  const kubectl = `#!/bin/sh
[ "$1" = get ] || exit 0
context=\${4#*=} path=\${3%%\\?*}
case $context in silent) exec sleep 60 ;; refused) echo 'connection refused' >&2; exit 1 ;; esac
cat "$(dirname "$0")/$context/\${path##*/}" 2>/dev/null || echo '{"items":[]}'
`;
  const bin = scratch({ ...Object.fromEntries(answers), kubectl });
  chmodSync(join(bin, 'kubectl'), 0o755);
  const { status, json } = kplanJson(folder, ['status', '--live', '--timeout', '3'], {
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  expect(json.clusters.map(({ live }) => live.state)).toEqual([
    'as-recorded',
    'drifted',
    'drifted',
    'unknown',
    'unknown',
    'unknown',
  ]);
  expect([status, json.notChecked.filter(({ code }) => code === 'cluster-not-read').length]).toEqual([1, 3]);
});
