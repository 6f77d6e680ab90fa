import type { Verdict } from '../../../findings/finding.js';
import { RENEWAL_WORDS } from '../../../inventory/certificates.js';
import { describeCertificate } from '../../../live/health/certificates.js';
import { describeState } from '../../../model/state.js';
import { listWords, plural } from '../../../model/words.js';
import { countFindings } from '../../../render/findings.js';
import type { Section, Summary } from '../../../render/summary.js';
import type { Taken } from '../ask.js';
import type { Heading } from '../asked-run.js';
import type { NodeVerdict, Preflight } from '../preflight.js';
import type { Verification } from '../verify.js';

const MOST_ROWS = 20;

function summaryOf(
  result: Preflight | Verification,
  words: Record<Verdict, string>,
  labelled: Summary['labelled'],
  table: Section,
): Summary {
  const { verdict, cluster, findings, notChecked } = result;
  const unchecked = notChecked.length > 0 ? `, ${notChecked.length} not checked` : '';
  const headline = `${words[verdict]} (${countFindings(findings)}${unchecked})`;
  return { verdict, title: cluster, headline, labelled, sections: [table, { findings }, { notChecked }] };
}

function startLines({ start, run }: Pick<Heading, 'start' | 'run'>, withoutRun: string): Summary['labelled'] {
  const origins = [...new Set([start.tagFrom, start.kubeVersionFrom])].join('; ');
  const kind = run?.kind === 'settings' ? ', settings only' : '';
  return [
    ['Start', `${describeState(start)} (${origins})`],
    [
      'Run',
      run
        ? `to ${describeState(run)}${kind}, ${run.pending ? 'pending' : 'not pending in the repository'}`
        : withoutRun,
    ],
  ];
}

function clusterLine({ observed }: Heading, ...more: string[]): [string, string] {
  const server = observed.serverVersion && `API server ${observed.serverVersion}`;
  const time = observed.takenAt && `read ${observed.takenAt.replace(/T(\d\d:\d\d).*Z$/, ' $1 UTC')}`;
  return ['Cluster', [...more, server, time].filter(Boolean).join(', ') || "from kubectl's output"];
}

function expiryLines({ certificates: [first] }: Preflight | Verification, isBeforeRun: boolean): Summary['labelled'] {
  if (!first) return [];
  const renewal = isBeforeRun ? `; ${RENEWAL_WORDS[first.renewedBy]}` : '';
  return [['Expiry', `${first.ends.slice(0, 10)}, ${describeCertificate(first)}${renewal}`]];
}

const SKIP_REASONS: Record<NonNullable<NodeVerdict['skippedBecause']>, string> = {
  'not-in-inventory': 'not in the inventory',
  'not-ready': 'NotReady',
  cordoned: 'already cordoned',
  'drains-off': 'drain_nodes is false',
};

function describeDrain({ drain, skippedBecause, blockingPods, evictedPods, unplacedPods }: NodeVerdict): string {
  if (skippedBecause) return SKIP_REASONS[skippedBecause];
  if (drain === 'blocked') return listWords(blockingPods, 1);
  if (drain === 'unknown') return 'not checked';
  return `evicts ${plural(evictedPods, 'pod')}${unplacedPods.length > 0 ? `, ${unplacedPods.length} left Pending` : ''}`;
}

const DRAIN_COLOURS = { ok: undefined, blocked: 'red', skipped: 'yellow', unknown: 'yellow' } as const;

function drainTable(nodes: readonly NodeVerdict[], verbose: boolean): Section {
  const all = verbose || nodes.length <= MOST_ROWS;
  const worst = (drain: NodeVerdict['drain']): NodeVerdict[] => nodes.filter((node) => node.drain === drain);
  const shown = all ? nodes : [...worst('blocked'), ...worst('skipped')].slice(0, MOST_ROWS);
  if (shown.length === 0) return {};
  const rows = shown.map((node) =>
    [String(node.batch ?? '-'), node.name, node.drain, describeDrain(node)].map((text) => ({
      text,
      colour: DRAIN_COLOURS[node.drain],
    })),
  );
  return {
    table: { head: ['batch', 'node', 'drain', ''], rows },
    footnote: all ? undefined : `${plural(nodes.length - shown.length, 'more node')}: --verbose lists them all.`,
  };
}

const PROGRESS: Record<Preflight['progress'], string> = {
  'not-started': 'run not started',
  partial: 'run half done',
  done: 'run done',
  drifted: 'drifted from the plan',
  unknown: 'progress not checked',
};

export function summarizePreflight(result: Preflight, verbose: boolean): Summary {
  const { nodes, serial } = result;
  const words = {
    pass:
      { partial: 'ready to repeat the half-done run', done: 'the run looks done already' }[result.progress as string] ??
      (result.checked.drains ? 'ready for the run' : 'no blocker seen, and the drains are waived unchecked'),
    fail: 'not ready for the run',
    incomplete: 'no blocker seen, but too little could be read',
  };
  const counts = Object.keys(DRAIN_COLOURS)
    .map((drain) => [nodes.filter((node) => node.drain === drain).length, drain] as const)
    .filter(([count]) => count > 0)
    .map((count) => count.join(' '));
  const batches = new Set(nodes.flatMap((node) => node.batch ?? [])).size;
  const labelled = [
    ...startLines(result, 'none is pending or ahead; a repeat of the last is judged'),
    clusterLine(result, PROGRESS[result.progress]),
    ...expiryLines(result, true),
  ];
  if (nodes.length > 0)
    labelled.push(['Drains', `${counts.join(', ')}; ${plural(batches, 'batch', 'batches')} at serial ${serial}`]);
  return summaryOf(result, words, labelled, drainTable(nodes, verbose));
}

const STATUS_COLOURS = { ok: undefined, differs: 'red', 'not-checked': 'dim' } as const;

function nodesLine({ nodes }: Verification): [string, string] {
  if (!nodes) return ['Nodes', 'not checked'];
  const [cordoned, notReady] = [nodes.cordoned, nodes.notReady].map((names) => listWords(names, 3) || 'none');
  return ['Nodes', `${nodes.count}; cordoned: ${cordoned}; NotReady: ${notReady}`];
}

export function summarizeVerification(result: Verification): Summary {
  const { remainingNodes } = result;
  const state = describeState(result.expected);
  const words = {
    pass: result.confirmed
      ? `verified at ${state}`
      : `no fault seen at ${state}, but the cluster cannot confirm the run`,
    fail: `not verified at ${state}`,
    incomplete: 'no fault seen, but not every version could be read',
  };
  const labelled = [
    nodesLine(result),
    ...startLines(result, 'none is pending; the present state is checked'),
    clusterLine(result),
    ...expiryLines(result, false),
  ];
  if (remainingNodes.length > 0) labelled.push(['Remain', listWords(remainingNodes, 10)]);
  if (result.recorded)
    labelled.push(['Record', `now ${state}${result.confirmed ? '' : ', on your word'}. Commit .kplan-state.yaml.`]);
  const rows = result.components.map(({ name, expected, running, status }) =>
    [name, expected ?? '?', running.join(', ') || '?', status.replace('-', ' ')].map((text) => ({
      text,
      colour: STATUS_COLOURS[status],
    })),
  );
  return summaryOf(result, words, labelled, { table: { head: ['component', 'expected', 'running', ''], rows } });
}

export function describeTaken({ counts, start, run, findings, notChecked }: Taken, file: string | undefined): string[] {
  const answers = counts.hosts === undefined ? [] : [`the answers of ${plural(counts.hosts, 'host')}`];
  const labelled = start ? startLines({ start, run: run ?? null }, 'none is pending') : [];
  return [
    `Saved ${listWords([plural(counts.nodes, 'node'), plural(counts.pods, 'pod'), ...answers])}${file === undefined ? '' : ` to ${file}`}.`,
    ...labelled.map(([label, text]) => `${label}: ${text}`),
    ...findings.map(({ code, message }) => `${code}: ${message}`),
    ...notChecked.map(({ message }) => `Not checked: ${message}`),
  ];
}
