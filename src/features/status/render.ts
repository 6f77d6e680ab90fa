import { SEVERITIES } from '../../knowledge/projects.js';
import { describeState, sameState } from '../../model/state.js';
import { describeMinutes, plural } from '../../model/words.js';
import { expiryGauges } from '../../render/expiry.js';
import { countFindings } from '../../render/findings.js';
import { gauge, type Sample } from '../../render/prometheus.js';
import { describeSettings } from '../../render/setting-words.js';
import type { Summary } from '../../render/summary.js';
import type { Colour } from '../../render/terminal.js';
import { describeSlot } from './next-slot.js';
import type { ClusterStatus, Status } from './result.js';

interface Column {
  name: string;
  text: (cluster: ClusterStatus) => string;
  colour?: (cluster: ClusterStatus) => Colour | false;
}

function lastRunOf({ history }: ClusterStatus): ClusterStatus['history'][number] | undefined {
  return history.findLast(({ kind }) => kind !== 'set');
}

function describeLive({ live }: ClusterStatus): string {
  const words = {
    'as-recorded': 'matches',
    partial: 'half done',
    done: 'run done',
    drifted: 'drifted',
    unknown: 'unknown',
  };
  if (!live) return '';
  return live.state === 'as-recorded' || live.kubeVersions.length === 0
    ? words[live.state]
    : `${words[live.state]}: ${live.kubeVersions.join(', ')}`;
}

function describePending({ pending, change, next, ran }: ClusterStatus): string {
  if (!pending || !next) return '-';
  if (change) return change.variables.length + change.files.length > 0 ? 'settings' : 'hosts';
  return ran && sameState(ran, next) ? 'settings' : describeState(next);
}

const RENEWED = { run: 'run renews', timer: 'timer renews', kubelet: 'kubelet renews', none: 'not renewed' };

const COLUMNS: readonly Column[] = [
  { name: 'cluster', text: ({ name }) => name },
  { name: 'last ran', text: ({ ran, basis }) => (ran ? describeState(ran) + (basis === 'assumed' ? ' *' : '') : '?') },
  {
    name: 'live',
    text: describeLive,
    colour: ({ live }) => (live?.state === 'drifted' ? 'red' : live?.state !== 'as-recorded' && 'yellow'),
  },
  {
    name: 'pending',
    text: describePending,
    colour: ({ pending }) => pending && 'cyan',
  },
  { name: 'runs left', text: ({ runsLeft }) => String(runsLeft ?? '?') },
  {
    name: 'blockers',
    text: ({ blockers, incomplete }) => (incomplete && blockers === 0 ? '?' : String(blockers)),
    colour: ({ blockers }) => blockers > 0 && 'red',
  },
  {
    name: 'end of life',
    text: ({ endOfLife, daysPastEndOfLife: days }) => (days ? `${plural(days, 'day')} ago` : (endOfLife ?? '?')),
    colour: ({ daysPastEndOfLife: days }) => Boolean(days) && 'yellow',
  },
  {
    name: 'known CVEs',
    text: ({ vulnerabilities: counts }) =>
      counts ? `${counts.total}${counts.critical > 0 ? `, ${counts.critical} critical` : ''}` : '?',
    colour: ({ vulnerabilities }) => Boolean(vulnerabilities?.critical) && 'yellow',
  },
  {
    name: 'certificate ends',
    text: ({ certificates: [first] }) => (first ? `${first.ends.slice(0, 10)}, ${RENEWED[first.renewedBy]}` : ''),
    colour: ({ findings }) => findings.some(({ code }) => code === 'certificate-expires') && 'yellow',
  },
  { name: 'last run', text: (cluster) => lastRunOf(cluster)?.at.slice(0, 10) ?? '-' },
  {
    name: 'next slot',
    text: ({ nextSlot: slot }) => (slot ? describeSlot(slot) + (slot.overdue ? ' overdue' : '') : ''),
    colour: ({ nextSlot }) => Boolean(nextSlot?.overdue) && 'yellow',
  },
];

function columnsOf({ clusters }: Status): Column[] {
  return COLUMNS.filter(({ text }) => clusters.some((cluster) => text(cluster) !== ''));
}

const HISTORY_HEAD = ['when', 'cluster', 'to', 'what', 'basis', 'took', 'note'];
const KINDS = { upgrade: 'upgrade', settings: 'settings only', set: 'record set' };

function historyRows({ clusters }: Status): string[][] {
  return clusters
    .flatMap(({ name, history }) => history.map((entry) => ({ name, ...entry })))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map((each) => [
      each.at.replace(/T(\d\d:\d\d)[:\d.]*/, ' $1 ').replace('Z', 'UTC'),
      each.name,
      describeState(each),
      KINDS[each.kind],
      each.basis === 'verified' ? 'verified' : "operator's word",
      each.minutes === undefined ? '' : describeMinutes(each.minutes),
      each.note ?? '',
    ]);
}

export function summariseStatus(status: Status, withHistory: boolean): Summary {
  const { verdict, clusters, notChecked } = status;
  const pending = clusters.filter((cluster) => cluster.pending).length;
  const past = clusters.filter(({ daysPastEndOfLife }) => daysPastEndOfLife).length;
  const overdue = clusters.filter(({ nextSlot }) => nextSlot?.overdue).length;
  const columns = columnsOf(status);
  const rows = clusters.map((cluster) =>
    columns.map(({ text, colour }) => ({ text: text(cluster), colour: colour?.(cluster) || undefined })),
  );
  const footnote = clusters.some(({ basis }) => basis === 'assumed')
    ? '* Assumed from the files, as there is no record. `kplan init` writes one.'
    : undefined;
  const runs = historyRows(status);
  const history =
    runs.length > 0 ? { table: { head: HISTORY_HEAD, rows: runs } } : { footnote: 'No run is recorded yet.' };
  return {
    verdict,
    title: plural(clusters.length, 'cluster'),
    headline: `${pending} with a pending run, ${overdue > 0 ? `${overdue} overdue, ` : ''}${past} past end of life, ${countFindings(clusters.flatMap(({ findings }) => findings))}`,
    labelled: [],
    sections: [
      { table: { head: columns.map(({ name }) => name), rows }, footnote },
      withHistory ? { title: 'History', ...history } : {},
      ...clusters.map(({ name, findings, change }) => ({
        title: name,
        findings,
        items: describeSettings(change?.settings ?? [], false),
      })),
      { notChecked },
    ],
  };
}

/** What is not known has no sample, so that it never reads as zero. */
export function statusForPrometheus({ clusters }: Status): string {
  const metric = (
    name: string,
    help: string,
    valueOf: (cluster: ClusterStatus) => number | boolean | null | undefined,
  ): string[] => {
    const samples = clusters.flatMap((cluster): Sample[] => {
      const value = valueOf(cluster) ?? undefined;
      return value === undefined ? [] : [[{ cluster: cluster.name }, Number(value)]];
    });
    return samples.length > 0 ? gauge(`kplan_cluster_${name}`, help, samples) : [];
  };
  const seconds = (time: string | null | undefined): number | undefined => (time ? Date.parse(time) / 1000 : undefined);
  const states = clusters.flatMap(({ name, ran, basis }): Sample[] =>
    ran ? [[{ cluster: name, kubespray: ran.tag, kubernetes: ran.kubeVersion, basis: basis ?? '' }, 1]] : [],
  );
  return [
    ...gauge('kplan_cluster_info', 'What the cluster last ran.', states),
    ...metric('pending', 'Whether a run is pending.', ({ pending }) => pending),
    ...metric('runs_left', 'Runs to its target.', ({ runsLeft }) => runsLeft),
    ...metric('blockers', 'Blockers that are not waived.', ({ blockers, incomplete }) =>
      incomplete && blockers === 0 ? null : blockers,
    ),
    ...metric(
      'incomplete',
      'Whether something that could hide a blocker was not checked.',
      ({ incomplete }) => incomplete,
    ),
    ...metric('end_of_life_timestamp_seconds', 'The end of life of its Kubernetes version.', ({ endOfLife }) =>
      seconds(endOfLife),
    ),
    ...metric(
      'past_end_of_life_seconds',
      'The whole days since then, in seconds.',
      ({ daysPastEndOfLife: days }) => days && days * 86_400,
    ),
    ...metric('last_run_timestamp_seconds', 'When its last recorded run ended.', (cluster) =>
      seconds(lastRunOf(cluster)?.at),
    ),
    ...metric('next_slot_timestamp_seconds', 'When its next announced slot starts.', ({ nextSlot }) =>
      seconds(nextSlot?.start),
    ),
    ...metric('overdue', 'Whether that slot has ended with no run recorded.', ({ nextSlot }) => nextSlot?.overdue),
    ...gauge(
      'kplan_cluster_vulnerabilities',
      'Known vulnerabilities of what it runs.',
      clusters.flatMap(({ name, vulnerabilities }) =>
        vulnerabilities
          ? SEVERITIES.map((severity): Sample => [{ cluster: name, severity }, vulnerabilities[severity]])
          : [],
      ),
    ),
    ...expiryGauges(clusters),
    ...metric('answered', 'Whether it showed what it runs.', ({ live }) => live && live.state !== 'unknown'),
    ...metric('drifted', 'Whether it runs something that no run explains.', ({ live }) =>
      live?.state === 'unknown' ? null : live && live.state === 'drifted',
    ),
  ].join('\n');
}
