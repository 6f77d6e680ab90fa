import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { drainBlockers } from '../../src/features/preflight/drain/blockers.js';
import { parseSelector, selects } from '../../src/live/selectors.js';
import { DEFAULT_DRAIN_SETTINGS } from '../../src/features/preflight/drain/settings.js';
import { isBlocked, simulateDrains } from '../../src/features/preflight/drain/simulate.js';
import { drainWarnings } from '../../src/features/preflight/drain/warnings.js';
import { readSnapshotFiles } from '../../src/live/snapshot/file.js';
import { qualifiedName } from '../../src/live/snapshot/snapshot.js';
import { read } from '../support/files.js';
import { FIXTURES } from '../support/kplan.js';
import { budget, containers, HOSTNAME, node, pod, snapshotOf } from './objects.js';

function drain(snapshot, batches, settings = {}, kubeVersion = '1.31.4') {
  const settingsOf = () => ({ ...DEFAULT_DRAIN_SETTINGS, ...settings });
  const drains = simulateDrains(snapshot, { batches, settingsOf, kubeVersion });
  const evictions = drains.flatMap((each) => each.evictions);
  return {
    drains,
    evictions,
    blocking: evictions.filter(isBlocked).map((eviction) => qualifiedName(eviction.pod)),
    obstacles: evictions.flatMap((eviction) => eviction.obstacle ?? []),
    findings: [...drainBlockers(drains), ...drainWarnings(snapshot, drains)],
  };
}

const codes = ({ findings }) => findings.map(({ code }) => code);

describe('the recorded drains', async () => {
  const snapshot = await readSnapshotFiles([join(FIXTURES, 'cluster/drain/cluster.json')]);
  const recorded = Object.entries(JSON.parse(read(FIXTURES, 'cluster/drain/expected.json')));
  const CAUSES = {
    pdb: /^budget-/,
    'multiple-pdbs': /^several-budgets$/,
    'pod-never-terminates': /^(finalizer|no-kubelet)$/,
  };

  test.each(recorded)('%s', (name, real) => {
    expect(drain(snapshot, [[name]]).drains[0].skipped !== undefined).toBe(real.kubespraySkipsDrain);
    const forced = drain(snapshot, [[name]], { alwaysCordon: true });
    expect(forced.blocking).toEqual(real.blockingPods);
    expect(forced.obstacles).toHaveLength(real.unschedulableReplacements);
    if (real.blocked) expect(forced.evictions.find(isBlocked).refusal.cause).toMatch(CAUSES[real.why]);
  });

  test('an old API server skips the selector {}', () => {
    expect(drain(snapshot, [['empty-selector']], {}, '1.24.3').blocking).toEqual([]);
  });
});

describe('budgets', () => {
  const stuck = snapshotOf([node('a'), node('b'), pod('web-1', 'a'), budget('web', 1, 1)]);

  test('a blocker names the pod, the budget and what Kubespray does', () => {
    const [blocker] = drain(stuck, [['a']]).findings;
    expect(blocker).toMatchObject({ code: 'drain-blocked', severity: 'blocker' });
    expect(blocker.message).toMatch(
      /shop\/web keeps shop\/web-1 on a.*waits 360s, retries 3 times, uncordons the node and stops/,
    );
  });

  test.each([
    [{ fallback: true }, [], 'drain-overrides-budget warning'],
    [{ stopsAfterFailure: false }, ['shop/web-1'], 'drain-blocked warning'],
    [{ enabled: false }, [], 'drains-off warning'],
    [{ podSelector: parseSelector('app!=web') }, [], undefined],
  ])('with %j', (settings, blocking, first) => {
    const result = drain(stuck, [['a']], settings);
    expect(result.blocking).toEqual(blocking);
    expect(result.findings.map(({ code, severity }) => `${code} ${severity}`)[0]).toBe(first);
  });

  test('the nodes of a batch share a budget, and get it back afterwards', () => {
    const full = snapshotOf([
      node('a'),
      node('b'),
      pod('web-1', 'a', { cpu: '3' }),
      pod('web-2', 'b', { cpu: '3' }),
      budget('web', 2, 1),
    ]);
    expect(drain(full, [['a'], ['b']]).blocking).toEqual([]);
    expect(drain(full, [['a', 'b']]).blocking).toEqual(['shop/web-2']);
  });

  test('a bare pod uses its budget up for the rest of the run', () => {
    const bare = snapshotOf([
      node('a'),
      node('b'),
      pod('web-1', 'a', { owner: null }),
      pod('web-2', 'b', { owner: null }),
      budget('web', 2, 1),
    ]);
    expect(drain(bare, [['a'], ['b']]).blocking).toEqual(['shop/web-2']);
  });

  test('a status that lags behind its spec allows nothing', () => {
    const stale = budget('web', 2, 1);
    Object.assign(stale.metadata, { generation: 2 });
    Object.assign(stale.status, { observedGeneration: 1 });
    expect(drain(snapshotOf([node('a'), node('b'), pod('web-1', 'a'), stale]), [['a']]).blocking).toEqual([
      'shop/web-1',
    ]);
  });

  test("a terminating pod and a Job's finalizer hold nothing up", () => {
    const leaving = pod('web-1', 'a', { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } });
    const job = pod('job-1', 'a', { owner: 'Job', metadata: { finalizers: ['batch.kubernetes.io/job-tracking'] } });
    expect(drain(snapshotOf([node('a'), node('b'), leaving, job, budget('web', 1, 1)]), [['a']]).findings).toEqual([]);
  });
});

describe('placement', () => {
  const required = (rule) => ({ requiredDuringSchedulingIgnoredDuringExecution: rule });
  const term = (app) => ({ labelSelector: { matchLabels: { app } }, topologyKey: HOSTNAME });
  const tainted = (effect) => node('b', { spec: { taints: [{ key: 'gpu', value: 'yes', effect }] } });
  const spread = (more = {}) => ({
    topologySpreadConstraints: [{ ...term('web'), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more }],
  });
  const port = { containers: [{ ports: [{ hostPort: 80 }] }] };
  const onlyOnA = { nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['a'] }] }] };
  const volume = {
    kind: 'PersistentVolume',
    metadata: { name: 'local' },
    spec: { claimRef: { namespace: 'shop', name: 'data' }, nodeAffinity: { required: onlyOnA } },
  };
  const sidecar = { ...containers('2')[0], restartPolicy: 'Always' };

  test.each([
    ['an exact fit', { containers: containers('1500m') }, [node('b'), pod('db-1', 'b', { cpu: '2.5' })], []],
    [
      'a thousandth too much',
      { containers: containers('1501m') },
      [node('b'), pod('db-1', 'b', { cpu: '2.5' })],
      ['room'],
    ],
    ['an init container', { initContainers: containers('5') }, [node('b')], ['room']],
    [
      'an init container, then the others',
      { initContainers: containers('3'), containers: containers('3') },
      [node('b')],
      [],
    ],
    ['a sidecar', { initContainers: [sidecar], containers: containers('3') }, [node('b')], ['room']],
    ['memory', { containers: [{ resources: { requests: { memory: '18e9' } } }] }, [node('b')], ['room']],
    ['a device', { containers: [{ resources: { requests: { 'example.com/gpu': '1' } } }] }, [node('b')], ['room']],
    ['a host port', port, [node('b'), pod('db-1', 'b', { spec: port })], ['room']],
    ['a cordoned node', {}, [node('b', { spec: { unschedulable: true } })], ['constraints']],
    ['a NotReady node', {}, [node('b', { ready: false })], ['constraints']],
    ['a taint', {}, [tainted('NoSchedule')], ['constraints']],
    ['a soft taint', {}, [tainted('PreferNoSchedule')], []],
    ['a toleration', { tolerations: [{ key: 'gpu', value: 'yes' }] }, [tainted('NoSchedule')], []],
    ['a selector that fails', { nodeSelector: { disk: 'ssd' } }, [node('b')], ['constraints']],
    ['a selector that holds', { nodeSelector: { disk: 'ssd' } }, [node('b', { labels: { disk: 'ssd' } })], []],
    ['node affinity', { affinity: { nodeAffinity: required(onlyOnA) } }, [node('b')], ['constraints']],
    [
      'a local volume',
      { volumes: [{ persistentVolumeClaim: { claimName: 'data' } }] },
      [node('b'), volume],
      ['volume'],
    ],
    [
      'anti-affinity',
      { affinity: { podAntiAffinity: required([term('web')]) } },
      [node('b'), pod('web-2', 'b')],
      ['neighbours'],
    ],
    ['affinity that holds', { affinity: { podAffinity: required([term('db')]) } }, [node('b'), pod('db-1', 'b')], []],
    ['affinity that fails', { affinity: { podAffinity: required([term('db')]) } }, [node('b')], ['neighbours']],
    ['affinity to itself', { affinity: { podAffinity: required([term('web')]) } }, [node('b')], []],
    ['spread, which counts the cordoned node', spread(), [node('b'), pod('web-2', 'b')], ['neighbours']],
    ['spread that honours taints', spread({ nodeTaintsPolicy: 'Honor' }), [node('b'), pod('web-2', 'b')], []],
  ])('%s', (_, spec, others, obstacles) => {
    expect(drain(snapshotOf([node('a'), pod('web-1', 'a', { spec }), ...others]), [['a']]).obstacles).toEqual(
      obstacles,
    );
  });

  test('a node that one batch filled has room again for the next', () => {
    const snapshot = snapshotOf([
      ...['a', 'b', 'c'].map((name) => node(name)),
      node('spare', { cpu: '2' }),
      ...['a', 'a', 'b', 'b', 'c', 'c'].map((name, index) => pod(`web-${index}`, name, { cpu: '2' })),
    ]);
    const waiting = drain(snapshot, [['a'], ['b'], ['c']]).evictions.map(({ obstacle }) => obstacle);
    expect(waiting).toEqual([undefined, 'room', undefined, 'room', undefined, 'room']);
  });

  test('a pod that follows another waits for it', () => {
    const follower = pod('web-1', 'a', { spec: { affinity: { podAffinity: required([term('db')]) } } });
    expect(drain(snapshotOf([node('a'), node('b'), follower, pod('db-1', 'a')]), [['a']]).obstacles).toEqual([]);
  });

  test('replacements take up room and keep each other away, until their batch is over', () => {
    const spec = { affinity: { podAntiAffinity: required([term('web')]) }, containers: containers('3') };
    const snapshot = snapshotOf([
      node('a'),
      node('b'),
      node('c'),
      pod('web-1', 'a', { spec }),
      pod('web-2', 'b', { spec }),
    ]);
    expect(drain(snapshot, [['a'], ['b']]).obstacles).toEqual([]);
    expect(drain(snapshot, [['a', 'b']]).obstacles).toHaveLength(1);
  });
});

describe('warnings', () => {
  const pair = [pod('web-1', 'a'), pod('web-2', 'b')];

  test.each([
    [[pod('tool', 'a', { owner: null })], ['bare-pod']],
    [[pod('web-1', 'a')], ['single-replica']],
    [[pod('web-1', 'a', { spec: { volumes: [{ emptyDir: {} }] } }), pod('web-2', 'c')], ['emptydir-data']],
    [pair, ['replicas-in-one-batch']],
    [[...pair, budget('web', 2, 1)], []],
    [[pod('agent-1', 'a', { owner: 'DaemonSet' })], []],
  ])('case %#', (objects, expected) => {
    expect(codes(drain(snapshotOf([node('a'), node('b'), node('c'), ...objects]), [['a', 'b']]))).toEqual(expected);
  });

  test('on a single node the drain is the downtime', () => {
    expect(codes(drain(snapshotOf([node('a'), pod('web-1', 'a')]), [['a']]))).toEqual(['single-node']);
  });
});

test.each([
  ['app=web', true],
  ['app == web, tier', false],
  ['app in (db, web),!tier', true],
  ['app notin (web)', false],
  ['tier!=db', true],
  ['domain', false],
  ['app in web', undefined],
  ['app=a b', undefined],
])('the selector %s', (text, expected) => {
  const selector = parseSelector(text);
  expect(selector && selects(selector, { labels: { app: 'web' } })).toBe(expected);
});
