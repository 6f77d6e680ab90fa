import type { Finding } from '../../../findings/finding.js';
import { groupBy } from '../../../model/collections.js';
import { describeState, sameState } from '../../../model/state.js';
import { describeMinutes, listWords, plural } from '../../../model/words.js';
import type { Diagnosis } from '../diagnose.js';

const PLAYBOOKS = { upgrade: 'the upgrade', cluster: 'cluster.yml', scale: 'scale.yml', other: 'the playbook' };
const MOVED = {
  'not-started': 'has not moved',
  partly: 'has partly moved',
  done: 'has moved',
  unknown: 'may have moved',
};
const SET_UP = {
  'not-started': 'is not set up',
  partly: 'is partly set up',
  done: 'is set up',
  unknown: 'may be set up',
};
const MOST = { failures: 2, findings: 5, rows: 12, tasks: 5 };

export function describeSeconds(seconds: number): string {
  return seconds < 120 ? `${Math.round(seconds)} s` : describeMinutes(Math.round(seconds / 60));
}

export function headline({ outcome, playbook, cluster, from, to, seconds }: Diagnosis): string {
  const run = PLAYBOOKS[playbook ?? 'other'];
  const isMove = from && to && !sameState(from, to) && playbook !== 'cluster' && playbook !== 'scale';
  const states = !to
    ? ''
    : isMove
      ? ` from ${describeState(from)} to ${describeState(to)}`
      : ` at ${describeState(to)}`;
  const time = seconds ? `, ${outcome === 'finished' ? 'in' : 'after'} ${describeSeconds(seconds)}` : '';
  return `${cluster ? `${cluster}: ` : ''}${run}${states}${time}`;
}

export function whereFailed({ hosts, line }: Diagnosis['failures'][number]): string {
  const places = [hosts.length > 0 && `on ${listWords(hosts)}`, line && `line ${line} of the log`];
  return places.filter(Boolean).join(', ');
}

export function movedSentence({ playbook, etcd, controlPlane }: Diagnosis): string | undefined {
  if (playbook === 'scale' || playbook === 'other') return undefined;
  const words = playbook === 'cluster' ? SET_UP : MOVED;
  const doubt = etcd === 'unknown' || controlPlane === 'unknown' ? ': the log does not show it' : '';
  return `etcd ${words[etcd]}, and the control plane ${words[controlPlane]}${doubt}.`;
}

/** Past one screen, hosts in one state share a row. */
export function hostTable({ hosts, playbook }: Diagnosis, verbose: boolean): { head: string[]; rows: string[][] } {
  const isInstall = playbook === 'cluster' || playbook === 'scale';
  const isShort = verbose || hosts.length <= MOST.rows;
  const groups = groupBy(hosts, ({ name, state, cordoned }) => (isShort ? name : `${state} ${cordoned}`));
  const rows = [...groups.values()].map((group) => {
    const [{ state, cordoned, note, cordonedAt, drainSeconds, uncordonedAt }] = group;
    const isOne = group.length === 1;
    const words = state === 'partly-upgraded' ? (isInstall ? 'partly installed' : 'partly upgraded') : state;
    const longest = group.reduce((most, each) => Math.max(most, each.drainSeconds ?? 0), 0);
    const drain = isOne
      ? drainSeconds !== undefined && describeSeconds(drainSeconds)
      : longest > 0 && `up to ${describeSeconds(longest)}`;
    return [
      listWords(
        group.map(({ name }) => name),
        2,
      ),
      cordoned && state !== 'cordoned' ? `${words}, cordoned` : words,
      (isOne && cordonedAt) || '',
      drain || '',
      (isOne && uncordonedAt) || '',
      (group.every((each) => each.note === note) && note) || '',
    ];
  });
  const head = ['node', 'state', 'cordon', 'drain', 'uncordon', 'note'];
  const used = (_: string, at: number): boolean => rows.some((row) => row[at] !== '');
  return { head: head.filter(used), rows: rows.map((row) => row.filter(used)) };
}

export interface Shown {
  failures: Diagnosis['failures'];
  findings: Finding[];
  slowest: string[][];
  /** Says what only `--verbose` shows. */
  leftOut?: string;
}

/** As much as fits one screen. */
export function shownOf({ outcome, failures, findings, slowestTasks }: Diagnosis, verbose: boolean): Shown {
  const most = verbose ? { failures: Infinity, findings: Infinity, tasks: Infinity } : MOST;
  const more = [
    failures.length > most.failures && plural(failures.length - most.failures, 'more failure'),
    findings.length > most.findings && plural(findings.length - most.findings, 'more finding'),
  ].filter((each) => each !== false);
  const tasks = outcome === 'failed' && !verbose ? [] : slowestTasks.slice(0, most.tasks);
  return {
    failures: failures.slice(0, most.failures),
    findings: findings.slice(0, most.findings),
    slowest: tasks.map(({ task, seconds }) => [describeSeconds(seconds), task]),
    leftOut: more.length > 0 ? `${listWords(more)} not shown (--verbose).` : undefined,
  };
}

export function lookLine({ on, line }: Diagnosis['look'][number]): string {
  return on === undefined ? line : `${line}  # on ${on}`;
}
