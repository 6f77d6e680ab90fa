import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KUBEADM } from '../../src/features/preflight/kubeadm/knowledge.js';
import { compareVersions } from '../../src/model/version.js';
import { kubernetesPrograms } from '../support/control-plane.js';

// data/kubeadm.json, against its sources.

const CLONE = process.env.KUBESPRAY_CLONE;
const git = (...args) => execFileSync('git', ['-C', CLONE, ...args], { encoding: 'utf8' });
const tags = () =>
  git('tag')
    .split('\n')
    .filter((tag) => /^v2\.(?:[2-9]\d)\.\d+$/.test(tag));
const ROLE = 'roles/kubernetes/control-plane';

function templatesOf(tag) {
  const names = git('ls-tree', '--name-only', `${tag}:${ROLE}/templates`).match(/^kubeadm-config.*/gm);
  return names.map((name) => git('show', `${tag}:${ROLE}/templates/${name}`)).join('');
}

test.skipIf(!CLONE)('each trait starts at the tag whose upgrade task has it', () => {
  for (const tag of tags()) {
    const task = git('show', `${tag}:${ROLE}/tasks/kubeadm-upgrade.yml`);
    // With an UpgradeConfiguration in its file, kubeadm still takes the rest from the cluster.
    const passesClusterConfig =
      /^ {4}--config=/m.test(task) && !templatesOf(tag).includes('kind: UpgradeConfiguration');
    const has = Object.fromEntries(
      Object.entries(KUBEADM.since).map(([trait, since]) => [trait, compareVersions(tag, since) >= 0]),
    );
    expect(has, tag).toEqual({
      enforcesChecks: !task.includes('--ignore-preflight-errors=all'),
      readsConfigMap: !passesClusterConfig,
      uploadsConfig: task.includes('upload-config'),
    });
  }
});

test.skipIf(!CLONE)("every flag of Kubespray's templates is known, so that none is taken for drift", () => {
  for (const tag of tags()) {
    const text = templatesOf(tag);
    for (const { section, always, values, switches } of Object.values(KUBEADM.components)) {
      const blocks = [...text.matchAll(new RegExp(`^${section}:\\n  extraArgs:\\n(.*?)^ {0,2}[a-z-]\\S`, 'gms'))];
      const flags = blocks.flatMap(
        ([, block]) => block.match(/(?<=^ {2}- name: )[a-z][\w-]+$|(?<=^ {4})(?!value)[a-z][\w-]+(?=:)/gm) ?? [],
      );
      expect(flags.length, `${tag} ${section}`).toBeGreaterThan(0);
      const isKnown = (flag) =>
        always.includes(flag) || flag in values || Object.keys(switches).some((start) => flag.startsWith(start));
      expect(
        flags.filter((flag) => !isKnown(flag)),
        `${tag} ${section}`,
      ).toEqual([]);
    }
  }
});

test.skipIf(!kubernetesPrograms()).each(['1.31', '1.32'])('kubeadm %s has the CoreDNS of the table', (minor) => {
  const kubeadm = (line) =>
    execFileSync(join(kubernetesPrograms(minor), 'kubeadm'), line.split(' '), { encoding: 'utf8' }).trim();
  const version = kubeadm('version --output=short');
  const [, target] = Object.entries(KUBEADM.corefile.targetFrom).findLast(
    ([from]) => compareVersions(from, version) <= 0,
  );
  expect(kubeadm(`config images list --kubernetes-version=${version}`)).toContain(`/coredns:v${target}\n`);
});
