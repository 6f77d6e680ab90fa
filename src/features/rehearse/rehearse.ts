import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArguments } from '../../ansible/arguments.js';
import { mergeReports, notChecked, type NotChecked, verdictOf } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import type { Transition } from '../../hazards/transition.js';
import { architecturesOf } from '../../inventory/architectures.js';
import { factsOfHost } from '../../inventory/nodes.js';
import type { Settings } from '../../inventory/settings.js';
import { MACHINES } from '../../model/architectures.js';
import { pick } from '../../model/collections.js';
import { KplanError } from '../../model/errors.js';
import { plainState } from '../../model/state.js';
import { listWords, plural } from '../../model/words.js';
import type { Planning } from '../../plan/plan.js';
import type { ClusterView } from '../../repository/cluster.js';
import { isWithin, withParents } from '../../repository/files/paths.js';
import { startingFiles } from '../../run/edit-run.js';
import type { Result } from '../../schemas/common.js';
import type { rehearseSchema } from '../../schemas/rehearse.js';
import { describeCopy, findKubespray, type KubesprayCopy, otherCopies } from '../../workspace/kubespray.js';
import { requireInventory } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { allowsBrokenConditionals } from './broken-conditionals.js';
import { type DriverRequest, findAnsible, type RenderedFile, runDriver } from './driver.js';
import { assumesEdits, fromPlan } from './from-plan.js';
import { type FactsByHost, findHostKinds, type HostKinds } from './host-kinds.js';
import { copyInventory, linkSurroundings } from './inventory-copy.js';
import { outcomeOf, type Side } from './outcome.js';
import { inPrivateFolder } from '../../model/private-folder.js';
import type { Progress } from '../../model/progress.js';
import { releaseFiles } from './release-files.js';

export type Rehearsal = Result<typeof rehearseSchema>;

export interface RehearsalOptions {
  ansible?: string;

  diff: boolean;
  progress: Progress;
  /** Gets what the run would write, with its secrets.  */
  onFiles?: (files: readonly RenderedFile[]) => void;
}

/** The next run as `apply` will leave the files. A pending one, or a repeat of the last, from the files as they stand. */
function chooseRun({ plan, position, transitions: [first] }: Planning): Pick<Transition, 'before' | 'after'> {
  const { before, declared } = position;

  const transition =
    first && assumesEdits(plan)
      ? first
      : { before, after: startingFiles(declared.inventory, plan.runs[0] ?? plan.start) };
  const { hasHosts, hostsFiles } = transition.after.draft;
  if (hasHosts && !hostsFiles.some(({ listed }) => listed)) return transition;
  throw new KplanError(
    'no-inventory',
    'A rehearsal needs a hosts file in INI or YAML that names the nodes. Pass it with -i.',
  );
}

function assumptions(
  { plan, position }: Planning,
  after: Settings,
  facts: FactsByHost,
  { droppedHosts }: HostKinds,
  diff: boolean,
): NotChecked[] {
  const lacking = after.clusterHosts.filter((host) => !facts[host]?.ansible_distribution);
  return [
    ...plan.notChecked.filter(({ code, affectsVerdict }) => affectsVerdict || code === 'inventory-not-recorded'),
    lacking.length > 0 &&
      notChecked(
        'rehearsal-assumed-facts',
        `The real system of ${listWords(lacking, 3)}: Ubuntu 22.04 on ${architecturesOf(after)[0]} is assumed (--facts).`,
      ),
    droppedHosts.length > 0 &&
      notChecked(
        'rehearsal-hosts-left-out',
        `The own names and addresses of ${plural(droppedHosts.length, 'worker')}, for which a like worker stands.`,
      ),
    diff &&
      position.witness !== 'record' &&
      position.earlierRun &&
      notChecked(
        'change-not-compared',
        'What the run changes, as the inventory that last ran is not known and both sides have the new one. Pass --no-diff to rehearse the run alone.',
        true,
      ),
  ].flatMap((each) => each || []);
}

interface Setting {
  workspace: Workspace;
  view: ClusterView;
  hostKinds: HostKinds;
  facts: FactsByHost;
  ansibleArgs: readonly string[];
  /** Where Kubespray will run, which decides `playbook_dir`. */
  home: string;
}

/** Puts one side's release and inventory into `folder`. */
async function prepareSide(
  { workspace, view, hostKinds, facts, ansibleArgs, home }: Setting,
  settings: Settings,
  copy: KubesprayCopy,
  folder: string,
  args: readonly string[],
): Promise<DriverRequest> {
  const { invocation } = workspace.options;
  mkdirSync(folder);
  const { cwd, root } = workspace.repository;
  const copies = join(folder, 'files');
  const kubespray = await releaseFiles(copy, home, copies);
  const tags = parseArguments(ansibleArgs).flatMap(({ option, value }) =>
    option?.endsWith('tags') ? `${option}=${value}` : [],
  );
  const inventory = copyInventory(settings, cwd, copies);
  const sources = settings.draft.request.sources.map((source) => resolve(cwd, source));
  const above = [...sources.map(dirname), join(home, 'playbooks')].flatMap(withParents);
  const isNear = (path: string): boolean => [root, home].some((top) => isWithin(path, dirname(top)));
  linkSurroundings(
    above.filter((path) => isNear(path) && !sources.includes(path)),
    copies,
  );
  const assumed = { ansible_architecture: MACHINES[architecturesOf(settings)[0] ?? 'amd64'] };
  return {
    ...pick(settings.draft.request, 'vaultPasswords', 'hashBehaviour'),
    allowsBrokenConditionals: allowsBrokenConditionals(view, settings, invocation, kubespray),
    private: folder,
    kubespray,
    arguments: [...inventory, '--become', ...tags, ...args, join(kubespray, 'upgrade-cluster.yml')],
    ...pick(hostKinds, 'passiveHosts', 'leaders'),
    droppedHosts: hostKinds.droppedHosts.filter((host) => settings.draft.topology.hosts.has(host)),
    facts: Object.fromEntries(
      [...hostKinds.kinds.keys(), ...hostKinds.passiveHosts].map((host) => [host, { ...assumed, ...facts[host] }]),
    ),
  };
}

function missing({ tag }: Settings): string {
  return `no folder here has the files of ${tag}. Pass --kubespray with a clone that has that release`;
}

export async function rehearse(workspace: Workspace, options: RehearsalOptions): Promise<Rehearsal> {
  const planning = await workspace.plan(requireInventory(workspace.repository.select(), 'rehearse'));
  const { plan } = planning;
  const transition = chooseRun(planning);
  const { before, after } = transition;
  const { python } = await findAnsible(options.ansible);
  const { view } = planning.position.declared.inventory;
  const copy = await findKubespray(workspace, view, after.release);
  if (!copy) throw new KplanError('unknown-release', `A rehearsal needs Kubespray itself, and ${missing(after)}.`);
  const earlierCopy = options.diff ? await findKubespray(workspace, view, before.release) : undefined;
  const facts = Object.fromEntries(after.clusterHosts.map((host) => [host, factsOfHost(after, host)]));
  const { ansibleArgs } = plan.cluster;
  const home = resolve(view.pins.find((pin) => pin.folder !== undefined)?.folder ?? copy.folder);
  const setting = { workspace, view, facts, ansibleArgs, home, hostKinds: findHostKinds(transition, facts) };
  const hosts = { kinds: setting.hostKinds.kinds, facts, hasAll: setting.hostKinds.droppedHosts.length === 0 };
  const outcome = await inPrivateFolder('rehearsal', async (folder, signal) => {
    const request = await prepareSide(setting, after, copy, join(folder, 'after'), plan.runs[0]?.oneTimeArgs ?? []);
    const earlier = earlierCopy && (await prepareSide(setting, before, earlierCopy, join(folder, 'before'), []));
    const run = (side: DriverRequest, { tag }: Settings): Promise<Side> =>
      runDriver(
        python,
        side,
        (play, step) => {
          if (side === request) options.progress(`Rehearsing ${tag}: ${play}`, step);
        },
        signal,
      );
    const sides = await Promise.all([
      run(request, after),
      // The present state has run already, perhaps with an Ansible that asked less of a condition.
      earlier
        ? run({ ...earlier, allowsBrokenConditionals: true }, before)
        : options.diff
          ? { error: missing(before) }
          : undefined,
    ]);
    if ('files' in sides[0]) options.onFiles?.(sides[0].files);
    return outcomeOf(...sides, transition, hosts, folder);
  });
  const gaps = [
    ...outcome.notChecked,
    ...otherCopies([copy]),
    ...assumptions(planning, after, facts, setting.hostKinds, options.diff),
  ];
  const own = applyWaivers({ ...outcome, notChecked: gaps }, workspace.options.waivers, plan.cluster.name);
  const result = { ...own, ...mergeReports([own, fromPlan(plan, after, workspace.options.waivers)]) };
  return {
    verdict: verdictOf(result),
    cluster: plan.cluster.name,
    from: plainState(before),
    to: plainState(after),
    afterApply: assumesEdits(plan),
    kubespray: [copy, earlierCopy].flatMap((each) => (each ? describeCopy(workspace, each) : [])),
    ...result,
  };
}
