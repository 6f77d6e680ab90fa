import { diffArrays } from 'diff';
import { beforeAll, expect, test } from 'vitest';
import { MIRROR_HOST } from './layout.js';
import { type MirrorRequest, mirrorRequests, type TaskResult, taskResults } from './rig/journal.js';
import { Lab } from './rig/lab.js';
import { freezeKubernetes } from './steps/cluster.js';
import { ask, CLONE, initialise, rehearse, TARGET } from './steps/kplan.js';
import { gatherFacts, type NodeContents, probe } from './steps/probe.js';
import type { Change, Results } from './steps/results.js';
import { goTo } from './steps/start.js';

// What kplan says before the run, against what the runbook's first batch did to the control-plane node.

const NODE = 'node1';

let before: NodeContents;
let after: NodeContents;
let tasks: TaskResult[];
let requests: MirrorRequest[];
let downloads: Results['downloads']['runs'][number];
let changes: Change[];

beforeAll(async () => {
  const lab = await Lab.open();
  try {
    await goTo(lab, 'halfway');
    await freezeKubernetes(lab);
    [tasks, requests, after] = [taskResults(), mirrorRequests(), await probe(lab, NODE)];
    await goTo(lab, 'installed');
    await freezeKubernetes(lab);
    before = await probe(lab, NODE);
    await initialise(lab);
    downloads = (await ask(lab, 'downloads', ...CLONE, ...TARGET)).runs[0]!;
    const rehearsal = await rehearse('--facts', await gatherFacts(lab));
    changes = rehearsal.changes.filter(({ hosts, path }) => hosts.includes(NODE) && path.startsWith('/'));
  } finally {
    await lab.close();
  }
});

/** As `kplan downloads` names them. The layers of an image and apt's requests are left out. */
function fetched(): string[] {
  return requests.flatMap(({ path }) => {
    if (path.startsWith('/files/')) return `http://${MIRROR_HOST}${path}`;
    const [, image, tag] = /^\/v2\/(.+)\/manifests\/([^:]+)$/.exec(path) ?? [];
    return image ? `${MIRROR_HOST}/${image}:${tag}` : [];
  });
}

test('the node fetched all that `downloads` lists as new, and nothing that it does not list', () => {
  const listed = [...downloads.files.map((file) => ({ ...file, name: file.url })), ...downloads.images];
  const fresh = listed.filter((item) => item.new).map(({ name }) => name);
  expect(fresh.length).toBeGreaterThan(10);
  expect(fresh.filter((name) => !fetched().includes(name))).toEqual([]);
  expect(fetched().filter((name) => !listed.some((item) => item.name === name))).toEqual([]);
});

/** Sorted, since two programs may align the same change differently. */
function realChange(path: string): string[] {
  return diffArrays(before.files[path] ?? [], after.files[path] ?? [])
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.map((line) => `${added ? '+' : '-'}${line}`))
    .sort();
}

test('each file changed by the lines that `rehearse` shows', () => {
  expect(changes.length).toBeGreaterThan(0);
  for (const { path, diff } of changes) expect.soft(diff.match(/^[-+].*/gm)?.sort(), path).toEqual(realChange(path));
});

test('`rehearse` shows every file that a template or a copy changed, but for backups', () => {
  const changed = tasks
    .filter(({ host, module }) => host === NODE && ['template', 'copy'].includes(module))
    .flatMap(({ changedFiles }) => changedFiles)
    .filter((path) => !path.endsWith('.old') && realChange(path).length > 0);
  expect(changed.length).toBeGreaterThan(0);
  expect(changed.filter((path) => !changes.some((change) => change.path === path))).toEqual([]);
});

test('the services that restarted are those that `rehearse` names, and those that get a new program', () => {
  const predicted = changes.flatMap(({ restarts }) => restarts);
  const restarted = Object.keys(after.started).filter((service) => after.started[service] !== before.started[service]);
  expect(predicted.length).toBeGreaterThan(0);
  // A rehearsal compares text files, so it need not see a restart for a new program.
  expect(new Set(restarted)).toEqual(new Set([...predicted, 'etcd', 'kubelet']));
});
