import type { RunContext } from './request.js';
import type { RunSteps, Word } from './runbook.js';

/**
 * A kplan command that names the run's start and target explicitly, so that it means this run whatever the record says.
 *
 * A settings-only run ends where it starts, and a plan between equal states is empty. The commands that must find
 * the run are therefore given the target of the run that it prepares for; `end` is for those that look at its result.
 * `edits` is for `apply`, which makes the edits that the next run needs only when it sees that run.
 */
export function kplanCommand(
  context: RunContext,
  words: readonly string[],
  aim: 'run' | 'edits' | 'end' = 'run',
): Word[] {
  const { run, plan, clusterFlags } = context;
  const next = plan.runs[plan.runs.indexOf(run) + 1];
  // A pending change is found without a target, and a later one would take it along.
  const isChange = plan.change !== undefined && run.pending && run === plan.runs[0];
  const looksAhead =
    run.kind === 'settings' && !isChange ? aim !== 'end' : aim === 'edits' && run.preparesFor !== undefined;
  const target = looksAhead ? (next ?? run) : run;
  const start = ['--from-tag', run.from.tag, '--from', run.from.kubeVersion];
  return ['kplan', ...words, ...clusterFlags, ...start, '--to-tag', target.tag, '--to', target.kubeVersion];
}

/** `kplan diagnose` without its log, for the run and the cluster that the preflight step asks about. */
export function diagnoseCommand({ execute }: RunSteps): Word[] {
  const [preflight] = execute.find(({ id }) => id === 'preflight')?.actions ?? [];
  const argv = preflight?.kind === 'command' ? preflight.argv : [];
  return ['kplan', 'diagnose', ...argv.slice(2, argv.lastIndexOf('--before')), '--live'];
}
