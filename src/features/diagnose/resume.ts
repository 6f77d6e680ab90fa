import { oneOf, possibly } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { isBlocking } from '../../findings/finding.js';
import { outcomeOf } from '../../log/playbook-log.js';
import { compareVersions } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { secretsNote } from '../../render/plan-words.js';
import type { Cause } from './causes/cause.js';
import { finishing, waitForKubeadm } from './finishing.js';
import type { Gathered } from './gather.js';
import { isInstall, type HostState } from './nodes.js';
import { hostInKubeadm, type Progress } from './progress.js';
import { isIllegalStep } from './remarks.js';
import { shellStep, step, type Step, type WayOn } from './step.js';
import { shellLine } from '../../model/shell.js';

/** Undefined for a name that only a log vouches for, and that could be taken for an option. */
export function nodeNameOf({ run }: Gathered, host: string): string | undefined {
  const reading = run?.settings.hasHosts ? run.settings.variables.readFor(host, 'kube_override_hostname') : undefined;
  const name = ((reading?.status === 'known' && !reading.secret && toText(reading.value).trim()) || host).toLowerCase();
  return /^\w[\w.-]*$/.test(name) ? name : undefined;
}

function kubectl({ connection }: Gathered, ...words: string[]): string[] {
  return ['kubectl', ...connection, ...words];
}

/** The API server asks the budgets, and evicts nothing. */
function drainChecks(gathered: Gathered, causes: readonly Cause[]): Step[] {
  const blocked = causes.filter(({ finding }) => finding.code === 'drain-blocked').flatMap(({ hosts = [] }) => hosts);
  const nodes = [...new Set(blocked)].flatMap((host) => nodeNameOf(gathered, host) ?? []);
  const options = ['--dry-run=server', '--force', '--ignore-daemonsets', '--delete-emptydir-data', '--timeout=20s'];
  const why = 'Try the drain without evicting. Go on only once this passes';
  return nodes.length > 0 ? [step(why, kubectl(gathered, 'drain', ...nodes, ...options))] : [];
}

/** A run that stopped on a control-plane node may have left kubeadm at work, or the API server restarting. */
function waitsForControlPlane(gathered: Gathered, hosts: readonly HostState[]): Step[] {
  if (isInstall(gathered.log)) return [];
  const host = hostInKubeadm(gathered.log);
  const isTouched = hosts.some(
    ({ stage, state, needsUncordon }) => stage === 'control-plane' && state === 'partly-upgraded' && needsUncordon,
  );
  if (host === undefined && !(isTouched && outcomeOf(gathered.log) === 'unfinished')) return [];
  const ready = shellLine(kubectl(gathered, 'get', '--raw=/readyz'));
  return [
    ...(host === undefined ? [] : waitForKubeadm(gathered, host)),
    shellStep(
      'Wait for the API server',
      `for try in $(seq 120); do ${ready} >/dev/null 2>&1 && break; sleep 5; done; ${ready}`,
    ),
  ];
}

function uncordons(gathered: Gathered, hosts: readonly HostState[], isOver: boolean): Step[] {
  const left = hosts.filter(({ needsUncordon }) => needsUncordon);
  const nodes = left.flatMap(({ name }) => nodeNameOf(gathered, name) ?? []);
  if (nodes.length === 0) return [];
  const touched = left.filter(({ state }) => state === 'partly-upgraded' || state === 'unreachable');
  const waited = touched.flatMap(({ name }) => nodeNameOf(gathered, name) ?? []).map((node) => `node/${node}`);
  const wait = kubectl(gathered, 'wait', '--for=condition=Ready', '--timeout=5m', ...waited);
  return [
    ...(waited.length > 0 ? [step('If it stays NotReady, leave it cordoned until the playbook has run', wait)] : []),
    step(
      isOver
        ? 'Unless you cordoned it on purpose'
        : 'A repeat would upgrade a cordoned node without a drain, and leave it cordoned',
      kubectl(gathered, 'uncordon', ...nodes),
    ),
  ];
}

function verification({ run, clusterFlags, connection, log }: Gathered): Step[] {
  if (!run || run.cluster.inventory.length === 0) return [];
  const { from, tag, kubeVersion } = run.run;
  const states = ['--from-tag', from.tag, '--from', from.kubeVersion, '--to-tag', tag, '--to', kubeVersion];
  const argv = ['kplan', 'verify', ...clusterFlags, ...connection];
  return [
    isInstall(log)
      ? step('Check the cluster', argv)
      : step('Check the cluster, and record the run', [...argv, ...states, '--wait', '5m', '--record']),
  ];
}

/** Where running the playbook again would do harm, or something else than the log did. */
function reasonNotToRepeat(
  { run, log }: Gathered,
  causes: readonly Cause[],
  controlPlane: Progress,
): string | undefined {
  if (causes.some(({ finding }) => finding.code === 'etcd-data-damaged'))
    return 'Do not repeat the playbook yet. While most etcd members are healthy, replace the damaged one. If they are not, only a restore is safe: `kplan runbook --next --format recovery` prints its steps.';
  if (log.playbook === 'other')
    return 'This is not the log of an upgrade, of cluster.yml or of scale.yml. Fix the cause, and repeat your command.';
  const isIllegal = !isInstall(log) && run?.findings.some((each) => isBlocking(each) && isIllegalStep(each));
  if (isIllegal && controlPlane !== 'partly' && controlPlane !== 'done')
    return 'Do not repeat this run: it goes too far at once, or backwards. `kplan path` shows the runs that lead there.';
  if (
    run?.declaredVersion !== undefined &&
    log.kubeVersion !== undefined &&
    compareVersions(run.declaredVersion, log.kubeVersion) > 0
  )
    return `The inventory now asks for ${run.declaredVersion}. Bring it back to ${log.kubeVersion}, and finish this run before any other.`;
  return undefined;
}

export function findWayOn(
  gathered: Gathered,
  hosts: readonly HostState[],
  causes: readonly Cause[],
  controlPlane: Progress,
): WayOn {
  const { log, run, script } = gathered;
  const outcome = outcomeOf(log);
  if (outcome === 'finished') {
    const [verify] = script || log.playbook === undefined || log.playbook === 'other' ? [] : verification(gathered);
    const resume = uncordons(gathered, hosts, true);
    if (resume.length > 0) return { advice: [], resume: resume.concat(verify ?? []) };
    return { advice: verify ? [`Next: ${verify.line}`] : [], resume };
  }
  const refusal = reasonNotToRepeat(gathered, causes, controlPlane);
  if (refusal !== undefined) return { advice: [refusal], resume: [] };
  const { advice, resume } = finishing(gathered, hosts, !causes.some(({ isFromLimit }) => isFromLimit));
  const isNamedByCloud = run && possibly(run.settings.first('cloud_provider'), oneOf('aws'));
  const foreign = hosts.filter(({ cordoned, needsUncordon, isFinished }) => cordoned && !needsUncordon && !isFinished);
  const steps = [
    ...drainChecks(gathered, causes),
    ...waitsForControlPlane(gathered, hosts),
    ...uncordons(gathered, hosts, false),
    ...resume,
    ...(script || resume.length === 0 ? [] : verification(gathered)),
  ];
  const notes = [
    outcome === 'failed' && 'Fix the cause first.',
    outcome === 'unfinished' &&
      !log.wasStopped &&
      'If ansible-playbook is still running, let it finish. Otherwise go on as follows.',
    ...advice,
    !gathered.snapshot &&
      !isInstall(log) &&
      hosts.some(({ state }) => state === 'unknown') &&
      'The log does not show every node. Uncordon any other that the run left cordoned.',
    foreign.length > 0 &&
      `This run did not cordon ${listWords(foreign.map(({ name }) => name))}. Unless you uncordon that too, it is upgraded without a drain.`,
    isNamedByCloud && "On AWS, a node's name may not be that of its host.",
    steps.map(secretsNote).find(Boolean),
  ];
  return { advice: notes.filter((note) => typeof note === 'string'), resume: steps };
}
