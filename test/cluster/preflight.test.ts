import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { read, write } from '../support/files.js';
import { FIXTURES, kplan, kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { budget, pod } from './objects.js';
import { ask, cluster, NEW, OLD, repository, RUN } from './repository.js';

const PREFLIGHT = ['preflight', ...RUN];
const STUCK = [pod('web-1', 'w1'), budget('web', 1, 1)];
const CALM = [pod('web-1', 'w1'), pod('web-2', 'w2'), budget('web', 2, 1)];
const drains = ({ json }) => json.nodes.map(({ batch, name, drain }) => `${batch} ${name} ${drain}`);

test("the recorded drains keep their verdicts at Kubespray's default serial", () => {
  const recorded = JSON.parse(read(FIXTURES, 'cluster/drain/expected.json'));
  const file = join(FIXTURES, 'cluster/drain/cluster.json');
  const { json, status } = kplanJson(scratch(), ['preflight', '--from-tag', 'v2.27.0', '--snapshot', file]);
  expect(status).toBe(1);
  expect(json.start).toMatchObject({ kubeVersion: '1.31.4', kubeVersionFrom: 'read from the cluster' });
  for (const [name, { kubespraySkipsDrain, blocked, blockingPods }] of Object.entries(recorded)) {
    const expected = kubespraySkipsDrain ? { drain: 'skipped' } : { drain: blocked ? 'blocked' : 'ok', blockingPods };
    expect(json.nodes.find((node) => node.name === name)).toMatchObject({ name, ...expected });
  }
});

describe('the start', () => {
  test.each([
    ['not-started', {}, 0],
    ['partial', { server: NEW, nodes: { cp: { version: NEW } } }, 0],
    ['partial', { nodes: { cp: { version: NEW } } }, 0],
    ['done', { version: NEW }, 0],
    ['drifted', { version: '1.32.5' }, 1],
    ['drifted', { nodes: { w1: { version: '1.30.4' } } }, 1],
  ])('%s with %j', (progress, state, status) => {
    expect(ask(repository(), PREFLIGHT, { ...state, objects: CALM })).toMatchObject({ status, json: { progress } });
  });

  test('the command that a drift names does correct the record', () => {
    const cwd = repository();
    const drifted = { version: '1.31.7' };
    const [, command] = /`kplan (record.*?)`/.exec(ask(cwd, ['preflight'], drifted).find('cluster-drifted').remedy);
    expect(kplan(cwd, command.split(' ')).status).toBe(0);
    expect(ask(cwd, ['preflight'], drifted).json).toMatchObject({
      progress: 'not-started',
      start: { basis: 'recorded' },
    });
  });

  test('a half-done run allows no other', () => {
    const next = ['preflight', '--from-tag', 'v2.28.1', '--from', NEW];
    const result = ask(repository(), next, { version: NEW, nodes: { w1: { version: OLD } } });
    expect(result.find('cluster-drifted')).toMatchObject({
      severity: 'blocker',
      remedy: expect.stringContaining(`--to ${NEW}`),
    });
  });

  test('without an inventory, a half-done run starts from its oldest kubelet', () => {
    const { json } = ask(scratch(), ['preflight', '--from-tag', 'v2.27.1'], { server: NEW });
    expect(json).toMatchObject({ start: { kubeVersion: OLD }, progress: 'partial' });
  });

  test('an architecture that the nodes show is planned for, unless --arch contradicts it', () => {
    const warnings = (...flags) =>
      ask(repository(), [...PREFLIGHT, ...flags], { nodes: { w1: { info: { architecture: 'arm64' } } } }).warnings;
    expect(warnings()).not.toContain('architecture-differs');
    expect(warnings('--arch', 'amd64')).toContain('architecture-differs');
  });

  const system = (osImage, kernelVersion = '5.15.0') => ({ each: { info: { osImage, kernelVersion } } });

  test.each([
    [{ nodes: { extra: {} } }, [], 'node-not-in-inventory'],
    [{ nodes: { extra: { version: '1.28.1' } } }, ['version-skew'], 'node-not-in-inventory'],
    [{ nodes: { w1: null } }, [], 'host-without-node'],
    [{ nodes: { cp: null, w1: null, w2: null, other: {} } }, ['wrong-cluster']],
    [{ each: { info: { containerRuntimeVersion: 'docker://24.0.1' } } }, ['runtime-differs']],
    [{ each: { info: { containerRuntimeVersion: 'containerd://1.6.0' } } }, [], 'component-differs'],

    [{ nodes: { w1: { info: { architecture: 's390x' } } } }, ['architecture-differs']],
    [system('Debian GNU/Linux 10 (buster)'), [], 'os-dropped'],
    [system('Rocky Linux 8.10 (Green Obsidian)', '4.18.0-553'), [], 'kernel-too-old'],
  ])('%j', (state, blockers, warning?) => {
    const result = ask(repository(), PREFLIGHT, state);
    expect(result.blockers).toEqual(blockers);
    if (warning) expect(result.warnings).toContain(warning);
  });

  test('the nodes answer what the plan alone could not check', () => {
    const open = (state) =>
      ask(repository(), ['preflight', '--from-tag', 'v2.28.1', '--from', NEW], {
        version: NEW,
        ...state,
      }).json.notChecked.map(({ code }) => code);
    expect(open({})).not.toContain('containerd-needs-newer-glibc');
    expect(open(system('Talos (v1.8.0)'))).toEqual(
      expect.arrayContaining(['containerd-needs-newer-glibc', 'node-os-not-checked']),
    );
  });

  test('an operating system blocks the run that fails on it, and warns before', () => {
    const el8 = system('AlmaLinux 8.10', '4.18.0-553');
    const early = ask(repository(), ['preflight'], el8);
    expect(early.blockers).toEqual([]);
    expect(early.find('el8-python-too-old').message).toMatch(/^In run 2/);
    expect(early.warnings).toContain('cgroup-v1-refused');

    const late = ['preflight', '--from-tag', 'v2.28.1', '--from', NEW];
    const expected = ['el8-python-too-old', 'containerd-needs-newer-glibc', 'kernel-too-old'];
    expect(ask(repository(), late, { ...el8, version: NEW }).blockers).toEqual(expected);
    const variables = 'containerd_static_binary: true\nkubeadm_ignore_preflight_errors: [SystemVerification]\n';
    expect(ask(repository({ variables }), late, { ...el8, version: NEW }).blockers).toEqual(expected.slice(0, 1));
  });
});

describe("the inventory's drains", () => {
  test('go in its order, the control plane first', () => {
    const cwd = repository();
    expect(drains(ask(cwd, PREFLIGHT, { objects: STUCK }))).toEqual(['1 cp ok', '2 w2 ok', '3 w1 blocked']);
    expect(drains(ask(cwd, [...PREFLIGHT, '--serial', '100%'], { objects: CALM }))).toEqual([
      '1 cp ok',
      '2 w2 ok',
      '2 w1 ok',
    ]);
    expect(ask(cwd, [...PREFLIGHT, '-e', 'serial=2']).json.serial).toBe('2');
    expect(ask(cwd, [...PREFLIGHT, '--serial', 'half']).status).toBe(2);
  });

  test.each([
    ['drain_nodes: false', 'skipped', 0],
    ['drain_pod_selector: app!=web', 'ok', 0],
    ['drain_fallback_enabled: true', 'ok', 0],
    ['upgrade_node_fail_if_drain_fails: false', 'blocked', 0],
    ['drain_nodes: "{{ ansible_hostname }}"', 'blocked', 1],
  ])('follow %s on one host', (line, drain, status) => {
    const result = ask(repository({ files: { 'inventory/prod/host_vars/w1.yml': line } }), PREFLIGHT, {
      objects: STUCK,
    });
    expect([drains(result), result.status]).toEqual([['1 cp ok', '2 w2 ok', `3 w1 ${drain}`], status]);
  });

  test('find a node by kube_override_hostname', () => {
    const cwd = repository({
      files: { 'inventory/prod/host_vars/w1.yml': 'kube_override_hostname: "{{ inventory_hostname }}.LAN"' },
    });
    expect(drains(ask(cwd, PREFLIGHT, { nodes: { w1: null, 'w1.lan': {} }, objects: CALM }))).toContain('3 w1.lan ok');
  });

  test('are unknown without pods, and can be waived', () => {
    const cwd = repository();
    expect(ask(cwd, PREFLIGHT, { hasPods: false }).json).toMatchObject({
      verdict: 'incomplete',
      nodes: [{ drain: 'unknown' }, {}, {}],
    });
    expect(ask(cwd, [...PREFLIGHT, '--ignore', 'drain-blocked'], { objects: STUCK })).toMatchObject({
      status: 0,
      json: { verdict: 'pass' },
    });
  });
});

test('a manifest on stdin blocks the run that removes its API, until that API is gone', () => {
  const cwd = repository({
    files: { 'old.json': cluster(), 'new.json': cluster({ server: NEW, objects: [pod('web-1', 'w1')] }) },
  });
  const input = 'apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\n';
  const run = (file) => kplanJson(cwd, [...PREFLIGHT, '--manifests', '-', '--snapshot', file], { input });
  expect(run('old.json')).toMatchObject({
    status: 1,
    json: { removedApis: [{ source: 'manifest', removedIn: '1.32', line: 1 }] },
  });
  expect(run('new.json').status).toBe(0);
});

test('each format leads with the verdict, and keeps names as text', () => {
  const cwd = repository({
    files: { 'now.json': cluster({ objects: [...STUCK, pod('<b>\x1b[2J', 'w2', { owner: null })] }) },
  });
  const output = (format) => kplan(cwd, [...PREFLIGHT, '--snapshot', 'now.json', '--format', format]).stdout;
  expect(output('terminal')).toMatch(/^FAIL {2}prod: not ready[^\x1b]*$/);
  expect(output('markdown')).toMatch(/^## FAIL: prod[^<]*\| 3 \| w1 \| blocked \| shop\/web-1 \|[^<]*$/);
  expect(output('prometheus').match(/^kplan_(removed|blocked).*/gm)).toEqual([
    'kplan_removed_api_objects{cluster="prod",namespace=""} 0',
    'kplan_blocked_drains{cluster="prod",namespace="shop"} 1',
  ]);
});

describe('kubectl', () => {
  function withKubectl(script) {
    const folder = scratch({ kubectl: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, 'kubectl'), 0o755);
    return { env: { PATH: `${folder}${delimiter}${process.env.PATH}` } };
  }

  test('that is missing, fails or hangs is exit 2', () => {
    const run = (options, ...more) => kplanJson(scratch(), ['preflight', '--from-tag', 'v2.27.1', ...more], options);
    expect(run({ env: { PATH: scratch() } })).toMatchObject({
      status: 2,
      json: { error: { code: 'missing-program' } },
    });
    expect(run(withKubectl('echo "error: You must be logged in" >&2; exit 1')).stderr).toContain('must be logged in');
    expect(run(withKubectl('exec sleep 60'), '--timeout', '1').stderr).toContain(
      'no answer for its own settings within 1 s',
    );
    expect(run(withKubectl('echo "<html>"')).stderr).toContain('is not JSON');
  });

  test("keeps the path of the context's server", () => {
    const cwd = repository();
    const options = withKubectl(
      `[ $1 = config ] && echo https://gateway.example.test/k8s/clusters/a/ && exit; echo "$3" >> calls; echo '{"items": []}'`,
    );
    expect(kplan(cwd, ['snapshot'], options).status).toBe(0);
    expect(new Set(read(cwd, 'calls').match(/^.{17}/gm))).toEqual(
      new Set(['/k8s/clusters/a/v', '/k8s/clusters/a/r', '/k8s/clusters/a/a', '/k8s/clusters/a/m']),
    );
  });

  test('needs a context for each of several clusters', () => {
    const config = '  - {name: lab, inventory: [inventory/lab/hosts.ini], kubespray: v2.27.1, context: -lab}\n';
    const cwd = repository({ config, files: { 'inventory/lab/hosts.ini': '[kube_control_plane]\ncp\n' } });
    const options = withKubectl(`echo "$*" >> calls; echo '{"items": []}'`);
    expect(kplanJson(cwd, ['preflight', '--cluster', 'prod'], options).json.error.code).toBe('context-needed');
    expect(kplanJson(cwd, ['preflight', '--cluster', 'prod', '--context', ''], options).status).toBe(2);
    expect(kplan(cwd, ['snapshot', '--cluster', 'lab'], options).status).toBe(0);
    for (const call of read(cwd, 'calls').trim().split('\n'))
      expect(call).toMatch(/^(?:get --raw|config view --minify) .+ --context=-lab$/);
  });
});

test('a snapshot goes to stdout or a file, and is judged like its source', () => {
  const cwd = repository();
  const direct = ask(cwd, PREFLIGHT, { objects: STUCK }).json;
  const { stdout, stderr } = kplan(cwd, ['snapshot', ...RUN, '--snapshot', 'now.json']);
  expect(stderr).toContain(`Start: v2.27.1 / ${OLD}`);
  write(cwd, { 'printed.json': stdout });
  expect(kplanJson(cwd, ['snapshot', '--snapshot', 'now.json', '-o', 'saved.gz']).json.counts).toEqual({
    nodes: 3,
    pods: 1,
  });
  for (const file of ['printed.json', 'saved.gz'])
    expect(kplanJson(cwd, [...PREFLIGHT, '--snapshot', file]).json).toEqual(direct);
  expect(kplan(cwd, ['snapshot', '--snapshot', 'now.json', '-o', 'absent/x']).stderr).toContain(
    'absent/x cannot be written: no such file',
  );
});
