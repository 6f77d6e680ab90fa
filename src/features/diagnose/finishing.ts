import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { accessArgumentsOf, parseArguments, valuesOf, withoutOptions } from '../../ansible/arguments.js';
import { identityOf } from '../../findings/finding.js';
import { derivedGroupLines, limitTo } from '../../inventory/limited-run.js';
import { spell } from '../../inventory/roles.js';
import { shellLine, shellWord } from '../../model/shell.js';
import { listWords } from '../../model/words.js';
import { keepsFacts } from '../../run/ansible-environment.js';
import { INVENTORY, type PlaybookCommand } from '../../run/command.js';
import { IMAGE_FOLDER, KUBESPRAY_DIR } from '../../run/playbook-folder.js';
import { movesPin } from '../../run/run.js';
import type { Gathered } from './gather.js';
import type { LoggedRun } from './logged-run.js';
import { isInstall, type HostState } from './nodes.js';
import { shellStep, step, type Step, type WayOn } from './step.js';

const UPGRADE = /upgrade[-_]cluster(?=\.yml$|$)/;

/** A script's own command has all its options. Otherwise it is the plan's, without what would skip a part of the playbook. */
function commandOf({ run, script }: Gathered): PlaybookCommand | undefined {
  if (script) return script.command;
  if (!run) return undefined;
  const { cwd, argv } = run.run.command;
  return { cwd, argv: [...withoutOptions(argv, ['--start-at-task', '--limit']), ...versionArguments(run)] };
}

/** The run may have had its version from `-e`. Without it, a repeat would install the inventory's or the release's. */
function versionArguments({ run: { release, kubeVersion }, declaredVersion, cluster }: LoggedRun): string[] {
  const isDeclared = cluster.inventory.length === 0 || kubeVersion === (declaredVersion ?? release.defaultKubeVersion);
  return isDeclared ? [] : ['-e', `kube_version=${spell(release, 'kube_version', kubeVersion)}`];
}

/** With `program` in place of ansible-playbook, from the script's virtual environment if there is one. */
function withProgram({ run, script }: Gathered, argv: readonly string[], program: string): string[] {
  const own = script && run && `${script.workFolder}/venv-${run.run.tag}/bin/${program}`;
  return argv.with(argv.indexOf('ansible-playbook'), own && existsSync(own) ? own : program);
}

export function waitForKubeadm(gathered: Gathered, host: string): Step[] {
  const command = commandOf(gathered) ?? gathered.run?.run.command;
  if (!command || command.cwd === IMAGE_FOLDER || !gathered.run?.settings.hosts('k8s_cluster').includes(host))
    return [];
  const start = command.argv.indexOf('ansible-playbook') + 1;
  const args = command.argv.slice(start);
  const sources = parseArguments(args).filter(({ option }) => option === '--inventory' || option === '--extra-vars');
  const argv = [
    ...withProgram(gathered, command.argv.slice(0, start), 'ansible'),
    limitTo([host]),
    ...sources.flatMap(({ words }) => words),
    ...accessArgumentsOf(args).flat(),
    '--become',
    '-m',
    'raw',
    '-a',
    'while grep -qsx kubeadm /proc/[0-9]*/comm; do sleep 5; done',
  ];
  return [step(`kubeadm may still be at work on ${host}. Wait for it to end`, argv, command.cwd)];
}

/** Under a limit, Kubespray needs the groups and the facts of the hosts outside it, as a runbook supplies them. */
function limitedSteps(
  gathered: Gathered,
  run: LoggedRun,
  command: PlaybookCommand,
  hosts: readonly string[],
  why: string,
): Step[] {
  const { settings, view, root } = run;
  const folder = posix.join(root, '.kplan-runbook');
  const file = `${folder}/groups-${run.cluster.name.replace(/\W+/g, '_')}.yml`;
  const hasGroups = valuesOf(command.argv, '--inventory').some((source) => source.endsWith('/groups.yml'));
  const groups = hasGroups ? [] : derivedGroupLines(settings);
  const hasCache =
    command.argv.includes('ANSIBLE_CACHE_PLUGIN=jsonfile') ||
    keepsFacts(
      view,
      settings,
      command.argv.some((word) => word.startsWith('ANSIBLE_CONFIG=')),
    );
  const cache = hasCache
    ? []
    : ['env', 'ANSIBLE_CACHE_PLUGIN=jsonfile', `ANSIBLE_CACHE_PLUGIN_CONNECTION=${folder}/facts`];
  const whole = [
    ...cache,
    ...withProgram(gathered, withoutOptions(command.argv, ['--limit']), 'ansible-playbook'),
    // The facts need the groups too, as facts.yml did not always derive them.
    ...(groups.length > 0 ? ['-i', file] : []),
  ];
  const facts = whole.map((word) =>
    UPGRADE.test(word)
      ? word.endsWith('.yml')
        ? run.run.release.playbooks.facts!
        : word.replace(UPGRADE, 'facts')
      : word,
  );
  const writing = [
    shellLine(['mkdir', '-p', folder]),
    `echo '*' >${shellWord(`${folder}/.gitignore`)}`,
    ...(groups.length > 0 ? [`${shellLine(['printf', '%s\\n', ...groups])} >${shellWord(file)}`] : []),
  ];
  const playbook = isInstall(gathered.log) ? whole.map((word) => word.replace(UPGRADE, gathered.log.playbook!)) : whole;
  return [
    ...(groups.length > 0
      ? [shellStep('List the groups that Kubespray cannot derive under a limit', writing.join(' && '))]
      : []),
    ...(groups.length === 0 && !hasCache ? [shellStep('Make a folder for the facts', writing.join(' && '))] : []),
    step("Gather every host's facts", withoutOptions(facts, ['--tags', '--skip-tags']), command.cwd),
    step(why, [...playbook, '--limit', limitTo(hosts)], command.cwd),
  ];
}

/** The smallest limit that adds no finding to those of the whole run, or else why there is none. */
function safeLimit(run: LoggedRun, command: PlaybookCommand, wanted: readonly string[]): string[] | string {
  const { settings, cluster } = run;
  if (run.run.release.playbooks.facts === undefined) return `${run.run.tag} has no facts.yml, which a limit needs`;
  if (command.cwd === IMAGE_FOLDER) return 'a limit needs facts, which the container does not keep';
  const known = new Set(run.findings.map(identityOf));
  const wider = [...new Set([...settings.hosts('kube_control_plane'), ...settings.hosts('etcd'), ...wanted])];
  let codes: string[] = [];
  for (const hosts of wider.length > wanted.length ? [wanted, wider] : [wanted]) {
    const args = [...withoutOptions(cluster.ansibleArgs, ['--limit', '--start-at-task']), '--limit', limitTo(hosts)];
    const findings = run.judge({ commandLines: [args], earlierSteps: ['groups', 'facts'] });
    codes = findings.flatMap((each) =>
      each.severity === 'info' || each.waived || known.has(identityOf(each)) ? [] : each.code,
    );
    if (codes.length === 0) return [...hosts];
  }
  return `a limit would cause ${listWords([...new Set(codes)])}`;
}

/** The hosts that the next command leaves out. Route reflectors have a play of their own after the workers. */
function spared({ run, script, log }: Gathered, hosts: readonly HostState[]): HostState[] {
  const reflectors = new Set(run?.settings.hosts('calico_rr'));
  const workers = hosts.filter(({ stage }) => stage === 'workers');
  // Workers come last. If the run was limited to the control plane, they are all still to do.
  const mayBeDone = script !== undefined || isInstall(log) || workers.some(({ isOutside }) => !isOutside);
  return hosts.filter(
    ({ name, stage, isFinished, isOutside }) =>
      (isOutside && mayBeDone) || (isFinished && stage === 'workers' && !isInstall(log) && !reflectors.has(name)),
  );
}

function namesOf(hosts: readonly HostState[]): string {
  return listWords(
    hosts.map(({ name }) => name),
    3,
  );
}

function whole(gathered: Gathered, command: PlaybookCommand | undefined): WayOn {
  const { log, script } = gathered;
  if (script)
    return {
      advice: [],
      resume: [step('Start the runbook again. It repeats this step, goes on, and verifies', script.argv)],
    };
  if (!command) return { advice: ['Then repeat your command, from the start of the playbook.'], resume: [] };
  const argv = isInstall(log) ? command.argv.map((word) => word.replace(UPGRADE, log.playbook!)) : command.argv;
  return { advice: [], resume: [step('Repeat the whole playbook', argv, command.cwd)] };
}

function placeholders(run: LoggedRun | undefined, steps: readonly Step[]): string[] {
  const notes = [
    run &&
      steps.length > 0 &&
      movesPin(run.run) &&
      `The repository's pin does not name ${run.run.tag}. Finish with the Kubespray that began the run.`,
    run &&
      versionArguments(run).length > 0 &&
      steps.some(({ argv }) => argv.includes(versionArguments(run)[1]!)) &&
      `The inventory does not ask for ${run.run.kubeVersion}, so the command does. Write it into the inventory too.`,
    steps.some(({ cwd }) => cwd === KUBESPRAY_DIR) &&
      `${KUBESPRAY_DIR} is your Kubespray checkout at ${run?.run.tag} (--kubespray).`,
    steps.some(({ argv }) => argv.includes(INVENTORY)) && `${INVENTORY} is the whole path of your hosts file (-i).`,
    steps.some(({ cwd }) => cwd === IMAGE_FOLDER) && "Run the playbook in Kubespray's image, as before.",
  ];
  return notes.filter((note) => typeof note === 'string');
}

/** The hosts for a limit, or else why none is safe. */
function findLimit(
  { run }: Gathered,
  command: PlaybookCommand | undefined,
  left: readonly HostState[],
): string[] | string {
  const known = new Set(run?.settings.hasHosts ? run.settings.variables.inventory.topology.hosts.keys() : []);
  const wanted = left.map(({ name }) => name);
  if (!run || !command || wanted.length === 0 || !wanted.every((name) => known.has(name)))
    return 'kplan does not know the command and the hosts well enough to limit it';
  return safeLimit(run, command, known.has('bastion') ? [...wanted, 'bastion'] : wanted);
}

function wayToFinish(gathered: Gathered, hosts: readonly HostState[], mayLimit: boolean): WayOn {
  const { log, run, script } = gathered;
  const isUpgrade = log.playbook === 'upgrade' || run?.run.kind === 'upgrade';
  const command = isUpgrade || isInstall(log) ? commandOf(gathered) : undefined;
  const left = new Set(spared(gathered, hosts));
  const finished = [...left].filter(({ isFinished, isOutside }) => isFinished && !(script && isOutside));
  if (script ? finished.length === 0 : left.size === 0) return whole(gathered, command);
  const limit = mayLimit
    ? findLimit(
        gathered,
        command,
        hosts.filter((host) => !left.has(host)),
      )
    : 'a limit is the cause';
  if (typeof limit === 'string') {
    const { advice, resume } = whole(gathered, command);
    const again =
      finished.length > 0 ? `It drains ${namesOf(finished)} again.` : 'It takes in the hosts that this run left out.';
    return {
      advice: [...advice, `Only the whole ${script ? 'step' : 'playbook'} is safe, because ${limit}. ${again}`],
      resume,
    };
  }
  const why =
    finished.length > 0 ? `Finish the run, without ${namesOf(finished)}` : 'Repeat the run, for the same hosts';
  const resume = limitedSteps(gathered, run!, command!, limit, why);
  if (script)
    return {
      advice: [],
      resume: [...resume, step('Let the runbook go on, and verify', [...script.argv, '--done', script.step])],
    };
  const outside = [...left].filter(({ isFinished, name }) => !isFinished && !limit.includes(name) && !isInstall(log));
  const note = `The run left out ${namesOf(outside)}, and so does this. The last command tells whether that is upgraded.`;
  return { advice: outside.length > 0 ? [note] : [], resume };
}

/** The commands that finish the run, and drain no finished worker again where that is safe. */
export function finishing(gathered: Gathered, hosts: readonly HostState[], mayLimit: boolean): WayOn {
  const { advice, resume } = wayToFinish(gathered, hosts, mayLimit);
  return { advice: [...advice, ...placeholders(gathered.run, resume)], resume };
}
