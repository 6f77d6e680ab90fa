import { finding } from '../../../findings/finding.js';
import { followsAnother, type Stop } from '../stops.js';
import { type Asked, type Cause, CONTAINERS, KUBELET_LOG, runtimeLog, type Words } from './cause.js';
import { ignoredChecks } from './kubeadm-checks.js';

const NOT_SHOWN = 'The log does not show the cause';

/** Whether the log lacks the error, or kplan does not know it. */
function whyNotKnown({ line, task, text }: Stop): Words {
  if (line === undefined)
    return {
      message: 'The recap counts a failure that is not in this part of the log.',
      remedy: 'Pass the whole log.',
    };
  if (text.all.includes('output has been hidden'))
    return {
      message: `${NOT_SHOWN}, because the task's result is hidden (no_log).`,
      remedy: 'To see it, add -e \'{"unsafe_show_logs": true}\', which prints secrets too.',
    };
  if (followsAnother(task))
    return {
      message: `${NOT_SHOWN}: this task only ends the run after an earlier failure.`,
      remedy: 'Pass the whole log.',
    };
  // A script that `bash -x` runs prints each of its commands after a plus.
  const isSilent = /^(?:(?:rc: \d+|\++ .*)(?:\n|$))*$/.test(text.errors);
  if (text.isCut)
    return {
      message: `${isSilent ? NOT_SHOWN : 'No known cause matches what there is of the error'}: the log ends in the middle of the result.`,
      remedy: 'Pass the whole log.',
    };
  if (text.attempts > 1 && /^rc: 0$/m.test(text.all))
    return {
      message: `${NOT_SHOWN}: the command worked, but what the task waits for did not come in ${text.attempts} attempts.`,
    };
  if (isSilent)
    return {
      message: `${NOT_SHOWN}: the task printed no error${/\bgrep /.test(text.command) ? ', as when its grep finds nothing' : ''}.`,
    };
  return { message: `No known cause matches this error${task.role ? ` of the role ${task.role}` : ''}.` };
}

function logsFor(asked: Asked): string[] {
  const { role = '' } = asked.stop.task;
  if (role.startsWith('etcd')) return ['journalctl -u etcd --no-pager -n 50'];
  if (role.startsWith('container-engine') || role === 'download') return [runtimeLog(asked), 'df -h'];
  return /^(?:kubernetes(?!\/preinstall)|network_plugin|upgrade|win_nodes|policy)/.test(role)
    ? [KUBELET_LOG, CONTAINERS]
    : ['journalctl -p err --no-pager -n 50', 'df -h'];
}

export function unknownCause(asked: Asked): Cause {
  const { stop } = asked;
  const look = stop.ranOn === undefined ? [] : logsFor(asked).map((line) => ({ on: stop.ranOn, line }));
  const words = whyNotKnown(stop);
  const message = [words.message, ignoredChecks(stop) ?? []].flat().join(' ');
  return { finding: finding('cause-not-known', { ...words, message }), hosts: stop.hosts, look, isSymptom: true };
}
