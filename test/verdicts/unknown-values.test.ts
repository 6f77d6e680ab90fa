import { expect, test } from 'vitest';
import { budget, pod } from '../cluster/objects.js';
import { write } from '../support/files.js';
import { judge } from '../support/in-process.js';
import { HOSTS, merge, nodesAt, outside, prod, RECORD, replace, VARS } from '../support/prod.js';
import { scratch } from '../support/scratch.js';

const UNKNOWN = `"{{ lookup('file', 'x') }}"`;
const REVIEW = 'review --base main';

test("a change cannot hide a component's downgrade by rewriting the record too", async () => {
  const folder = prod('v2.31.0', '1.35.4', 'etcd_version: 3.6.7');
  await judge(folder, 'init');
  merge(folder);
  for (const file of [VARS, RECORD]) replace(folder, file, '3.6.7', '3.5.26');
  expect((await judge(folder, REVIEW)).blockers).toContain('etcd-downgrade');
});

test('nor is it a pass where the running version is not known', async () => {
  const folder = prod('v2.31.0', '1.35.4', `etcd_version: ${UNKNOWN}`);
  replace(folder, VARS, UNKNOWN, '3.5.26');
  expect((await judge(folder, REVIEW)).outcome).toBe('incomplete');
});

test('without an inventory, what -e sets still blocks', async () => {
  const gates = '{"kube_feature_gates":["PodSecurity=true"]}';
  expect((await judge(scratch(), `path --from-tag v2.30.0 --from 1.34.3 -e ${gates}`)).outcome).toBe('fail');
});

test.each([
  [`containerd_version: 2.1.99\ncontainerd_static_binary: ${UNKNOWN}`, 'component-pin-no-checksum'],
  ["kubeadm_binary_checksum: '{{ my_sum }}'\nmy_sum: sha256:abc", 'kube-checksum-fixed'],
])('%j blocks as its plain form does', async (variables, code) => {
  expect((await judge(prod('v2.30.0', '1.34.3', variables), 'path')).blockers).toContain(code);
});

test('a release that is broken for some clusters is no pass where that cannot be told', async () => {
  const folder = prod('v2.22.1', 'v1.26.5', `calico_datastore: ${UNKNOWN}`);
  replace(folder, 'kplan.yaml', 'v2.22.1', 'v2.23.0');
  expect((await judge(folder, REVIEW)).outcome).not.toBe('pass');
});

test('nor is an even number of etcd members whose excuse is not known', async () => {
  const folder = prod('v2.30.0', '1.34.3', `ignore_assert_errors: ${UNKNOWN}`);
  replace(folder, HOSTS, '[etcd]\ncp1\n', '[etcd]\ncp1\nw1\n');
  expect((await judge(folder, REVIEW)).outcome).toBe('incomplete');
});

test('a runtime that only the workers have is a component', async () => {
  const folder = prod('v2.30.0', '1.34.3', '', { 'inventory/prod/host_vars/cp1.yml': 'container_manager: crio\n' });
  const names = (await judge(folder, 'path')).json.runs[0].components.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['containerd', 'CRI-O']));
});

test('--fail-on does not pass an add-on whose version is too short to look up', async () => {
  const folder = prod('v2.31.0', '1.35.4');
  replace(folder, 'kplan.yaml', 'arch: amd64', 'addons: [ingress-nginx@1.11]');
  const { json } = await judge(folder, 'audit --fail-on critical');
  expect(json.notChecked).toContainEqual(
    expect.objectContaining({ affectsVerdict: true, message: expect.stringContaining('ingress-nginx') }),
  );
});

test('preflight --strict stops where the drains were not checked, unless that is waived', async () => {
  const [folder, preflight] = [
    prod('v2.30.0', '1.34.3'),
    `preflight --snapshot ${outside(nodesAt('1.34.3').replace('PodDisruptionBudgetList', 'List'))}`,
  ];
  const statuses = [];
  for (const flags of ['', '--strict', '--strict --ignore cluster-not-read'])
    statuses.push((await judge(folder, `${preflight} ${flags}`)).status);
  expect(statuses).toEqual([2, 1, 0]);
});

test.each([
  [
    'names that are not known',
    "kube_override_hostname: '{{ ansible_fqdn }}'",
    ['x1', 'x2', 'x3'],
    [],
    'hosts-not-checked',
  ],
  ['a serial that is not known', '', undefined, ['-e', `{"serial": ${UNKNOWN}}`], 'value-unknown'],
])('preflight does not pass with %s', async (_, variables, names, flags, code) => {
  const folder = prod('v2.30.0', '1.34.3', variables);
  write(folder, { 'cluster.json': nodesAt('1.34.3', names, [pod('app', names?.[1] ?? 'w1'), budget('other', 2, 1)]) });
  const { json } = await judge(folder, ['preflight', '--snapshot', 'cluster.json', ...flags]);
  expect(json.notChecked).toContainEqual(expect.objectContaining({ code, affectsVerdict: true }));
});
