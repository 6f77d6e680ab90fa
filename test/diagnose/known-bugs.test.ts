import { expect, test } from 'vitest';
import { diagnosed, fatal, KUBEADM } from './logs.js';
import { inventory } from './model.js';

const at = (tag: string, version: string, variables: string) => ({
  files: { ...inventory(), 'inventory/c/group_vars/all.yml': variables },
  args: ['--from-tag', tag, '--from', version],
});

test('a known bug is certain only where the task, the error, the release and the inventory agree', async () => {
  const log = fatal('kubernetes-apps/metallb : MetalLB | Layout', 'cp1', { msg: "'metallb_namespace' is undefined" });
  const code = 'metallb-namespace-undefined';
  const ofBug = async (options) =>
    (await diagnosed(log, options)).causes.filter(
      (cause) => cause.startsWith(code) || cause.startsWith('variable-undefined'),
    );
  expect(await ofBug(at('v2.29.1', '1.33.4', 'metallb_enabled: true\n'))).toEqual([code]);
  expect(await ofBug(at('v2.29.1', '1.33.4', ''))).toEqual(['variable-undefined', `${code}?`]);
  expect(await ofBug(at('v2.30.0', '1.34.3', 'metallb_enabled: true\n'))).toEqual(['variable-undefined']);
  expect(await ofBug({ files: {}, args: [] })).toEqual(['variable-undefined', `${code}?`]);
});

test('a bug that only makes a wait run out is possible at most, and only for its inventory', async () => {
  const log = fatal(KUBEADM, 'cp1', { stderr: "couldn't upgrade control plane" });
  const plugins = 'kube_apiserver_enable_admission_plugins: [PersistentVolumeLabel]\n';
  expect((await diagnosed(log, at('v2.30.0', '1.34.3', plugins))).causes).toEqual([
    'kubeadm-timed-out',
    'volume-label-plugin-removed?',
  ]);
  expect((await diagnosed(log, at('v2.30.0', '1.34.3', ''))).causes).toEqual(['kubeadm-timed-out']);
});

test('without its task, a known bug is possible at most, and only for its inventory', async () => {
  const log = fatal('', 'cp1', { msg: "'metallb_namespace' is undefined" });
  const causes = async (options) => (await diagnosed(log, options)).causes;
  const fitting = await causes(at('v2.29.1', '1.33.4', 'metallb_enabled: true\n'));
  expect(fitting).toEqual(['variable-undefined', 'metallb-namespace-undefined?']);
  expect(await causes({ files: {}, args: [] })).toEqual(['variable-undefined']);
});
