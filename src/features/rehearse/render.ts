import { groupBy } from '../../model/collections.js';
import { describeState, sameState } from '../../model/state.js';
import { listWords, plural } from '../../model/words.js';
import { countFindings } from '../../render/findings.js';
import { describeCopies } from '../../render/plan-words.js';
import type { Summary, SummaryCell } from '../../render/summary.js';
import { type Change, changedLines } from './changes.js';
import type { Rehearsal } from './rehearse.js';

const MOST_ROWS = 12;
const MOST_DIFF_LINES = 60;

function labelledLines({ kubespray, tasks, changes, compared, from, to }: Rehearsal): [label: string, text: string][] {
  const restarts = [...new Set(changes.flatMap((change) => change.restarts))].sort();
  const count = (kind: Change['change']): string =>
    `${new Set(changes.filter(({ change }) => change === kind).map(({ path }) => path)).size}`;
  const files = `${count('changed')} changed, ${count('added')} new, ${count('removed')} no longer written`;
  // No handler tells of these: the run replaces the program's file, or kubeadm its pod.
  const newVersions = 'each program that gets a new version';
  const verbs = from.kubeVersion === to.kubeVersion ? ['may renew', 'rewrite'] : ['renews', 'rewrites'];
  const besides = `kubeadm ${verbs[0]} the control plane's certificates, and ${verbs[1]} its kubeconfigs and static pods. Every run restarts the kubelets there, and may restart kube-proxy. The etcd role may reissue etcd's certificates.`;
  return [
    ['Read', describeCopies(kubespray)],
    ['Tasks', `${tasks.evaluated} evaluated and none run; ${tasks.unknown} depend on what a node would answer`],
    ['Files', compared ? files : 'not compared'],
    ...(compared
      ? ([
          ['Restarts', listWords([...restarts, newVersions], Infinity)],
          ['Besides', besides],
        ] as [string, string][])
      : []),
  ];
}

function rowOf({ path, change, hosts, diff, restarts }: Change): SummaryCell[] {
  const [added, removed] = [/^\+/gm, /^-/gm].map((mark) => diff.match(mark)?.length ?? 0);
  const size = { changed: `+${added} -${removed}`, added: 'new', removed: 'gone' }[change];
  return [
    { text: path, isCode: true },
    size,
    hosts.length > 3 ? plural(hosts.length, 'host') : hosts.join(', '),
    restarts.join(', '),
  ];
}

const HEAD = ['file', 'lines', 'hosts', 'restarts'];

/** A manifest often repeats one change, such as an image for each architecture. */
function withoutRepeats(diff: string): string {
  return [...groupBy(diff.split(/^(?=@@)/m), changedLines).values()]
    .map(([first, ...rest]) =>
      rest.length === 0 ? first : `${first}... and the same in ${plural(rest.length, 'more place')} (--verbose)\n`,
    )
    .join('');
}

function diffLines({ diff }: Change, isWhole: boolean): string[] {
  const lines = (isWhole ? diff : withoutRepeats(diff))
    .trimEnd()
    .split('\n')
    .map((line) => (isWhole || line.length <= 300 ? line : `${line.slice(0, 300)} ...`));
  return isWhole || lines.length <= MOST_DIFF_LINES
    ? lines
    : [...lines.slice(0, MOST_DIFF_LINES), `... ${lines.length - MOST_DIFF_LINES} more lines (--verbose)`];
}

/** On a terminal, what comes before the diffs fits one screen. A file that is new or gone is shown whole only with `verbose`. */
export function summariseRehearsal(rehearsal: Rehearsal, verbose: boolean, isShort: boolean): Summary {
  const { verdict, cluster, from, to, changes, findings, notChecked } = rehearsal;
  const run = sameState(from, to)
    ? `the settings at ${describeState(to)}`
    : `${describeState(from)} to ${describeState(to)}`;
  const rows = changes.slice(0, isShort ? MOST_ROWS : undefined).map(rowOf);
  const footnote = changes.length > rows.length ? `and ${changes.length - rows.length} more (--verbose)` : undefined;
  const diffs = changes
    .filter(({ change }) => verbose || change === 'changed')
    .map((change) => ({ title: `${change.path} on ${listWords(change.hosts, 5)}`, diff: diffLines(change, verbose) }));
  return {
    verdict,
    title: `rehearsal of ${cluster}`,
    headline: `${run}${rehearsal.afterApply ? ', after kplan apply' : ''}: ${countFindings(findings)}`,
    labelled: labelledLines(rehearsal),
    sections: [
      { findings },
      { title: 'What changes on the nodes', table: { head: HEAD, rows }, footnote },
      { notChecked },
      ...diffs,
    ],
  };
}
