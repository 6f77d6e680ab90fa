import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { run } from '../support/in-process.js';
import { encrypted, outside, PASSWORD } from '../support/prod.js';
import { scratch } from '../support/scratch.js';
import { stage } from './support.js';

function withVault(variables: string, vault: string) {
  const { folder, args } = stage(variables, { 'prod/group_vars/k8s_cluster.yml': encrypted(vault) });
  return (format: string) =>
    run(folder, [
      'downloads',
      ...args,
      '--to-tag',
      'v2.41.0',
      '-v',
      '--vault-password-file',
      outside(PASSWORD),
      '--format',
      format,
    ]);
}

/** What the script would give curl and skopeo. */
function callsOf(script: string, env: object) {
  const standIns = 'curl() { echo "$*"; }; skopeo() { echo "$*"; };';
  return spawnSync('bash', ['-c', standIns + script], {
    cwd: scratch(),
    env: { PATH: '/usr/bin:/bin', ...env },
    encoding: 'utf8',
  });
}

test.each([
  ["kubelet_download_url: 'https://m.example.test/{{ own }}/kubelet'", 'zq', 'files/zq/kubelet.part'],
  ["kubelet_download_url: '{{ own }}/kubelet'", 'https://zq.example.test/zq', 'files/zq/kubelet.part'],
  ["kube_image_repo: '{{ own }}/k8s'", 'zq.example.test', 'docker://zq.example.test/k8s/kube-proxy'],
])('%s shows nothing of the vault, and its script reads that from the environment', async (variables, secret, call) => {
  const print = withVault(variables, `own: ${secret}`);
  for (const format of ['table', 'json', 'files', 'images', 'script']) {
    const { stdout, stderr, status } = await print(format);
    expect([status, (stdout + stderr).match(/.*zq.*/g)]).toEqual([0, null]);
  }
  const { stdout: script } = await print('script');
  expect(callsOf(script, { KPLAN_SECRET_OWN: secret }).stdout).toContain(call);
  expect(callsOf(script, {})).toMatchObject({ stdout: '', stderr: expect.stringContaining('KPLAN_SECRET_OWN') });
});

test('a template in the vault is hidden too, and gives no script', async () => {
  const print = withVault('', "kubelet_download_url: 'https://m.example.test/zq/{{ kube_version }}/kubelet'");
  expect((await print('json')).stdout).toMatch(/^(?![^]*zq)[^]*\*\*\*\/1\.45\.1\/kubelet/);
  expect(await print('script')).toMatchObject({ status: 2, stdout: '' });
});
