import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isDeclared } from '../../src/catalog/release.js';
import { readPlaybook } from '../../src/workspace/playbooks.js';
import { git } from '../support/files.js';
import { kplanJson } from '../support/kplan.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { newCatalog, requirements } from '../support/repositories.js';
import { scratch } from '../support/scratch.js';

const catalog = newCatalog();
const lines = [...new Set(catalog.refs.map(({ line }) => line))];
const OPTIONS = ['--batch-size', '1', '--serial', '1', '--confirm', '--pause', '5', '--os-upgrade'];
const HOSTS = '[kube-master]\ncp\n[etcd]\ncp\n[kube-node]\nw\n[k8s-cluster:children]\nkube-master\nkube-node\n';

const asks = (...args) => spawnSync('git', args, { cwd: KUBESPRAY_CLONE }).status === 0;

/** A run into each line: from the line before it, and for the first, from its first tag. */
function runInto(line: string, pin: (tag: string) => Record<string, string> = () => ({})) {
  const to = catalog.refs.findLast((ref) => ref.line === line);
  const from = catalog.refs.findLast((ref) => ref.line === lines[lines.indexOf(line) - 1]) ?? catalog.refs[0];
  const cwd = scratch({
    'c/hosts.ini': HOSTS,
    'c/group_vars/all.yml': 'files_repo: https://m.example\n',
    ...pin(from.tag),
  });
  const { json } = kplanJson(cwd, [
    'runbook',
    '-i',
    'c/hosts.ini',
    '--from-tag',
    from.tag,
    '--to-tag',
    to.tag,
    ...OPTIONS,
  ]);
  const run = json.runs.at(-1);
  expect(run.tag).toBe(to.tag);
  const steps = [...run.prepare, ...run.execute];
  return { commit: to.commit, steps, text: (some = steps) => some.flatMap(({ commands }) => commands).join('\n') };
}

test.skipIf(!KUBESPRAY_CLONE).each(lines)('every path and variable of a runbook exists in line %s', (line) => {
  const { commit, steps, text } = runInto(line);
  const paths = [...text().matchAll(/(?:--become |bash |-r "\$KUBESPRAY_DIR\/)([\w][\w./-]+)/g)].map(
    ([, path]) => path,
  );
  expect(paths).toEqual(expect.arrayContaining(['upgrade-cluster.yml', 'requirements.txt']));
  expect(paths.filter((path) => !asks('cat-file', '-e', `${commit}:${path}`))).toEqual([]);

  // The OS playbook reads its own variables.
  const ofKubespray = text(steps.filter(({ id }) => id !== 'os-update'));
  const passed = [...ofKubespray.matchAll(/ -e '?(?:\{")?(\w+)[="]/g)].map(([, name]) => name);
  const ofEtcd = [...ofKubespray.matchAll(/(\w+) \| default/g)]
    .map(([, name]) => name)
    .filter((name) => !name.startsWith('kplan_'));
  expect(passed).toContain('serial');
  const isThere = (name) => asks('grep', '-qw', name, commit, '--', 'roles', 'playbooks', 'upgrade-cluster.yml');
  expect([...new Set([...passed, ...ofEtcd])].filter((name) => !isThere(name))).toEqual([]);

  // And nothing that the release has is left unused.
  for (const name of ['upgrade_node_confirm', 'upgrade_node_pause_seconds', 'system_upgrade']) {
    expect(passed.includes(name), name).toBe(isThere(name));
  }
});

test.skipIf(!KUBESPRAY_CLONE).each(lines.slice(lines.indexOf('2.23')))('so it does in the collection of %s', (line) => {
  const { commit, text } = runInto(line, (tag) => ({ 'requirements.yml': requirements(tag) }));
  const names = [...new Set([...text().matchAll(/kubernetes_sigs\.kubespray\.(\w+)/g)].map(([, name]) => name))];
  expect(names).toEqual(['facts', 'upgrade_cluster']);
  expect(names.filter((name) => !asks('cat-file', '-e', `${commit}:playbooks/${name}.yml`))).toEqual([]);
  const leftOut = git(KUBESPRAY_CLONE, 'show', `${commit}:galaxy.yml`).includes('requirements*txt');
  expect(text().includes('kubernetes_sigs/kubespray/requirements.txt')).toBe(!leftOut);
});

test("the OS playbook's defaults are Kubespray's", () => {
  const release = catalog.load('v2.31.0');
  const found = [
    ...readPlaybook('os-update.yml').matchAll(/\b((?:drain|upgrade_node)_\w+) \| default\('?([^')]*)'?\)/g),
  ];
  expect(found.length).toBeGreaterThan(10);
  for (const [, name, value] of found) {
    expect([name, isDeclared(release, name), String(release.defaults[name] as string)]).toEqual([name, true, value]);
  }
});
