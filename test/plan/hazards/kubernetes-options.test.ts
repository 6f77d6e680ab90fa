import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { compareVersions, minorOf } from '../../../src/model/version.js';
import { kplanJson } from '../../support/kplan.js';
import { codes } from '../../support/planning.js';
import { findProgram } from '../../support/programs.js';
import { scratch } from '../../support/scratch.js';
import { knowledge, HOSTS, judge } from './support.js';

test.each([
  ['kube_feature_gates', '[AppArmor=true, MemoryQoS=true]', ['MemoryQoS=true']],
  ['kubelet_feature_gates', '["MemoryQoS=true,AppArmor=true"]', ['MemoryQoS=true']],
  ['kube_feature_gates', '[SidecarContainers=false]', []],
  ['kube_feature_gates', '[SidecarContainers=true]', ['SidecarContainers=true']],
  ['kubelet_config_extra_args', '{maxPods: 5, featureGates: {CPUManager: true}}', { maxPods: 5, featureGates: {} }],
  [
    'kubelet_custom_flags',
    '["--feature-gates=AppArmor=true", "--log-dir /x --v=2", "--cloud-config=x"]',
    ['--v=2', '--cloud-config=x'],
  ],
  [
    'kube_kubeadm_apiserver_extra_args',
    '{cloud-provider: external, v: "{{ 2 }}", feature-gates: AppArmor=true}',
    { v: '2' },
  ],
])('into 1.33, %s: %s becomes %j', (name, written, expected) => {
  const { value, fixesLeft } = judge('2.28 2.29', `${name}: ${written}`);
  expect(value(name)).toEqual(expected);
  expect(fixesLeft()).toEqual([]);
});

test.each([
  'ours: [AppArmor=true]; kube_feature_gates: "{{ ours }}"',
  'kube_feature_gates: [MemoryQoS=true]; kubelet_feature_gates: [AppArmor=true]',
])('%s is left to a person', (variables) => {
  const { run, found } = judge('2.28 2.29', variables);
  expect(found('feature-gate-removed')).toMatchObject([{ severity: 'blocker', line: 2 }]);
  expect(run.edits.filter(({ code }) => code === 'feature-gate-removed')).toEqual([]);
});

test.each([
  ['kube_feature_gates', 'v2.27.1', ['upgrade 1.32 drops it', 'upgrade 1.33']],
  ['kube_feature_gates', 'v2.28.1', ['settings 1.32 drops it', 'upgrade 1.33']],
  ['kubelet_feature_gates', 'v2.28.1', ['upgrade 1.33 drops it']],
])('a removed gate in %s goes in time, from %s', (variable, tag, expected) => {
  const folder = scratch({ 'hosts.ini': HOSTS, 'group_vars/all.yml': `${variable}: [AppArmor=true]\n` });
  const { status, json } = kplanJson(folder, `path -i hosts.ini --from-tag ${tag} --to 1.33`.split(' '));
  const drops = (run) => (codes(run.edits).includes('feature-gate-removed') ? ' drops it' : '');
  expect(json.runs.map((run) => `${run.kind} ${minorOf(run.kubeVersion)}${drops(run)}`)).toEqual(expected);
  expect(status).toBe(0);
});

test('gates are listed as not checked for a minor whose list has gaps', () => {
  expect(
    judge('2.31 master', 'kube_feature_gates: [MemoryQoS=true]').said('kubernetes-options-unchecked').join(),
  ).toContain('Kubernetes 1.36');
});

const apiServer = findProgram('kube-apiserver');

test.skipIf(!apiServer)(
  'the installed kube-apiserver refuses the flags of its minor, and takes those of later ones',
  () => {
    const minor = minorOf(spawnSync(apiServer!, ['--version'], { encoding: 'utf8' }).stdout);
    const listed = Object.entries(knowledge.kubernetesOptions.flags['kube-apiserver']).filter(
      ([since]) => compareVersions(since, '1.30') > 0,
    );
    for (const [since, [flag]] of listed) {
      const { stdout, stderr } = spawnSync(apiServer!, [`--${flag}=0`, '--help'], { encoding: 'utf8' });
      expect([flag, (stdout + stderr).includes('unknown flag')]).toEqual([flag, compareVersions(since, minor) <= 0]);
    }
  },
);
