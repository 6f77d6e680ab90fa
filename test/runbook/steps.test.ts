import { expect, test } from 'vitest';
import { kplan, kplanJson } from '../support/kplan.js';
import { inventory, requirements } from '../support/repositories.js';
import { scratch } from '../support/scratch.js';
import { cluster, config, TWO_RUNS } from './rehearsal.js';

const runbook = (files, ...args) => kplanJson(scratch(files), ['runbook', ...args]);
const at = (tag, variables) => ({ ...cluster(undefined, variables), ...config(`kubespray: ${tag}`) });
const USUAL = at('v2.28.1', 'kube_version: 1.32.8\n');
const stepOf = (run, id) => [...run.prepare, ...run.execute].find((step) => step.id.startsWith(id));
const textOf = (run, id) => stepOf(run, id).commands.join('\n');
const codes = (items) => items.map(({ code }) => code);

test("Cilium's migration switch belongs to one step of one run, and the blocker is shown", () => {
  const files = at('v2.27.1', 'kube_version: v1.31.9\nkube_network_plugin: cilium\n');
  const { status, json } = runbook(files, '--to-tag', 'v2.29.1', '--batch-size', '2');
  const withSwitch = json.runs.flatMap((run) =>
    run.execute.filter(({ commands }) => commands.join().includes('cilium_remove_old')).map(({ id }) => [run.tag, id]),
  );
  expect([status, withSwitch]).toEqual([1, [['v2.28.1', 'control-plane']]]);
  for (const format of ['markdown', 'sh']) {
    const { status, stdout } = kplan(scratch(files), ['runbook', '--format', format]);
    expect([status, /blocker\W+cilium-moves-to-helm/.test(stdout)]).toEqual([1, true]);
  }
});

test('options map to the variables that a release has', () => {
  const options = ['--confirm', '--pause', '30', '--os-upgrade'];
  const { json } = runbook(at('v2.21.0', ''), '--to-tag', 'v2.23', ...options);
  const [older, newer] = [json.runs[0], json.runs.at(-1)];
  const asked = 'upgrade-cluster.yml -e upgrade_node_confirm=true -e upgrade_node_pause_seconds=30';
  expect(textOf(older, 'playbook')).toContain(`${asked})`);
  expect(older.execute.map(({ id }) => id).slice(-4)).toEqual(['playbook', 'os-update', 'traffic', 'verify']);
  expect(textOf(newer, 'playbook')).toContain(`${asked} -e system_upgrade=true)`);
  expect(stepOf(newer, 'os-update')).toBeUndefined();
  expect([older.estimate.seconds, newer.estimate.seconds]).toEqual([8 * 398, 4 * 398]);

  const [oldest] = runbook(at('v2.12.0', ''), '--to-tag', 'v2.12', '--batch-size', '1', ...options).json.runs;
  expect(textOf(oldest, 'playbook')).toMatch(/upgrade-cluster.yml\)$/);
  expect(codes(oldest.findings).filter((code) => code === 'option-not-in-release')).toHaveLength(3);
});

test("a limit names the control plane as the run's inventory does", () => {
  const hosts = '[kube-master]\nm\n[etcd]\ne\n[kube-node]\nw\n[k8s-cluster:children]\nkube-master\nkube-node\n';
  const args = ['-i', 'hosts.ini', '--from-tag', 'v2.14.2', '--to-tag', 'v2.29', '--batch-size', '1'];
  const limits = runbook({ 'hosts.ini': hosts }, ...args).json.runs.map((run) => textOf(run, 'control-plane'));
  expect(limits[0]).toContain('--limit kube-master:etcd');
  expect(limits.at(-1)).toContain('--limit kube_control_plane:etcd');
});

test("the user's arguments reach every Ansible command, and an -e among them reaches the plan", () => {
  const files = { ...USUAL, ...config('kubespray: v2.28.1\n    ansibleArgs: [--vault-password-file, pw]') };
  const own = ['-e', 'serial=3', '-e', 'files_repo=https://m.example'];
  const [run] = runbook(files, '--batch-size', '3', '--', ...own).json.runs;
  for (const id of ['etcd', 'facts', 'control-plane', 'workers']) {
    expect(textOf(run, id)).toMatch(new RegExp(`(\\.yml|\\.yaml) --vault-password-file /\\S+/pw ${own.join(' ')}`));
  }
  for (const id of ['apply', 'mirror']) expect(textOf(run, id)).toContain(own.join(' '));
  expect(stepOf(run, 'workers').batches).toEqual([['w1', 'w2', 'w3']]);
  expect(textOf(run, 'preflight')).toContain('--serial 3');
});

test('a limit or tags do not keep the etcd snapshot from being taken', () => {
  const { json } = runbook(USUAL, '--', '-lw1', '--tags', 'node', '-v');
  expect(textOf(json.runs[0], 'etcd')).toMatch(/etcd-snapshot.yml -v\)$/);
  expect(textOf(json.runs[0], 'playbook')).toContain('-lw1 --tags node -v');
  expect(codes(json.notChecked)).toContain('batches-unknown');
});

test.each([
  ['v2.28.1', '', false],
  ['v2.28.1', 'etcd_deployment_type: kubeadm', true],
  ['v2.18.2', 'etcd_kubeadm_enabled: true', true],
  ['v2.16.0', '', false],
])('the etcd snapshot at %s with "%s" uses the certificates of kubeadm: %s', (tag, variables, byKubeadm) => {
  const { json } = runbook(at(tag, variables));
  for (const run of json.runs) expect(textOf(run, 'etcd').includes('"kplan_by_kubeadm":true')).toBe(byKubeadm);
  expect(codes(json.notChecked)).not.toContain('etcd-deployment-unknown');
});

test.each([
  ['kube_image_repo: registry.k8s.io', false],
  ['kube_image_repo: registry.example.org/k8s', true],
  ['kubectl_download_url: "{{ somewhere }}/kubectl"', true],
])('with %s, a mirror is listed: %s', (variables, isMirror) => {
  const { json } = runbook(at('v2.30.0', variables));
  expect(stepOf(json.runs[0], 'mirror') !== undefined).toBe(isMirror);
  expect(codes(json.notChecked).includes('mirror-contents')).toBe(isMirror);
});

test('a shared pin is moved with --all, and each cluster needs its context', () => {
  const files = {
    ...inventory('inventory/a'),
    ...inventory('inventory/b'),
    'requirements.yml': requirements('v2.28.1'),
  };
  const { json } = runbook(files, '--cluster', 'a', ...TWO_RUNS);
  expect(textOf(json.runs[0], 'apply')).toMatch(/^kplan apply --cluster a .* --all$/m);
  expect(codes(json.findings)).toContain('runbook-shared-pin');
  expect(textOf(json.runs[0], 'verify')).toContain('--context "$KUBE_CONTEXT"');
  expect(textOf(runbook(files, '--cluster', 'a', '--context', 'x').json.runs[0], 'verify')).toContain('--context x');
});

test('the present version, given with -e, goes into no command', () => {
  expect(kplan(scratch(USUAL), ['runbook', '-e', 'kube_version=1.32.8']).stdout).not.toContain('kube_version=');
});

test('names stay text in the checklist', () => {
  const files = { ...USUAL, ...cluster(['<b>x', '`a`', 'a\n# b']) };
  const { stdout } = kplan(scratch(files), ['runbook', '--batch-size', '1']);
  expect(stdout.replace(/(`+)[^]*?\1/g, '')).not.toContain('<b>');
  expect(stdout).not.toMatch(/^\s*# b/m);
});

test.each([
  [['--serial', '0'], /--serial is "0"/],
  [['--serial', '120%'], /percentage/],
  [['--batch-size', '0'], /greater than or equal to 1/],
  [['--batch-size', '2', '--', '--limit=w1'], /sets --limit itself/],
  [['--', '-e', '{"kube_version":"1.33.1"}'], /Name the target with --to/],
  [['--', '-i', 'other'], /before the --/],
  [['--context', ''], /--context is empty/],
  [['--format', 'os-playbook', '--serial', '2'], /no use for --serial/],
])('refuses %j', (args, message) => {
  expect(kplan(scratch(USUAL), ['runbook', ...args])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
