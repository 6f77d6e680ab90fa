import { mergeReports, type Report, verdictOf } from '../../findings/finding.js';
import { shellLine } from '../../model/shell.js';
import { describeState, plainState, sameState } from '../../model/state.js';
import { describePlace, plural } from '../../model/words.js';
import type { Plan } from '../../plan/plan.js';
import { reportOf } from '../../plan/summary.js';
import { diffForTerminal } from '../../render/diff.js';
import { findingsForTerminal, shareFindings } from '../../render/findings.js';
import { notCheckedForTerminal } from '../../render/not-checked.js';
import { runJson, startJson } from '../../render/plan-json.js';
import { breakCommand } from '../../render/plan-terminal.js';
import {
  commandLine,
  commandNote,
  describeAnsible,
  describeRun,
  describeStart,
  type Hints,
} from '../../render/plan-words.js';
import { joinSections, plain, type Terminal, wrap } from '../../render/terminal.js';
import { MOVING_A_COPY } from '../../repository/pins/move-pin.js';
import { movedCopies } from '../../run/run.js';
import type { Result } from '../../schemas/common.js';
import type { applySchema } from '../../schemas/plan.js';
import type { Applied } from './apply.js';

export interface ApplyPage {
  applied: Applied;
  verbose: boolean;
  inGit: boolean;
  hintsFor: (cluster: string) => Hints;
}

/** Everything but the diff where it is a dry run, whose standard output is the diff alone. */
export function applyForTerminal(page: ApplyPage, terminal: Terminal): string {
  const { applied, verbose } = page;
  const { outcome, plans, diff } = applied;
  const running = plans.filter(({ runs }) => runs.length > 0);
  const clusters = plans.map((plan) => ({
    plan,
    name: plan.cluster.name,
    findings: [
      ...plan.findings.filter(({ code }) => outcome === 'blocked' || code !== 'run-half-made'),
      ...(plan.runs[0]?.findings ?? []),
    ],
  }));
  const { shared, isShared } = shareFindings(clusters);
  return joinSections([
    ...clusters.map(({ plan, findings }) => [
      ...heading(plan, terminal),
      ...findingsForTerminal(
        findings.filter((each) => !isShared(each)),
        verbose,
        terminal,
      ),
    ]),
    findingsForTerminal(shared, verbose, terminal),
    findingsForTerminal(applied.findings, true, terminal),
    outcome === 'written' ? [diffForTerminal(diff, terminal)] : [],
    notCheckedForTerminal(reportOn(applied).notChecked, terminal, verbose),
    [terminal.paint('bold', verdict(applied, running.length > 0))],
    outcome === 'blocked' || outcome === 'dry-run' || running.length === 0 ? [] : nextSteps(page, running, terminal),
  ]);
}

function heading(plan: Plan, { paint, width }: Terminal): string[] {
  const [run] = plan.runs;
  const move = run
    ? `-> ${describeRun(run)}`
    : sameState(plan.start, plan.to)
      ? 'is at its target'
      : 'waits for the others on its pin';
  return [
    `${paint('bold', plain(plan.cluster.name))}   ${describeState(plan.start)} ${move}`,
    wrap(describeStart(plan), width, '  Start    '),
  ];
}

function verdict({ outcome, files, caveats }: Applied, anyRun: boolean): string {
  if (outcome === 'blocked') return 'Nothing was written: fix or waive each blocker first.';
  if (outcome === 'dry-run') return ['Dry run: nothing was written.', ...caveats.map(plain)].join('\n');
  if (outcome === 'written') return `Wrote ${plural(files.length, 'path')}. The run is pending until it is recorded.`;
  return anyRun
    ? 'Nothing to write: the pending run has its edits, and no second run is stacked on it.'
    : 'Nothing to do.';
}

function nextSteps({ applied, inGit, hintsFor }: ApplyPage, plans: readonly Plan[], terminal: Terminal): string[] {
  const pinEdits = plans.flatMap(({ runs }) => runs[0]?.edits ?? []).filter(({ commands }) => commands);
  const moves = pinEdits.map((edit) =>
    edit.commands?.length
      ? edit.commands.map(shellLine)
      : [`# set ${plain(describePlace(edit))} to ${edit.to} by hand`],
  );
  const toCommit = [...new Set([...applied.files, ...plans.flatMap(({ runs, pins }) => movedCopies(runs[0]!, pins))])];
  const steps: [title: string, lines: string[]][] = [
    [
      plans.some(({ pins }) => pins.some(({ kind }) => kind === 'vendored'))
        ? `Move Kubespray. ${MOVING_A_COPY}`
        : 'Move Kubespray:',
      [...new Map(moves.map((lines) => [lines.join(), lines])).values()].flat(),
    ],
    [
      'Commit:',
      inGit && toCommit.length > 0 ? [`${shellLine(['git', 'add', '-A', '--', ...toCommit])} && git commit`] : [],
    ],
    ...plans.flatMap((plan): [string, string[]][] => {
      const [run] = plan.runs;
      const { name } = plan.cluster;
      if (!run || applied.waiting.has(name)) return [];
      const hints = hintsFor(name);
      const upgrade =
        `Upgrade ${plain(name)}, with ${describeAnsible(run.release)}. ${plain(commandNote(plan, run) ?? '')}`.trimEnd();
      const command = commandLine(run.command);
      return [
        [
          `Fill the mirror of ${plain(name)}. This lists what it must hold, and with --check asks it:`,
          applied.mirrored.has(name) ? [hints.downloads] : [],
        ],
        [
          upgrade,
          [hints.preflight, breakCommand(run.command.cwd === '.' ? command : `(${command})`, terminal.width, 7)],
        ],
        ['Record that it ran, with a check of the cluster or without:', [hints.verify, hints.record]],
      ];
    }),
    [
      'When it is the turn of each of the others, add its Kubernetes version to its run:',
      [...applied.waiting].map((name) => hintsFor(name).apply),
    ],
  ];
  const numbered = steps
    .filter(([, lines]) => lines.length > 0)
    .flatMap(([title, lines], index) => [
      wrap(title, terminal.width, `  ${index + 1}. `),
      ...lines.map((line) => `       ${line}`),
    ]);
  return [terminal.paint('bold', 'Next'), ...numbered];
}

function reportOn({ plans, findings }: Applied): Report {
  return mergeReports([...plans.map(reportOf), { findings }]);
}

export function applyJson(applied: Applied): Result<typeof applySchema> {
  const { outcome, files, diff, plans } = applied;
  return {
    verdict: verdictOf(reportOn(applied)),
    outcome,
    files,
    diff,
    clusters: plans.map((plan) => ({
      name: plan.cluster.name,
      from: plainState(plan.start),
      start: startJson(plan),
      run: plan.runs[0] ? runJson(plan.runs[0]) : null,
      waiting: applied.waiting.has(plan.cluster.name),
    })),
    findings: [
      ...plans.flatMap(({ findings, cluster }) => findings.map((each) => ({ ...each, cluster: cluster.name }))),
      ...applied.findings,
    ],
    notChecked: reportOn(applied).notChecked,
  };
}
