import { createHash } from 'node:crypto';
import { valuesOf } from '../../ansible/arguments.js';
import { membershipOf } from '../../ansible/membership.js';
import { isRead } from '../../catalog/release.js';
import type { PlaybookCalls } from '../../hazards/transition.js';
import { nodeBatches, serialBatches, serialOf, workersOf } from '../../inventory/batches.js';
import { limitTo } from '../../inventory/limited-run.js';
import type { Settings } from '../../inventory/settings.js';
import { shellLine } from '../../model/shell.js';
import { describeState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import type { Cluster } from '../../repository/cluster.js';
import { switchOn, TASK_CHOICES } from './ansible-arguments.js';
import type { Ansible } from './ansible.js';
import { groupsFile } from './groups-file.js';
import type { RunbookOptions, RunContext } from './request.js';
import { command, type Step } from './runbook.js';

/** Kubespray's variable for each option. */
export const OPTION_VARIABLES = {
  confirm: 'upgrade_node_confirm',
  pause: 'upgrade_node_pause_seconds',
  osUpgrade: 'system_upgrade',
} as const;

const AFTER_A_FAILURE =
  'Fix the cause, uncordon any node that was left cordoned, and repeat this same run. Do not go on to the next.';

function serialFor({ options, after }: RunContext): string {
  return options.serial ?? serialOf(after);
}

/** For the options whose variable the playbook reads. */
function optionArguments({ options, run: { release } }: RunContext, reads: (variable: string) => boolean): string[] {
  const { confirm, pause, osUpgrade } = OPTION_VARIABLES;
  return [
    ...(options.confirm && reads(confirm) ? switchOn(release, confirm) : []),
    ...(options.pause !== undefined && reads(pause) ? ['-e', `${pause}=${options.pause}`] : []),
    ...(options.osUpgrade && reads(osUpgrade) ? switchOn(release, osUpgrade) : []),
  ];
}

/** A limit is applied before the playbook maps old group names, so it needs the inventory's own. */
function controlPlaneLimit({ variables }: Settings): string {
  const { hostsByGroup } = membershipOf(variables.inventory.topology, 'none');
  return [...['kube_control_plane', 'kube-master'].filter((name) => hostsByGroup.get(name)?.length), 'etcd'].join(':');
}

/** The workers of each limited run. One that is an etcd member falls within the first limit, with the control plane. */
function workerBatches(settings: Settings, batchSize: number): string[][] {
  return serialBatches(settings.variables.outside(workersOf(settings), settings.hosts('etcd')), batchSize);
}

/** The playbook commands that a runbook writes, for the plan to judge. All batches but the last have one shape. */
export function playbookCalls(
  cluster: Cluster,
  { ansibleArgs, serial, batchSize }: RunbookOptions,
  after: Settings,
): PlaybookCalls {
  const args = [...cluster.ansibleArgs, ...ansibleArgs, ...(serial === undefined ? [] : ['-e', `serial=${serial}`])];
  if (batchSize === undefined || after.release.playbooks.facts === undefined)
    return { commandLines: [args], earlierSteps: ['groups'] };
  const batches = workerBatches(after, batchSize);
  const limits = new Set([controlPlaneLimit(after), ...[...batches.slice(0, 1), ...batches.slice(-1)].map(limitTo)]);
  return { commandLines: [...limits].map((limit) => [...args, '--limit', limit]), earlierSteps: ['groups', 'facts'] };
}

function factsStep(ansible: Ansible, playbook: string): Step {
  return {
    id: 'facts',
    title: 'Gather the facts of every host',
    notes: ['The limited runs read them from a cache that lasts a day. Repeat this step when you resume.'],
    actions: [ansible.play(playbook, [], TASK_CHOICES)],
    repeat: 'always',
  };
}

function upgradeSteps(context: RunContext, ansible: Ansible): Step[] {
  const { run, after: settings, options } = context;
  const serial = serialFor(context);
  const shared = [
    ...(options.serial === undefined ? [] : ['-e', `serial=${options.serial}`]),
    ...optionArguments(context, (variable) => isRead(run.release, variable)),
  ];
  const step = (id: string, title: string, args: readonly string[], batches: string[][]): Step => ({
    id,
    title,
    notes: [],
    actions: [ansible.play(ansible.upgrade, [...shared, ...args])],
    repeat: 'once',
    irreversible: true,
    batches: settings.hasHosts ? batches : undefined,
    ifItFails: AFTER_A_FAILURE,
  });
  const first = (id: string, title: string, args: readonly string[], batches: string[][]): Step => ({
    ...step(id, title, [...run.oneTimeArgs, ...args], batches),
    notes: [
      'This step cannot be rolled back. Kubespray has no way back, and restoring the etcd snapshot does not bring back the old programs.',
      ...(run.oneTimeArgs.length > 0
        ? [
            `\`${shellLine(run.oneTimeArgs)}\` is for this step alone: do not store it. Repeating the step repeats its effect.`,
          ]
        : []),
    ],
  });
  if (options.batchSize === undefined || ansible.facts === undefined) {
    const title = run.kind === 'settings' ? 'Roll out the settings' : `Upgrade to ${describeState(run)}`;
    return [first('playbook', title, [], nodeBatches(settings, serial))];
  }

  const early = settings.variables.among(workersOf(settings), settings.hosts('etcd'));
  const drains = [...serialBatches(settings.hosts('kube_control_plane'), 1), ...serialBatches(early, serial)];
  return [
    factsStep(ansible, ansible.facts),
    first('control-plane', 'Upgrade the control plane and etcd', ['--limit', controlPlaneLimit(settings)], drains),
    ...workerBatches(settings, options.batchSize).map((hosts, index, all) => {
      const limit = limitTo(hosts);
      const id = `workers-${createHash('sha256').update(limit).digest('hex').slice(0, 12)}`;
      const title = `Upgrade workers, ${index + 1} of ${all.length}: ${listWords(hosts, 3)}`;
      return step(id, title, ['--limit', limit], serialBatches(hosts, serial));
    }),
  ];
}

function osUpdateStep(context: RunContext, ansible: Ansible): Step {
  const { run, after: settings, runFolder } = context;
  const path = `${runFolder}/os-update.yml`;
  const args = optionArguments(context, (variable) => variable !== OPTION_VARIABLES.osUpgrade);
  return {
    id: 'os-update',
    title: 'Update the operating system, one node at a time',
    notes: [`${run.tag} has no \`system_upgrade\`, so each node is drained a second time.`],
    actions: [
      command(['kplan', 'runbook', '--format', 'os-playbook'], { output: path }),
      ansible.play(ansible.path(path), args, TASK_CHOICES),
    ],
    repeat: 'once',
    irreversible: true,
    batches: settings.hasHosts ? nodeBatches(settings, '1') : undefined,
    ifItFails: 'Fix the node that it stopped at, and uncordon it: a cordoned node is skipped.',
  };
}

/** The steps that change the nodes. */
export function playbookSteps(context: RunContext, ansible: Ansible): Step[] {
  const needsOwnPlaybook = context.options.osUpgrade && !isRead(context.run.release, OPTION_VARIABLES.osUpgrade);
  const steps = [...upgradeSteps(context, ansible), ...(needsOwnPlaybook ? [osUpdateStep(context, ansible)] : [])];
  const groups = groupsFile(context);
  const isLimited = steps.some(({ id }) => id === 'facts') || valuesOf(ansible.userArgs, '--limit').length > 0;
  if (!groups || !isLimited) return steps;
  const why =
    'Kubespray derives these groups only from the hosts inside `--limit`, and would write files that lack the others.';
  return [
    {
      id: 'groups',
      title: 'List the groups that Kubespray derives',
      notes: [why],
      actions: [groups],
      repeat: 'always',
    },
    ...steps,
  ];
}
