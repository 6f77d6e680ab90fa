import { describeState } from '../../model/state.js';
import { compareVersions } from '../../model/version.js';
import { ansibleToInstall } from '../../plan/summary.js';
import type { Ansible } from './ansible.js';
import { commitRecord } from './commit.js';
import { etcdSnapshotStep } from './etcd-snapshot.js';
import { digestOfHosts } from './groups-file.js';
import { kplanCommand } from './kplan-commands.js';
import { ansibleEnvironment, type Kubespray } from './kubespray.js';
import { mirrorSteps } from './mirrors.js';
import { playbookSteps } from './playbook-steps.js';
import { isPrepared } from './prepare.js';
import type { RunContext } from './request.js';
import { command, type Step } from './runbook.js';
import { withTrafficTests } from './traffic.js';

const IF_INCOMPLETE = 'Where something could not be checked and you accept that, waive its code in kplan.yaml.';

function assertStep(context: RunContext, kubespray: Kubespray, playbooks: readonly Step[]): Step {
  const { run, after } = context;
  const namesHosts = playbooks.some(({ id }) => id === 'facts' || id === 'groups');
  const hosts = namesHosts ? ['--hosts', digestOfHosts(after)] : [];
  return {
    id: 'assert',
    title: `Make sure that the Kubespray in use is ${run.tag}`,
    notes: [],
    actions: [command([...kplanCommand(context, ['runbook', 'check', 'ready']), ...hosts]), ...kubespray.confirm],
    repeat: 'always',
    ifItFails: `Bring the repository to ${describeState(run)}.${kubespray.cloneNote ?? ''}`,
  };
}

function environmentSteps(context: RunContext, { requirementsIn }: Kubespray): Step[] {
  if (requirementsIn === undefined) return [];
  const { release } = context.run;
  const python = release.ansible.python === undefined ? '' : `, which needs Python ${release.ansible.python}`;
  return [
    {
      id: 'environment',
      title: `Enter a virtual environment with ${ansibleToInstall(release)}${python}`,
      notes: [],
      actions: ansibleEnvironment(context, requirementsIn),
      repeat: 'always',
    },
  ];
}

/** Not in an image, and only with an Ansible and an inventory that a rehearsal can use. */
function rehearsalSteps(context: RunContext, { source }: Kubespray): Step[] {
  const { min, below } = context.run.release.ansible;
  const { hasHosts, hostsFiles } = context.after.draft;
  const isSupported = compareVersions(min, '2.15') >= 0 && below !== undefined && compareVersions(below, '2.20.0') <= 0;
  if (source === undefined || !isSupported || !hasHosts || hostsFiles.some(({ listed }) => listed)) return [];
  const kubespray = context.invocation.kubespray === undefined ? ['--kubespray', source] : [];
  return [
    {
      id: 'rehearse',
      title: 'Rehearse the playbook, without touching a node',
      notes: [],
      actions: [command([...kplanCommand(context, ['rehearse']), ...kubespray, '--no-diff'])],
      repeat: 'once',
      skippable: true,
      ifItFails: IF_INCOMPLETE,
    },
  ];
}

/** Preflight knows nothing of limits, so for a split run it is told the most workers that are drained at once. */
function preflightSerial({ options }: RunContext, playbooks: readonly Step[]): string[] {
  const sizes = playbooks.flatMap(({ batches = [] }) => batches.map((batch) => batch.length));
  const isSplit = playbooks.some(({ id }) => id === 'facts');
  const serial = isSplit ? String(sizes.reduce((most, size) => Math.max(most, size), 1)) : options.serial;
  return serial === undefined ? [] : ['--serial', serial];
}

/** What changes the cluster, between a look before and a look after. */
export function executeSteps(context: RunContext, kubespray: Kubespray, ansible: Ansible): Step[] {
  const { connection, runFolder } = context;
  const before = `${runFolder}/before.json`;
  const playbooks = playbookSteps(context, ansible);
  const cordons = [...kplanCommand(context, ['runbook', 'check', 'cordons']), ...connection, '--before', before];
  const snapshot = [...kplanCommand(context, ['snapshot'], 'end'), ...connection, '--output', before];
  const preflight = [
    ...kplanCommand(context, ['preflight']),
    ...connection,
    '--before',
    before,
    ...preflightSerial(context, playbooks),
  ];
  const verify = [
    ...kplanCommand(context, ['verify'], 'end'),
    ...connection,
    '--before',
    before,
    '--wait',
    '5m',
    '--record',
  ];
  return [
    assertStep(context, kubespray, playbooks),
    ...environmentSteps(context, kubespray),
    ...rehearsalSteps(context, kubespray),
    ...(isPrepared(context.run) ? mirrorSteps(context, kubespray) : []),
    {
      id: 'snapshot',
      title: 'Take a snapshot of the cluster',
      notes: ['A resume keeps the first snapshot, and stops at a node that has been cordoned since.'],
      actions: [
        command(cordons, { onlyIf: { path: before, is: 'present' } }),
        command(snapshot, { onlyIf: { path: before, is: 'missing' } }),
      ],
      repeat: 'always',
    },
    {
      id: 'preflight',
      title: 'Run the preflight checks',
      notes: [],
      actions: [command(preflight)],
      repeat: 'always',
      ifItFails: IF_INCOMPLETE,
    },
    etcdSnapshotStep(context, ansible),
    ...withTrafficTests(context, ansible, playbooks),
    {
      id: 'verify',
      title: 'Verify the cluster, and record the run',
      notes: [],
      actions: [command(verify)],
      repeat: 'always',
      ifItFails: 'If nodes are still at the old version, repeat the playbook (in a script, with --again).',
    },
    ...commitRecord(context),
  ];
}
