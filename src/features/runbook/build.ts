import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { applyWaivers } from '../../findings/waivers.js';
import type { FileTree } from '../../model/file-tree.js';
import { plainState } from '../../model/state.js';
import { type Duration, estimateDuration } from '../../plan/duration.js';
import { firstRunOnly, reportOf } from '../../plan/summary.js';
import { movesPin, type Run } from '../../run/run.js';
import { Ansible } from './ansible.js';
import { executeSteps } from './execute.js';
import { kubesprayOf } from './kubespray.js';
import { prepareSteps } from './prepare.js';
import { recoverySteps } from './recovery.js';
import { reportOn, unmetOptions } from './report.js';
import type { RunbookRequest, RunContext } from './request.js';
import { command, type Runbook, type RunSteps, type Step } from './runbook.js';
import { withoutSecrets } from './secret-words.js';

function folderName(cluster: string): string {
  if (/^\w[\w.-]{0,60}$/.test(cluster)) return cluster;
  const hash = createHash('sha256').update(cluster).digest('hex').slice(0, 8);
  return `${cluster.replace(/\W+/g, '_').slice(0, 40)}-${hash}`;
}

/**
 * Named by the run, so that a runbook which is written again goes on where the last one stopped.
 * A run that a script finished and that is planned again, as after a rebuild, starts afresh in another folder.
 */
function runFolderIn(folder: string, run: Run, tree: FileTree): string {
  const name = `${folder}/${run.from.tag}-${run.from.kubeVersion}-to-${run.tag}-${run.kubeVersion}`;
  for (let attempt = 1; ; attempt++) {
    const candidate = attempt === 1 ? name : `${name}-${attempt}`;
    if (tree.kind(`${candidate}/finished`) === 'missing') return candidate;
  }
}

function durationOf({ after, plan, position, options }: RunContext, steps: readonly Step[]): Duration {
  const batches = steps.reduce((total, step) => total + (step.batches?.length ?? 0), 0);
  const { seconds, basis } = estimateDuration(after, plan.cluster, {
    batches,
    pause: options.pause,
    history: position.record?.history,
  });
  const extras = [options.osUpgrade && 'packages and reboots', options.confirm && 'your answers'].filter(Boolean);
  return { seconds, basis: extras.length > 0 ? `${basis}; ${extras.join(', and ')} take extra time` : basis };
}

export function buildRunbook(request: RunbookRequest): Runbook {
  const { plan, invocation, root, connection, waivers, view, transitions } = request;
  const { name } = plan.cluster;
  const top = posix.relative(invocation.cwd, posix.join(root, '.kplan-runbook'));
  const folder = `${top}/${folderName(name)}`;
  const runs = plan.runs.slice(0, request.options.next ? 1 : undefined).map((run, index): RunSteps => {
    const context = { ...request, ...transitions[index]!, run, folder, runFolder: runFolderIn(folder, run, view.tree) };
    const kubespray = kubesprayOf(context);
    const ansible = new Ansible(context, kubespray);

    const execute = executeSteps(context, kubespray, ansible);
    return {
      run,
      folder: context.runFolder,
      duration: durationOf(context, execute),
      findings: [...run.findings, ...applyWaivers({ findings: unmetOptions(context) }, waivers, name).findings],
      prepare: prepareSteps(context, kubespray),
      execute,
      recovery: recoverySteps(context),
      reaches: [...new Set([...(movesPin(run) ? request.neighbours : []), ...(request.readers[index] ?? [])])],
    };
  });
  const shown = request.options.next ? { ...firstRunOnly(plan), to: plainState(plan.runs[0] ?? plan.to) } : plan;
  const runbook = withoutSecrets({
    plan: shown,
    cwd: invocation.cwd,
    folder,
    setUp: [
      command(['mkdir', '-p', ...(runs.length > 0 ? runs.map((run) => run.folder) : [folder])]),
      command(['echo', '*'], { output: `${top}/.gitignore` }),
    ],
    connection,
    clusterFlags: request.clusterFlags,
    runs,
    ...reportOn({ ...request, plan: shown, transitions: transitions.slice(0, runs.length) }),
  });
  const own = applyWaivers(runbook, waivers, name);
  return {
    ...own,
    findings: [...plan.findings, ...own.findings],
    notChecked: [...reportOf(shown).notChecked, ...own.notChecked],
  };
}
