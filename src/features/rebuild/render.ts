import {
  countOf,
  type Finding,
  gapsToList,
  isBlocking,
  mergeReports,
  type Verdict,
  verdictOf,
} from '../../findings/finding.js';
import { shellWord } from '../../model/shell.js';
import { describeState } from '../../model/state.js';
import { describeMinutes, listWords, plural } from '../../model/words.js';
import type { Plan } from '../../plan/plan.js';
import { reportOf } from '../../plan/summary.js';
import { countFindings } from '../../render/findings.js';
import { breakCommand } from '../../render/plan-terminal.js';
import { commandLine, describeAnsible, describeEdit, secretsNote } from '../../render/plan-words.js';
import { type Section, type Summary, summaryForTerminal } from '../../render/summary.js';
import { joinSections, plain, type Terminal, wrap } from '../../render/terminal.js';
import type { NamespaceMove } from './namespaces.js';
import type { NewCluster } from './new-cluster.js';
import type { ComparedRebuild, Rebuild } from './result.js';
import type { WrittenRebuild } from './write.js';

function isSharing({ code }: Finding): boolean {
  return code === 'rebuild-shares-address' || code === 'rebuild-names-old-host';
}

const MOST_NAMESPACES = 20;

function namespaceSections({ namespaces }: Rebuild, verbose: boolean): Section[] {
  if (!namespaces) return [];
  const most = verbose ? Infinity : MOST_NAMESPACES;
  const named = (state: NamespaceMove['state']): string[] =>
    namespaces.flatMap((each) => (each.state === state && each.name) || []);
  const held = namespaces.filter(({ state }) => state === 'held');
  const [ready, unknown] = [named('ready'), named('unknown')];
  const items = [
    ...(ready.length > 0 ? [`Can move now: ${listWords(ready, most)}.`] : []),
    ...(unknown.length > 0 ? [`Nothing found, but not everything was read: ${listWords(unknown, most)}.`] : []),
    ...held
      .slice(0, most)
      .map(
        ({ name, obstacles }) =>
          `${name ?? 'The cluster as a whole'} is held back by ${obstacles.map(({ message }) => message).join('; ')}.`,
      ),
    ...(held.length > most ? [`${plural(held.length - most, 'more namespace')} held back: --verbose lists them.`] : []),
  ];
  const footnote =
    held.length > 0 ? 'You can also move only some namespaces, and upgrade the rest in place.' : undefined;
  return [{ title: 'Namespaces', items, footnote }];
}

function sideBySide({ inPlace, machines, findings, blockersGone }: ComparedRebuild): Section {
  const { runs, nodeDrains, minutes, finish, days, blockers, irreversible } = inPlace;
  const left = findings.filter(isBlocking).length;
  const undone = irreversible.length > 0 ? irreversible : ['nothing'];
  const rows = [
    ['playbook runs', String(runs), '1 (cluster.yml)'],
    ['node drains', String(nodeDrains ?? '?'), '0'],
    ['time in runs', runs === 0 ? '-' : `about ${describeMinutes(minutes)}`, 'one install'],
    [
      'done',
      finish === null ? (runs === 0 ? '-' : '?') : `${finish.slice(0, 10)}, in ${plural(days ?? 0, 'day')}`,
      'once the workloads have moved',
    ],
    [
      'machines',
      String(machines ?? '?'),
      machines === null ? 'twice as many while both run' : `${2 * machines} while both run`,
    ],
    ['blockers', String(blockers), `${left}${blockersGone.length > 0 ? ` (${blockersGone.length} gone)` : ''}`],
    ...undone.map((text, at) => (at === 0 ? ['cannot be undone', text, 'nothing, until data moves'] : ['', text, ''])),
  ];
  return { table: { head: ['', 'in place', 'rebuild'], rows } };
}

/** `next` has the command that starts on each way. */
export function summariseComparison(
  plan: Plan,
  rebuild: ComparedRebuild,
  verdict: Verdict,
  next: Record<ComparedRebuild['recommended'], string>,
  verbose: boolean,
): Summary {
  const { recommended, reason, blockersGone } = rebuild;
  const blockers = recommended === 'rebuild' ? countOf(rebuild.findings).blockers : rebuild.inPlace.blockers;
  // The new cluster's files do not exist yet.
  const findings = rebuild.findings.map((each) => ({ ...each, file: undefined, line: undefined }));
  const sharing = findings.filter(isSharing).flatMap(({ variable }) => variable ?? []);
  const gaps = mergeReports([rebuild, { notChecked: gapsToList(reportOf(plan).notChecked) }]).notChecked;
  return {
    verdict,
    title: plan.cluster.name,
    headline: `${recommended === 'rebuild' ? 'rebuild it' : 'upgrade it in place'}. ${reason}${blockers > 0 ? ` That way has ${plural(blockers, 'blocker')}.` : ''}`,
    labelled: [
      ['From', describeState(plan.start)],
      ['To', describeState(rebuild.to)],
      ['In place', next['in-place']],
      ['Rebuild', next.rebuild],
    ],
    sections: [
      sideBySide(rebuild),
      { title: 'Blockers that a rebuild does not have', findings: blockersGone },
      {
        title: 'What remains in a rebuild',
        findings: findings.filter((each) => !isSharing(each)),
        items: sharing.length > 0 ? [`These need values of their own while both run: ${listWords(sharing, 20)}.`] : [],
      },
      ...namespaceSections(rebuild, verbose),
      rebuild.namespaces ? {} : { title: 'Namespaces', items: ['With --snapshot, kplan says which can move now.'] },
      { notChecked: gaps.filter(({ onNodes }) => verbose || onNodes === undefined) },
    ],
  };
}

function describeChoice({ variable, value, inPlace }: Rebuild['afresh'][number]): string[] {
  return [variable, value ?? '?', inPlace === undefined ? '' : `an upgrade would keep ${inPlace ?? 'the old default'}`];
}

function nextSteps(
  { name, hostsFile, command, findings }: Rebuild,
  { settings }: NewCluster,
  terminal: Terminal,
): string[] {
  const ofCluster = `--cluster ${shellWord(name)}`;
  const checkout = `${command.cwd} is a Kubespray checkout at ${settings.tag}, with ${describeAnsible(settings.release)}.`;
  const steps: [string, ...string[]][] = [
    [
      `Fill in ${hostsFile}${findings.some((each) => isBlocking(each) || isSharing(each)) ? ', and fix the findings above' : ''}. Then check it:`,
      `kplan lint ${ofCluster}`,
      'kplan review --base HEAD',
    ],
    [
      ['Install it.', checkout, secretsNote(command)].filter(Boolean).join(' '),
      breakCommand(`(${commandLine(command)})`, terminal.width, 7),
    ],
    ['Record that it runs:', `kplan record ${ofCluster}`],
    ['Move the workloads. Once the old cluster is gone, take its entry and `replaces` out of kplan.yaml.'],
  ];
  return [
    terminal.paint('bold', 'Next'),
    ...steps.flatMap(([title, ...lines], at) => [
      wrap(plain(title), terminal.width, `  ${at + 1}. `),
      ...lines.map((line) => `       ${line}`),
    ]),
  ];
}

export interface RebuildPage {
  rebuild: Rebuild;
  built: NewCluster;
  written: WrittenRebuild;
  isDryRun: boolean;
  verbose: boolean;
}

export function rebuildForTerminal(
  { rebuild, built, written, isDryRun, verbose }: RebuildPage,
  terminal: Terminal,
): string {
  const { name, to, findings, edits, afresh, hostsFile } = rebuild;
  const where = `${plural(built.files.size, 'file')} in ${built.folder}, and an entry in ${written.files.at(-1)}`;
  const [dead, migrations] = [true, false].map((isDead) =>
    edits.filter(({ code }) => (code === 'variable-dead') === isDead),
  );
  const summary: Summary = {
    verdict: verdictOf(rebuild),
    title: name,
    headline: `a rebuild of ${built.cluster.replaces} at ${describeState(to)}, with ${countFindings(findings)}`,
    labelled: [
      isDryRun
        ? ['Dry run', [`Nothing was written. It would be ${where}.`, ...written.caveats].join(' ')]
        : ['Wrote', where],
    ],
    sections: [
      { findings: findings.filter((each) => !isSharing(each)) },
      {
        title: 'Must differ while both run',
        items: [`The hosts' addresses, in ${hostsFile}.`],
        findings: findings.filter(isSharing),
      },
      {
        title: 'Can be chosen now, and not after the install',
        table: { head: ['variable', 'is now', ''], rows: afresh.map(describeChoice) },
        footnote: "So can the nodes' operating system, their size and their number.",
      },
      {
        title: 'Migrated',
        items: [
          ...new Set((verbose ? edits : migrations!).map(describeEdit)),
          ...(!verbose && dead!.length > 0
            ? [`remove ${plural(dead!.length, 'line')} that ${to.tag} does not read (--verbose)`]
            : []),
        ],
      },
      ...namespaceSections(rebuild, verbose),
      { notChecked: rebuild.notChecked.filter(({ onNodes }) => verbose || onNodes === undefined) },
    ],
  };
  return joinSections([
    [summaryForTerminal(summary, terminal, verbose)],
    isDryRun ? [] : nextSteps(rebuild, built, terminal),
  ]);
}
