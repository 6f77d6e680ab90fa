import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { INVENTORY, REPOSITORY } from './layout.js';
import { put, remove } from './programs.js';
import { FACT_CACHE } from './rig/controller.js';
import { clearJournal, failedTasks, type TaskResult, taskResults } from './rig/journal.js';
import { Lab } from './rig/lab.js';
import { freezeKubernetes } from './steps/cluster.js';
import { ask, initialise, prepare, TARGET } from './steps/kplan.js';
import { commit, HOSTS, startPlaybook } from './steps/operator.js';
import { goTo } from './steps/start.js';

// Each test runs only the part of upgrade-cluster.yml that holds its task, and none needs a running API server.

let lab: Lab;

beforeAll(async () => {
  lab = await Lab.open();
  await goTo(lab, 'installed');
  await freezeKubernetes(lab);
  await initialise(lab);
  await prepare(lab);
  await lab.run('git', 'tag', 'prepared');
});

beforeEach(() => lab.run('git', 'reset', '--hard', 'prepared'));

afterAll(() => lab.close());

/** The file's name sorts after lab.yml, so its values win. */
async function setVariables(text: string): Promise<void> {
  put(join(INVENTORY, 'group_vars/all/trial.yml'), `${text}\n`);
  await commit(lab, 'Change a setting');
}

async function tellKplanOf(args: string[]): Promise<void> {
  const file = join(REPOSITORY, 'kplan.yaml');
  const config = parseDocument(readFileSync(file, 'utf8'));
  config.setIn(['clusters', 0, 'ansibleArgs'], args);
  put(file, config.toString());
  await commit(lab, 'Change the arguments');
}

async function applyWorkaround(): Promise<void> {
  await lab.run('kplan', 'apply', ...TARGET);
  await commit(lab, 'Work around a bug');
}

/** What kplan says of a hazard: a finding, or the reason for an edit. */
async function warningsOf(code: string): Promise<string[]> {
  const { findings, edits } = (await ask(lab, 'path', ...TARGET)).runs[0]!;
  const all = [...findings, ...edits.map((edit) => ({ ...edit, message: edit.reason }))];
  return all.filter((each) => each.code === code).map(({ message }) => message);
}

/** kplan's warning has the words `named`, and so has the name or the error of the task at which the run stops. */
async function expectFailure(code: string, named: string, args: string[]): Promise<TaskResult> {
  expect(await warningsOf(code)).toEqual([expect.stringContaining(named)]);
  clearJournal();
  const { status } = await startPlaybook(lab, 'upgrade-cluster.yml', ...args).ended;
  expect(status).toBe(2);
  const failed = failedTasks()[0]!;
  expect(`${failed.task}: ${String(failed.answer?.msg)}`).toContain(named);
  return failed;
}

async function expectSuccess({ host, task }: TaskResult, args: string[]): Promise<void> {
  clearJournal();
  await startPlaybook(lab, 'upgrade-cluster.yml', ...args).succeeds();
  expect(taskResults()).toContainEqual(expect.objectContaining({ host, task, status: 'ok' }));
}

test('boolean-given-as-text', async ({ task: { name: code } }) => {
  const args = ['--tags', 'always', '--limit', 'node2'];
  await setVariables("helm_enabled: 'false'");
  const failed = await expectFailure(code, 'Stop if known booleans are set as strings', args);
  await setVariables('helm_enabled: false');
  expect(await warningsOf(code)).toEqual([]);
  await expectSuccess(failed, args);
});

test('apiserver-lb-name-undefined', async ({ task: { name: code } }) => {
  const args = ['--tags', 'facts', '--limit', 'node1'];
  await setVariables('loadbalancer_apiserver_localhost: false');
  const failed = await expectFailure(code, 'Kubeadm | aggregate all SANs', args);
  await applyWorkaround();
  expect(await warningsOf(code)).toEqual([]);
  await expectSuccess(failed, args);
});

test('default-searchdomains-undefined', async ({ task: { name: code } }) => {
  const args = ['--tags', 'resolvconf', '--limit', 'node2'];
  await setVariables('remove_default_searchdomains: true\nsearchdomains: [lab.test]');
  const failed = await expectFailure(code, "'default_searchdomains' is undefined", args);
  await applyWorkaround();
  expect(await warningsOf(code)).toEqual([]);
  await expectSuccess(failed, args);
});

test('limit-needs-fact-cache', async ({ task: { name: code } }) => {
  const args = ['--tags', 'asserts', '--limit', 'node2'];
  // Without this group, Kubespray derives it from the hosts inside the limit, and its check finds none left out.
  appendFileSync(HOSTS, '[k8s_cluster:children]\nkube_control_plane\nkube_node\n');
  await tellKplanOf(args);
  remove(FACT_CACHE);
  const failed = await expectFailure(code, "Stop if any host not in '--limit' does not have a fact cache", args);
  await startPlaybook(lab, 'playbooks/facts.yml').succeeds();
  await expectSuccess(failed, args);
});

test('checksum-needs-algorithm-prefix', async ({ task: { name: code } }) => {
  const args = ['--tags', 'download', '--limit', 'node2'];
  const checksum = 'lab_checksums.cni[cni_version]';
  await setVariables(`cni_binary_checksum: "{{ ${checksum} | replace('sha256:', '') }}"`);
  const failed = await expectFailure(code, 'Download_file | Download item', args);
  await setVariables(`cni_binary_checksum: "{{ ${checksum} }}"`);
  expect(await warningsOf(code)).toEqual([]);
  await expectSuccess(failed, args);
});
