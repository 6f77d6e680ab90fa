import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read, write } from '../support/files.js';
import { kplan } from '../support/kplan.js';
import { PROGRAMS } from './kubeadm-objects.js';
import { deployment, pod } from './objects.js';
import { ask, cluster, NEW, OLD, repository, RUN, VARIABLES } from './repository.js';

const RECORD = '.kplan-state.yaml';
const system = (name, image, more = {}) => pod(`${name}-1`, 'cp', { namespace: 'kube-system', image, ...more });

const controlPlane = (apiServer) =>
  PROGRAMS.map((name) =>
    system(name, `example.invalid/${name}:v${name === 'kube-apiserver' ? apiServer : NEW}`, { owner: null }),
  );

function prepared(files = {}) {
  const cwd = repository({ files });
  expect(kplan(cwd, ['apply', '--to-tag', 'v2.28.1', '--to', NEW]).status).toBe(0);
  return cwd;
}

test('a finished run passes, and only --record advances the record', () => {
  const cwd = prepared();
  const before = read(cwd, RECORD);
  const done = {
    version: NEW,
    each: { info: { containerRuntimeVersion: 'containerd://2.0.6' } },
    objects: [
      system('coredns', 'mirror.invalid:5000/coredns/coredns:v1.11.3'),
      system('calico-node', `example.invalid/calico/node:v3.29.5@sha256:${'0'.repeat(64)}`),
      system('etcd', 'example.invalid/etcd:3.5.22-0', { owner: null }),
      system('kube-proxy', `example.invalid/kube-proxy:v${NEW}`),
      ...controlPlane(NEW),
    ],
  };
  const { json, status } = ask(cwd, ['verify'], done);
  expect([status, json.run.pending, read(cwd, RECORD)]).toEqual([0, true, before]);
  expect(json.components.map(({ status }) => status)).toEqual(Array(7).fill('ok'));

  expect(ask(cwd, ['verify', ...RUN, '--record'], done).json.recorded).toBe(true);
  expect(read(cwd, RECORD)).toMatch(/tag: v2.28.1\s+kubeVersion: 1.32.8.*uid: the-uid/s);
  expect(ask(cwd, ['verify'], done).json).toMatchObject({ verdict: 'pass', run: null, start: { basis: 'recorded' } });
  // A runbook that resumes asks for the same run again.
  expect(ask(cwd, ['preflight', ...RUN], done)).toMatchObject({ status: 0, json: { progress: 'done' } });
  expect(ask(cwd, ['verify', ...RUN, '--record'], done).status).toBe(0);
  expect(ask(cwd, ['preflight'], { ...done, uid: 'another' })).toMatchObject({
    status: 2,
    json: { error: { code: 'wrong-cluster' } },
  });
});

test('a half-finished run says first what is cordoned, then which nodes remain and how to resume', () => {
  const result = ask(prepared(), ['verify'], {
    version: NEW,
    nodes: { w1: { version: OLD, spec: { unschedulable: true } } },
  });
  expect([result.blockers, result.json.remainingNodes]).toEqual([['node-cordoned', 'run-unfinished'], ['w1']]);
  expect(result.find('run-unfinished').remedy).toMatch(/ansible-playbook .*upgrade-cluster.yml/);
});

test.each([
  [{ nodes: { w1: { ready: false } } }, [], 'node-not-ready'],
  [{ server: OLD }, [], 'run-unfinished'],
  [{ objects: controlPlane(OLD) }, [], 'run-unfinished'],
  [{ objects: [system('coredns', 'example.invalid/coredns:v1.10.1')] }, [], 'component-mismatch'],
  [{ server: null }, [], 'not-recorded'],
  [{ server: OLD }, ['--ignore', 'run-unfinished,not-recorded'], 'not-recorded'],
])('the record stays with %j %j', (state, flags, blocker) => {
  const cwd = prepared();
  const before = read(cwd, RECORD);
  const result = ask(cwd, ['verify', '--record', ...flags], { version: NEW, ...state });
  expect([result.status, result.blockers, read(cwd, RECORD)]).toEqual([1, [blocker], before]);
});

test('a component with no ready pod blocks', () => {
  const objects = [system('coredns', 'example.invalid/coredns:v1.11.3', { ready: false })];
  expect(ask(repository(), ['verify'], { objects }).blockers).toEqual(['component-not-ready']);
});

test('a new tag that neither the cluster nor the pin shows is not recorded', () => {
  const cwd = repository();
  expect(ask(cwd, ['verify', '--to-tag', 'v2.28.1', '--to', OLD, '--record']).blockers).toEqual(['not-recorded']);
  expect(existsSync(join(cwd, RECORD))).toBe(false);
});

test('with nothing pending it checks the present state, or the one that the flags name', () => {
  const cwd = repository();
  expect(ask(cwd, ['verify']).json).toMatchObject({ verdict: 'pass', expected: { tag: 'v2.27.1', kubeVersion: OLD } });
  expect(ask(cwd, ['verify', '--to-tag', 'v2.29.1', '--to', '1.33.7'], { version: '1.33.7' }).status).toBe(0);
  expect(ask(cwd, ['verify', '--to-tag', 'v2.29.1', '--to', '1.33.7']).blockers).toEqual(['run-unfinished']);
});

test('--before shows what the run cost', () => {
  const cwd = repository();
  const kept = [pod('web-1', 'w1'), deployment('scaled', 5, 5), deployment('sick', 3, 1)];
  const cordoned = { cp: { spec: { unschedulable: true } } };
  const objects = [...kept, pod('tool', 'w1', { owner: null }), deployment('api', 3, 3), deployment('gone', 1, 1)];
  write(cwd, { 'before.json': cluster({ nodes: cordoned, objects }), 'other.json': cluster({ uid: 'another' }) });
  const result = ask(cwd, ['verify', '--before', 'before.json'], {
    nodes: { ...cordoned, w1: { uid: 'new' }, w2: null },
    objects: [pod('web-2', 'cp'), deployment('scaled', 2, 2), deployment('sick', 3, 1), deployment('api', 3, 2)],
  });
  expect(result.blockers).toEqual(['node-missing', 'node-replaced', 'workload-degraded']);
  expect(result.warnings).toEqual(['node-cordoned', 'host-without-node', 'workload-missing', 'pod-lost']);
  expect(ask(cwd, ['verify', '--before', 'other.json']).json.error.code).toBe('wrong-cluster');
});

test('a run that was made pending by hand is told of the edits that it lacks', () => {
  const cwd = repository();
  write(cwd, { 'kplan.yaml': read(cwd, 'kplan.yaml').replace('v2.27.1', 'v2.28.1') });
  const result = ask(cwd, ['preflight']);
  expect(result.json.run).toMatchObject({ pending: true, tag: 'v2.28.1' });
  expect(result.find('run-not-prepared').message).toContain(VARIABLES);
});
