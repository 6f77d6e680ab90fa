import type { Release } from '../catalog/release.js';
import type { Edit } from '../edit/edit.js';
import { type NotChecked, type Report, verdictOf, usualGap } from '../findings/finding.js';
import type { ComponentChange } from '../inventory/components.js';
import { STARS } from '../model/secret-shapes.js';
import { notAnOption, shellLine, shellWord } from '../model/shell.js';
import { describeState, type State } from '../model/state.js';
import { capitalise, listWords, plural } from '../model/words.js';
import type { Plan } from '../plan/plan.js';
import { ansibleToInstall, isFirstRunBlocked, reportOf, summarise } from '../plan/summary.js';
import { INVENTORY, type PlaybookCommand } from '../run/command.js';
import { KUBESPRAY_DIR, leadingPin } from '../run/playbook-folder.js';
import { missingEdits, type Run } from '../run/run.js';
import type { Counts, VulnerabilityChange } from '../run/vulnerabilities.js';
import type { copySchema } from '../schemas/common.js';
import type { Result } from '../schemas/common.js';
import { byCause, byFirstRun } from './causes.js';
import { describeCount } from './findings.js';

/** The commands that may come next, with the user's flags. */
export interface Hints {
  apply: string;
  /** With this target in place of the user's. */
  applyFor: (target: State) => string;
  rehearse: string;
  downloads: string;
  preflight: string;
  verify: string;
  record: string;
}

export interface PlanPage {
  plan: Plan;
  today: string;
  verbose: boolean;
  hints: Hints;
}

export function clusterName({ cluster }: Plan): string {
  return cluster.inventory.length > 0 ? cluster.name : 'No inventory';
}

/** Such as "7 nodes, calico, containerd". */
export function describeCluster({ nodeCount, traits }: Plan): string {
  return [...(nodeCount === undefined ? [] : [plural(nodeCount, 'node')]), ...traits].join(', ');
}

export const BASES = { given: 'as given', recorded: 'from the record', assumed: 'assumed, as there is no record' };

export function describeStart({ start, change, runs: [first] }: Plan): string {
  if (change) {
    const what = listWords([...change.variables, ...change.hosts.map((host) => `the host ${host}`), ...change.files]);
    return `${BASES[start.basis]}; a change of ${what} is pending${first?.pending ? '' : ', and goes with run 1'}`;
  }
  return `${BASES[start.basis]}; ${first?.pending ? `the run to ${describeState(first)} is pending` : 'no run is pending'}`;
}

export function describeEndOfLife(day: string | null, today: string): string | undefined {
  return day === null ? undefined : `end of life ${day < today ? 'since' : 'on'} ${day}`;
}

export function describeRelease({ tag, released, branch }: Release): string {
  return released ? tag : `${tag} (${branch ?? 'unreleased'})`;
}

export function describeCost(plan: Plan): string {
  const { runs, nodeDrains, ansibleEnvironments } = summarise(plan);
  if (runs === 0) return `Already at ${describeState(plan.to)}: nothing to run.`;
  return [
    `${plural(runs, 'run')} to ${describeState(plan.to)}`,
    ...(nodeDrains === null ? [] : [plural(nodeDrains, 'node drain')]),
    plural(ansibleEnvironments, 'Ansible environment'),
  ].join(', ');
}

/** `findings` are counted as they are, so they are by cause already. */
export function describeVerdict(report: Report): string {
  const doubt = verdictOf(report) === 'incomplete' ? 'Incomplete: what was not checked may hide a blocker. ' : '';
  return `${doubt}${capitalise(describeCount(report.findings))}.`;
}

export function describePlanVerdict(plan: Plan): string {
  return describeVerdict({ ...reportOf(plan), findings: [...byCause(plan.findings), ...byFirstRun(plan.runs).flat()] });
}

export function describeRun(run: Run): string {
  const notes = [run.kind === 'settings' && 'settings only', run.pending && 'pending'].filter(Boolean);
  return `${describeRelease(run.release)} / ${run.kubeVersion}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

export function describeAnsible(release: Release): string {
  const { min, below, python } = release.ansible;
  const window = `core >=${min}${below === undefined ? '' : ` <${below}`}`;
  return `${ansibleToInstall(release)} (${python === undefined ? window : `${window}, Python ${python}`})`;
}

export function isUnchanged({ from, to }: ComponentChange): boolean {
  return from !== null && from === to;
}

export function describeComponent(component: ComponentChange): string {
  const { name, from, to, pinned } = component;
  const versions = isUnchanged(component) ? to : `${from ?? '?'} -> ${to ?? '?'}`;
  return `${name} ${versions}${pinned ? ' (pinned)' : ''}`;
}

/** Such as "7 (1 critical, 2 high)". `noun` follows the total. */
export function describeCounts({ total, critical, high }: Counts, noun: string = ''): string {
  const serious = [critical > 0 && `${critical} critical`, high > 0 && `${high} high`].filter(Boolean).join(', ');
  return [String(total), noun, serious && `(${serious})`].filter(Boolean).join(' ');
}

/** Such as "fixes 7 known vulnerabilities (1 critical); 3 remain". */
export function describeVulnerabilities({ fixed, introduced, remaining }: VulnerabilityChange): string {
  return [
    fixed.total === 0
      ? 'fixes no known vulnerability'
      : `fixes ${describeCounts(fixed, `known vulnerabilit${fixed.total === 1 ? 'y' : 'ies'}`)}`,
    introduced.total > 0 && `brings ${describeCounts(introduced)}`,
    describeCounts(remaining, remaining.total === 1 ? 'remains' : 'remain'),
  ]
    .filter(Boolean)
    .join('; ');
}

export function describeEdit({ kind, variable, from, to }: Edit): string {
  const short = (text: string | undefined): text is string => text !== undefined && text.length <= 40;
  switch (kind) {
    case 'set':
      return short(from) && short(to)
        ? `${variable} ${from} -> ${to}`
        : to === undefined
          ? `rewrite ${variable}`
          : `rewrite ${variable} as ${to}`;
    case 'add':
      return to === undefined ? `add ${variable}` : `add ${variable}: ${to}`;
    case 'remove':
      return `remove ${variable}`;
    case 'rename':
      return `rename ${from} to ${to}`;
    case 'move-file':
      return `move to ${to}`;
    case 'pin':
      return `Kubespray ${from} -> ${to}`;
  }
}

/** The two placeholders are left for the shell to expand; every other word is quoted. */
export function commandLine({ cwd, argv }: PlaybookCommand): string {
  const words = argv.map((word) => (word === INVENTORY ? `"${INVENTORY}"` : shellWord(word))).join(' ');
  if (cwd === '.') return words;
  return `${cwd === KUBESPRAY_DIR ? `cd "${KUBESPRAY_DIR}"` : shellLine(['cd', notAnOption(cwd)])} && ${words}`;
}

/** What a reader must know to run the command. */
export function commandNote(plan: Plan, run: Run): string | undefined {
  return [folderNote(plan, run), hostsNote(plan, run), secretsNote(run.command)].filter(Boolean).join(' ') || undefined;
}

export function secretsNote({ argv }: PlaybookCommand): string | undefined {
  if (!argv.some((word) => word.includes(STARS))) return undefined;
  return `Put the real value in place of each ${STARS}, or use \`kplan runbook\`, which passes it without showing it.`;
}

function hostsNote({ cluster }: Plan, { command }: Run): string | undefined {
  if (cluster.inventory.length === 0 || !command.argv.includes(INVENTORY)) return undefined;
  return `${INVENTORY} is the whole path of your hosts file, which must lie beside group_vars. Do not pass their folder: Ansible would run the programs in it.`;
}

function folderNote({ cluster, pins }: Plan, { command }: Run): string | undefined {
  const pin = leadingPin(pins);
  if (pin?.kind === 'image')
    return `Run it in the image ${pin.image} at that tag, with this repository mounted at the same path.`;
  if (command.cwd !== KUBESPRAY_DIR) return undefined;
  const checkout = `${KUBESPRAY_DIR} is a Kubespray checkout at the run's tag`;
  return cluster.inventory.length > 0 ? `${checkout}.` : `${checkout}. Write each kube_version into $INVENTORY too.`;
}

export function notCheckedOf(plan: Plan): NotChecked[] {
  return [
    ...reportOf(plan).notChecked,
    ...(plan.runs.length > 0 ? [plan.vulnerabilityData] : []),
    usualGap('live-cluster', 'The live cluster (kplan preflight).', 'the live cluster (kplan preflight)'),
  ];
}

export function nextStep({ plan, hints }: PlanPage): { words: string; command?: string } | undefined {
  const [first] = plan.runs;
  if (!first || plan.cluster.inventory.length === 0) return undefined;
  if (isFirstRunBlocked(plan)) return { words: 'fix or waive what blocks run 1, then', command: hints.apply };
  const isChange = plan.change !== undefined && first.pending && plan.runs.length > 1;
  if (!first.pending || missingEdits(first) !== undefined)
    return { words: '', command: isChange ? hints.applyFor(first) : hints.apply };
  const along = isChange ? `take the change along with run 2 (${hints.apply}), or ` : '';
  return { words: `${along}make run 1, then`, command: hints.record };
}

/** Such as "v2.29.1 from kubespray, as its files are". */
export function describeCopies(copies: readonly Result<typeof copySchema>[]): string {
  const texts = copies.map(
    ({ tag, folder, commit }) =>
      `${tag} from ${folder}, ${commit === null ? 'as its files are' : `commit ${commit.slice(0, 12)}`}`,
  );
  return [...new Set(texts)].join('; ');
}
