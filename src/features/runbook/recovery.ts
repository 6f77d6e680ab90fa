import { toText } from '../../ansible/value.js';
import type { Settings } from '../../inventory/settings.js';
import { readShipped } from '../../model/package-root.js';
import { shellLine, shellWord } from '../../model/shell.js';
import { minorsBetween } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { etcdDeployment } from './etcd-snapshot.js';
import type { RunContext } from './request.js';
import type { Step } from './runbook.js';

// What an operator needs when a run has failed. None of it is run by the script.

function byHand(id: string, title: string, notes: string[], lines: readonly string[] = []): Step {
  return {
    id,
    title,
    notes,
    actions: lines.length > 0 ? [{ kind: 'text', text: lines.join('\n') }] : [],
    repeat: 'by-hand',
  };
}

function waysBack({ run, clusterFlags }: RunContext): Step[] {
  const etcd = run.components.find(({ variable }) => variable === 'etcd_version');
  const crossesMinor = etcd?.from && etcd.to && minorsBetween(etcd.from, etcd.to) > 0;
  return [
    byHand('repeat', 'Repeat the run', [
      'This is the way out of almost every failure. Each step of Execute may be repeated, and finished nodes stay upgraded. Fix the cause, uncordon any node that was left cordoned, and start at the top of Execute.',
      ...(run.oneTimeArgs.length > 0
        ? [`Leave out \`${shellLine(run.oneTimeArgs)}\` if the task that needs it has succeeded.`]
        : []),
    ]),
    byHand(
      'undo',
      'Give the run up, before the control plane moves',
      [
        `Until the playbook reaches its etcd play, it has only downloaded files and prepared the hosts. Revert the commit of the edits, bring Kubespray back to ${run.from.tag}, and set the record back.`,
        `etcd is upgraded before the control plane.${crossesMinor ? ` While one member still runs ${etcd.from}, the others can go back to it. Once all run ${etcd.to}, only etcd's own downgrade procedure (\`etcdctl downgrade\`) or a snapshot leads back, and the playbook does neither.` : ''} Once an API server runs ${run.kind === 'settings' || run.from.kubeVersion === run.kubeVersion ? 'with the new settings' : run.kubeVersion}, finish the run.`,
      ],
      [
        shellLine([
          'kplan',
          'record',
          ...clusterFlags.filter((word, at) => ![word, clusterFlags[at - 1]].includes('--ignore')),
          '--from-tag',
          run.from.tag,
          '--from',
          run.from.kubeVersion,
        ]),
      ],
    ),
  ];
}

/** Where the hosts differ, or the value is not known, the operator's shell must supply it. */
function folderOn(settings: Settings, hosts: readonly string[], name: string, usual: string): string {
  const [reading, other] = settings.read(name, hosts);
  if (reading?.status === 'unset' && !other) return usual;
  const isKnown = reading?.status === 'known' && !other && !reading.secret;
  return isKnown ? shellWord(toText(reading.value)) : `"\${${name.toUpperCase()}:?set it to ${name} of this host}"`;
}

function restoreSteps({ before }: RunContext): Step[] {
  const deployment = etcdDeployment(before);
  const isPod = deployment === 'kubeadm';
  const controlPlane = before.hosts('kube_control_plane');
  const members = isPod ? controlPlane : before.hosts('etcd');
  const on = (kind: string, hosts: readonly string[]): string =>
    `As root on every ${kind}${before.hasHosts ? ` (${listWords(hosts, 7)})` : ''}.`;
  const config = folderOn(before, controlPlane, 'kube_config_dir', '/etc/kubernetes');
  const [running, stopped] = [
    folderOn(before, controlPlane, 'kube_manifest_dir', `${config}/manifests`),
    `${config}/stopped`,
  ];
  const pods = '{kube-apiserver,kube-controller-manager,kube-scheduler}.yaml';
  const setting = (flag: string, variable: string): string =>
    isPod ? `$(sed -n 's/^ *- --${flag}=//p' ${stopped}/etcd.yaml)` : `$(sed -n 's/^${variable}=//p' /etc/etcd.env)`;
  const restore = [
    'set -eu',
    ': "${SNAPSHOT:?set it to the path of the snapshot}"',
    `bin=${folderOn(before, members, 'bin_dir', '/usr/local/bin')}`,
    `name=${setting('name', 'ETCD_NAME')}`,
    `data=${setting('data-dir', 'ETCD_DATA_DIR')}`,
    ...readShipped('runbook/etcd-restore.bash').trimEnd().split('\n'),
  ];
  return [
    byHand(
      'restore-stop-api',
      `Restore etcd (deployment type ${deployment ?? 'unknown, taken as host'}): stop the control plane`,
      [
        'Restore only if etcd has lost its data, or its quorum for good. All that was written since the snapshot is lost, and the programs on the nodes stay as they are. Finish each step on all its hosts before the next.',
        on('control-plane node', controlPlane),
      ],
      [`mkdir -p ${stopped} && mv ${running}/${pods} ${stopped}/`],
    ),
    byHand(
      'restore-stop-etcd',
      'Stop etcd',
      [on('etcd member', members)],
      isPod
        ? [`mv ${running}/etcd.yaml ${stopped}/`, "while ss -ltn | grep -q ':2379 '; do sleep 1; done"]
        : ['systemctl stop etcd'],
    ),
    byHand(
      'restore-data',
      'Restore the data',
      [
        `${on('etcd member', members)} Copy the same snapshot and its \`.members\` file to each, and set \`SNAPSHOT\` to its path. The old data stays beside the new.`,
      ],
      ['(', ...restore.map((line) => `  ${line}`), ')'],
    ),
    byHand(
      'restore-start-etcd',
      'Start etcd',
      [`${on('etcd member', members)} A member waits for a quorum.`],
      [isPod ? `mv ${stopped}/etcd.yaml ${running}/` : 'systemctl start --no-block etcd'],
    ),
    byHand(
      'restore-start-api',
      'Start the control plane',
      [`${on('control-plane node', controlPlane)} Then run \`kplan preflight\`, and repeat the run.`],
      [`mv ${stopped}/${pods} ${running}/ && systemctl restart kubelet`],
    ),
  ];
}

export function isRestore({ id }: Step): boolean {
  return id.startsWith('restore-');
}

export function recoverySteps(context: RunContext): Step[] {
  return [...waysBack(context), ...restoreSteps(context)];
}
