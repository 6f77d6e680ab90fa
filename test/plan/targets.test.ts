import { describe, expect, test } from 'vitest';
import { kplan, kplanJson } from '../support/kplan.js';
import { clusterFiles, codes, configPinning, HA_HOSTS, planIn, stops } from '../support/planning.js';
import { scratch } from '../support/scratch.js';

const bare = (fromTag: string, from: string, target = {}, architectures?: string[]) =>
  planIn(scratch(), { fromTag, from, target, architectures });

describe('the route', () => {
  test('raises Kubernetes before it leaves a line, on the newest tag and patch', async () => {
    expect(stops(await bare('v2.28.0', '1.31.3'))).toEqual([
      'v2.28.1 1.32.8',
      'v2.29.1 1.33.7',
      'v2.30.0 1.34.3',
      'v2.31.0 1.35.4',
    ]);
  });

  test('from v2.17.0 at 1.22.2 takes 14 runs, and says that a new cluster may be less work', async () => {
    const plan = await bare('v2.17.0', '1.22.2');
    expect(plan.runs).toHaveLength(14);
    expect(codes(plan.findings)).toContain('long-plan');
  });

  test('on master is one run to 1.36.4, in which etcd stays and CoreDNS moves', () => {
    const { status, json } = kplanJson(scratch(), [
      'path',
      '--from-tag',
      'master',
      '--from',
      'v1.35.8',
      '--to',
      '1.36.4',
    ]);
    expect(status).toBe(0);
    expect(json.runs).toMatchObject([{ tag: 'master', kubeVersion: '1.36.4', released: false }]);
    expect(json.runs[0].components).toContainEqual({
      name: 'etcd',
      variable: 'etcd_version',
      from: '3.6.14',
      to: '3.6.14',
      pinned: false,
    });
    expect(json.runs[0].components).toContainEqual(
      expect.objectContaining({ name: 'CoreDNS', from: '1.12.4', to: '1.14.2' }),
    );
  });

  test('is empty for a cluster that is there, with exit 0', () => {
    const { status, stdout } = kplan(scratch(), ['path', '--from-tag', 'v2.31.0', '--from', '1.35.4']);
    expect(status).toBe(0);
    expect(stdout).toContain('Already at v2.31.0 / 1.35.4');
  });

  test('brings etcd to 3.5.26 before 3.6, also where that takes a run more', async () => {
    const folder = scratch({
      ...clusterFiles('kube_version: 1.34.3\n'),
      ...configPinning({ prod: 'v2.30.0' }),
      '.kplan-state.yaml':
        'version: 1\nclusters:\n  prod: {tag: v2.30.0, kubeVersion: 1.34.3, componentPins: {etcd_version: 3.5.21}}\n',
    });
    const plan = await planIn(folder);
    expect(plan.runs).toHaveLength(2);
    expect(plan.runs[0]?.components[0]).toMatchObject({
      name: 'etcd',
      from: '3.5.21',
      to: expect.stringMatching(/^3\.5\./),
    });
  });

  test('starts from a version that its release does not accept, with a finding', async () => {
    const plan = await bare('v2.26.0', '1.29.10', { tag: 'v2.27' });
    expect(codes(plan.findings)).toContain('start-not-accepted');
    expect(stops(plan)).toEqual(['v2.26.1 1.30.6', 'v2.27.1 1.31.9']);
  });

  test('names a component that goes down', async () => {
    const plan = await bare('v2.27.1', '1.31.9', { tag: 'v2.28.0' });
    expect(plan.runs[0]?.findings).toContainEqual(
      expect.objectContaining({
        severity: 'warning',
        message: expect.stringContaining('etcd goes down from 3.5.21 to 3.5.16'),
      }),
    );
  });
});

describe('a target', () => {
  test.each([
    [{ patch: true }, ['v2.28.1 1.31.12']],
    [{ kubeVersion: '1.33' }, ['v2.28.1 1.32.8', 'v2.29.1 1.33.7']],
    [{ kubeVersion: 'v1.32.4' }, ['v2.28.1 1.32.4']],
    [{ kubeVersion: '1.31.3' }, []],
    [{ tag: 'v2.29.0' }, ['v2.28.1 1.32.8', 'v2.29.0 1.33.5']],
    [{ tag: '2.29', kubeVersion: '1.32' }, ['v2.29.1 1.32.10']],
  ])('%j', async (target, expected) => {
    expect(stops(await bare('v2.28.0', '1.31.3', target))).toEqual(expected);
  });

  test('that is implied is never below the present state', async () => {
    expect(stops(await bare('master', '1.36.4'))).toEqual([]);
    expect(stops(await bare('v2.19.0', '1.24.1', { tag: 'v2.19.1' }))).toEqual(['v2.19.1 1.24.1']);
    const files = { ...clusterFiles('kube_version: 1.34.3\n'), ...configPinning({ prod: 'v2.30.0' }) };
    files['kplan.yaml'] += '    target: v2.29.1\n';
    expect(stops(await planIn(scratch(files)))).toEqual([]);
  });

  test('is reached around a release that is broken for this cluster', async () => {
    const folder = scratch(clusterFiles('kube_version: 1.30.4\n', HA_HOSTS));
    expect(stops(await planIn(folder, { fromTag: 'v2.28.0', target: { kubeVersion: '1.31' } }))).toEqual([
      'v2.28.0 1.31.9',
    ]);
  });

  test('may be a version that the inventory supplies checksums for, up to v2.27', async () => {
    const tables = (v: string) =>
      ['kubeadm', 'kubelet', 'kubectl']
        .map((name) => `${name}_checksums:\n  amd64:\n    ${v}1.31.99: ${'a'.repeat(64)}\n`)
        .join('');
    const old = scratch(clusterFiles(`kube_version: v1.31.4\n${tables('v')}`));
    expect(stops(await planIn(old, { fromTag: 'v2.27.1', target: { patch: true } }))).toEqual(['v2.27.1 1.31.99']);
    const newer = scratch(clusterFiles(`kube_version: 1.31.4\n${tables('')}`));
    expect(stops(await planIn(newer, { fromTag: 'v2.28.1', target: { patch: true } }))).toEqual(['v2.28.1 1.31.12']);
  });
});

describe('no legal plan', () => {
  test.each([
    [
      ['master', '1.35.8', { kubeVersion: '1.37' }],
      /needs the next tag.*2026-08-21.*catalog sync[^]*--to-tag master --to 1\.36\.4/,
    ],
    [
      ['v2.30.0', '1.34.3', { kubeVersion: '1.36' }],
      /needs the next tag.*--to-tag master[^]*--to-tag v2\.31\.0 --to 1\.35\.4/,
    ],
    [['v2.30.0', '1.34.3', { kubeVersion: '1.34.1' }], /never goes down/],
    [['v2.30.0', '1.34.3', { tag: 'v2.29.1' }], /never goes to an older release/],
    [
      ['v2.18.0', '1.22.5', { tag: 'v2.19.1', kubeVersion: '1.24' }],
      /supports Kubernetes only up to 1\.23[^]*--to-tag v2\.19\.1 --to 1\.23\.7/,
    ],
    [
      ['v2.28.1', '1.32.8', { tag: 'v2.29.1', kubeVersion: '1.34' }],
      /does not accept[^]*--to-tag v2\.29\.1 --to 1\.33\.7/,
    ],
    [['v2.28.1', '1.27.5', {}], /its minimum is 1\.3[^]*start may be wrong: pass --from-tag and --from/],
    [['v2.23.3', '1.26.13', {}, ['arm']], /on arm[^]*nearest target that works/],
  ] as const)('%j names the rule and the nearest target', async (start, message) => {
    await expect(bare(...(start as unknown as Parameters<typeof bare>))).rejects.toThrow(message);
  });

  test('is exit 2, as JSON too', () => {
    const { status, json, stderr } = kplanJson(scratch(), [
      'path',
      '--from-tag',
      'master',
      '--from',
      '1.35.8',
      '--to',
      '1.37',
    ]);
    expect([status, json.error.code]).toEqual([2, 'no-legal-plan']);
    expect(stderr).toContain('No legal plan');
  });
});
