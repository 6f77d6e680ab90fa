import { isUnknown, surely, valueIfKnown } from '../../ansible/reading.js';
import { isTrue, toText } from '../../ansible/value.js';
import { isRead } from '../../catalog/release.js';
import type { Settings } from '../../inventory/settings.js';
import { TASK_CHOICES } from './ansible-arguments.js';
import type { Ansible } from './ansible.js';

import type { RunContext } from './request.js';
import { command, type Step } from './runbook.js';

/** `host`, `docker` or `kubeadm`. Undefined where the inventory's value cannot be read. */
export function etcdDeployment(settings: Settings): string | undefined {
  const members = settings.hosts('etcd').slice(0, 1);
  const [byKubeadm] = isRead(settings.release, 'etcd_kubeadm_enabled') ? settings.read('etcd_kubeadm_enabled') : [];
  if (byKubeadm && surely(byKubeadm, isTrue)) return 'kubeadm';
  if (byKubeadm && isUnknown(byKubeadm)) return undefined;
  const readings = [...settings.read('etcd_deployment_type', members), ...settings.read('etcd_deployment_type')];
  const types = readings.map((reading) => toText(valueIfKnown(reading) ?? ''));
  return ['kubeadm', types[0]].find((type) => type && types.includes(type) && /^(host|docker|kubeadm)$/.test(type));
}

export function etcdArguments(deployment: string | undefined): string[] {
  return deployment === 'kubeadm' ? ['-e', '{"kplan_by_kubeadm":true}'] : [];
}

export function etcdSnapshotStep({ before, runFolder }: RunContext, ansible: Ansible): Step {
  const deployment = etcdDeployment(before);
  const path = `${runFolder}/etcd-snapshot.yml`;
  const member = deployment === 'kubeadm' ? 'control-plane node' : 'etcd member';
  return {
    id: 'etcd',
    title: `Take an etcd snapshot (deployment type ${deployment ?? 'unknown'})`,
    notes: [
      `It is saved on the first ${member}, in \`/var/backups/kplan\` unless \`etcd_backup_prefix\` is set. It holds every Secret: copy it, and the \`.members\` file beside it, to a safe place off that host.`,
    ],
    actions: [
      command(['kplan', 'runbook', '--format', 'etcd-playbook'], { output: path }),
      ansible.play(ansible.path(path), etcdArguments(deployment), ['--limit', ...TASK_CHOICES]),
    ],
    repeat: 'always',
    skippable: true,
  };
}
