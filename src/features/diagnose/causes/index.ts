import { finding } from '../../../findings/finding.js';
import { labelOf } from '../../../log/playbook-log.js';
import { shellLine } from '../../../model/shell.js';
import type { Gathered } from '../gather.js';
import type { Stop } from '../stops.js';
import { ACCESS_RULES } from './access.js';
import { API_RULES } from './api.js';
import { CONTAINERS, KUBELET_LOG, runtimeLog, type Asked, type Cause, type Rule } from './cause.js';
import { CONTROLLER_RULES } from './controller.js';
import { DOWNLOAD_RULES } from './downloads.js';
import { DRAIN_RULES } from './drain.js';
import { ETCD_RULES } from './etcd.js';
import { FILE_RULES } from './files.js';
import { INVENTORY_RULES } from './inventory.js';
import { findKnownBugs, type Signs } from './known-bugs.js';
import { KUBEADM_RULES } from './kubeadm.js';
import { NODE_RULES } from './node.js';
import { WAIT_RULES } from './waits.js';

/** An error often holds the words of several rules, so the deeper cause comes first. */
const RULES: readonly Rule[] = [
  ...ACCESS_RULES,
  ...CONTROLLER_RULES,
  ...DRAIN_RULES,
  ...NODE_RULES,
  ...DOWNLOAD_RULES,
  ...ETCD_RULES,
  ...KUBEADM_RULES,
  ...INVENTORY_RULES,
  ...API_RULES,
  ...FILE_RULES,
  ...WAIT_RULES,
];

const MOST_POSSIBLE = 3;

function commonCause(asked: Asked): Cause | undefined {
  const { stop, connection } = asked;
  const label = labelOf(stop.task);
  for (const { code, task, error, say } of RULES) {
    const match = task?.test(label) === false ? null : error.exec(stop.text.errors);
    const words = match && say(match, asked);
    if (!words) continue;
    const { onNode = [], kubectl = [], isSymptom, isFromLimit, ...rest } = words;
    const look = [
      ...kubectl.map((args) => ({ line: shellLine(['kubectl', ...connection, ...args]) })),
      ...onNode.map((line) => ({ on: stop.ranOn, line })),
    ];
    return { finding: finding(code, rest), hosts: stop.hosts, look, shownBy: match[0], isSymptom, isFromLimit };
  }
  return undefined;
}

function unknownCause(asked: Asked): Cause {
  const { stop } = asked;
  const { role = '' } = stop.task;
  const isHidden = stop.text.all.includes('output has been hidden');
  const message =
    stop.line === undefined
      ? 'The recap counts a failure that is not in this part of the log.'
      : isHidden
        ? "The log does not show the cause, because the task's result is hidden (no_log)."
        : `No known cause matches this error${role ? ` of the role ${role}` : ''}.`;
  const remedy =
    stop.line === undefined
      ? 'Pass the whole log.'
      : isHidden
        ? 'To see it, add -e \'{"unsafe_show_logs": true}\', which prints secrets too.'
        : undefined;
  const lines = role.startsWith('etcd')
    ? ['journalctl -u etcd --no-pager -n 50']
    : role.startsWith('container-engine') || role === 'download'
      ? [runtimeLog(asked), 'df -h']
      : /^(?:kubernetes(?!\/preinstall)|network_plugin|upgrade|win_nodes|policy)/.test(role)
        ? [KUBELET_LOG, CONTAINERS]
        : ['journalctl -p err --no-pager -n 50', 'df -h'];
  const look = stop.ranOn === undefined ? [] : lines.map((line) => ({ on: stop.ranOn, line }));
  return { finding: finding('cause-not-known', { message, remedy }), hosts: stop.hosts, look, isSymptom: true };
}

/** One cause where the log shows it. Otherwise what the log does show, and then the known bugs that would fit. */
export function findCauses(gathered: Gathered, stop: Stop, signs: Signs): Cause[] {
  const asked = { ...gathered, stop, host: stop.ranOn ?? (stop.isOfHost ? 'the host' : 'the controller') };
  const common = commonCause(asked);
  if (common && (stop.isUnreachable || common.finding.code === 'disk-full')) return [common];
  const { certain, possible } = findKnownBugs(asked, signs);
  if (certain.length > 0) return certain;
  const shown = common ?? unknownCause(asked);
  return [shown, ...possible.filter(({ hasError }) => hasError || shown.isSymptom).slice(0, MOST_POSSIBLE)];
}
