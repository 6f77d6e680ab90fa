import { PROJECTS } from '../../advisories/modules.js';
import { parseProjectVersion } from '../../advisories/release-order.js';
import { loadProjectData } from '../../advisories/store.js';
import { compareReleases } from '../../catalog/refs.js';
import { defaultDataFolder } from '../../catalog/store.js';
import { nodesOf } from '../../inventory/nodes.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { type Checksums, projectNamed, type Severity } from '../../knowledge/projects.js';
import {
  type Finding,
  gapsToList,
  identityOf,
  mergeReports,
  notChecked,
  type NotChecked,
  type Report,
  usualGap,
  verdictOf,
} from '../../findings/finding.js';
import { applyWaivers, type Waivers } from '../../findings/waivers.js';
import { componentsOf } from '../../inventory/components.js';
import { distinct, type Installed } from '../../inventory/installed.js';
import type { Settings } from '../../inventory/settings.js';
import { observe, type Source } from '../../live/observe.js';
import { runtimeOf } from '../../live/seen-versions.js';
import { seenIn } from '../../live/seen.js';
import { type Snapshot, wasRead } from '../../live/snapshot/snapshot.js';
import { didYouMean } from '../../model/did-you-mean.js';
import { attempt, KplanError } from '../../model/errors.js';
import { readShippedData } from '../../model/package-root.js';
import { plainState } from '../../model/state.js';
import { minorOf } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { planCluster } from '../../plan/planner.js';
import type { PlanRequest } from '../../plan/request.js';
import { readNameAtVersion } from '../../repository/config/typed-values.js';
import { checkCharts } from '../../run/checks/charts.js';
import { checkRanges, judgeRange, rangesNotChecked } from '../../run/checks/ranges.js';
import { configuredOn } from '../../run/features-off.js';
import { compareVulnerabilities, countBySeverity } from '../../run/vulnerabilities.js';
import { ownerOfSnapshot } from '../../workspace/evidence.js';
import type { Workspace } from '../../workspace/workspace.js';
import { auditComponent, type AuditData, auditSystems } from './components.js';
import { failing, gapsOf, pastEndOfLife } from './findings.js';
import { type Audit, findingsOfAudit } from './result.js';
import { waysOut } from './ways-out.js';

function openData(knowledge: Knowledge): AuditData & Pick<Audit, 'asOf' | 'dataDates'> {
  const { vulnerabilities, ranges } = knowledge.projects;
  if (vulnerabilities instanceof KplanError) throw vulnerabilities;
  const dates = loadProjectData(defaultDataFolder(), 'endOfLife');
  const { asOf } = vulnerabilities;
  return {
    knowledge,
    dates,
    asOf,
    dataDates: { vulnerabilities: asOf, endOfLife: dates.asOf, kubernetesRanges: ranges.asOf },
  };
}

function withVerdict(audit: Omit<Audit, 'verdict'>): Audit {
  return { verdict: verdictOf({ findings: findingsOfAudit(audit), notChecked: audit.notChecked }), ...audit };
}

/** `NAME@VERSION`, with no inventory. Where Kubernetes is among them, the others' ranges are held against it. */
export function auditNamed(
  knowledge: Knowledge,
  typed: readonly string[],
  waivers: Waivers,
  failOn: Severity | undefined,
): Audit {
  const { asOf, dataDates, ...data } = openData(knowledge);
  const installed = typed.map((text): Installed => {
    const named = readNameAtVersion(text);
    if (!named)
      throw new KplanError(
        'usage',
        `--component ${JSON.stringify(text)} is not a name and a version, such as runc@1.1.11.`,
      );
    return { project: projectNamed(knowledge.projects.names, named.name), version: named.version, source: 'user' };
  });
  const components = installed.map((each) => auditComponent(data, each));
  const kubeVersion = installed.find(({ project }) => project === 'kubernetes')?.version;
  const hasRanges = ({ project }: Installed): boolean => Object.hasOwn(knowledge.projects.ranges.projects, project);
  const known = [
    ...new Set([
      ...Object.keys(knowledge.projects.ranges.projects),
      ...Object.keys(data.dates.projects),
      'runc',
      'coredns',
    ]),
  ];
  const strangers = installed.flatMap(({ project }) =>
    known.includes(project)
      ? []
      : notChecked('addon-not-checked', `${project}, which kplan does not know.${didYouMean(project, known)}`, true),
  );
  const ranges = kubeVersion
    ? installed.flatMap((each) => judgeRange(knowledge, each, undefined, kubeVersion, kubeVersion))
    : [];
  const own = applyWaivers(
    { findings: [...ranges, ...pastEndOfLife({ components, systems: [] }, waivers.today)] },
    waivers,
  );
  return withVerdict({
    asOf,
    dataDates,
    cluster: null,
    from: null,
    components,
    systems: [],
    runs: [],
    findings: [...failing(components, failOn, waivers), ...own.findings],
    notChecked: [
      ...strangers,
      ...rangesNotChecked(knowledge, installed.filter(hasRanges)),
      ...gapsOf(data, components, waivers.today, () => true),
    ],
  });
}

function uncovered(settings: Settings, snapshot: Snapshot | undefined, hasSystems: boolean): NotChecked[] {
  const covered = new Set(settings.knowledge.components.flatMap(({ project, variable }) => (project ? variable : [])));
  const others = componentsOf(settings).flatMap(({ name, variable }) => (covered.has(variable) ? [] : name));
  const hasRunc = componentsOf(settings).some(({ name }) => name === 'runc');
  const usual = (message: string, brief: string): NotChecked => usualGap('addon-not-checked', message, brief);
  return [
    usual(
      `Vulnerabilities of ${listWords([...others, ...(hasRunc ? [] : ["the runtime's own runc"]), "the nodes' packages", 'your workloads'], 30)}.`,
      'what the table lacks',
    ),
    !hasSystems &&
      usual(
        "The end of life of the nodes' systems. Pass --facts, --snapshot or --live.",
        "the nodes' systems (--live)",
      ),
    !snapshot &&
      usual(
        'Add-ons that kplan.yaml does not list. Pass --snapshot or --live to find them in the cluster.',
        'your add-ons (--live)',
      ),
    snapshot &&
      !wasRead(snapshot, 'helm') &&
      notChecked('addon-not-checked', 'The Helm releases, which could not be read.'),
    snapshot &&
      !wasRead(snapshot, 'workloads') &&
      !wasRead(snapshot, 'pods') &&
      notChecked('addon-not-checked', 'The images of add-ons, which could not be read.'),
  ].flatMap((item) => item || []);
}

/** A node may run something else than the inventory says. */
function runningOnNodes({ nodes }: Snapshot): Installed[] {
  return nodes
    .flatMap((node) => [{ name: 'kubernetes', version: node.kubeletVersion }, runtimeOf(node)])
    .flatMap((each) =>
      each?.version && PROJECTS.includes(each.name)
        ? { project: each.name, version: each.version, source: 'kubespray' }
        : [],
    );
}

/** Where the head of the line's branch takes the cluster, within its Kubernetes minor. */
function endOfBranch(request: PlanRequest, { release, kubeVersion, knowledge }: Settings): Settings | undefined {
  const head = knowledge.catalog.find(`release-${release.line}`);
  if (!head || compareReleases(head, release) <= 0) return undefined;
  const target = { tag: head.tag, kubeVersion: minorOf(kubeVersion) };
  const planned = attempt(() => planCluster({ ...request, target }), 'no-legal-plan');
  return planned instanceof KplanError ? undefined : planned.transitions.at(-1)?.after;
}

/** The present state and each run of the plan. With a source, the cluster tells its add-ons and its nodes' systems. */
export async function auditCluster(
  workspace: Workspace,
  source: Source | undefined,
  failOn: Severity | undefined,
): Promise<Audit> {
  const {
    knowledge,
    repository,
    options: { waivers },
  } = workspace;
  const { asOf, dataDates, ...data } = openData(knowledge);
  const cluster = workspace.selectOrNone();
  const snapshot = source && (await observe(repository, cluster, source));
  if (snapshot) {
    const seen = seenIn(snapshot);
    workspace.addEvidence(
      ownerOfSnapshot({ knowledge, views: [await repository.view(cluster)], record: repository.record }, seen),
      { seen },
    );
  }
  const request = await workspace.request(cluster);
  const { plan, position, transitions } = planCluster({ ...request, deferWaivers: true });
  const patch = attempt(() => planCluster({ ...request, target: { patch: true } }), 'no-legal-plan');
  const onBranch = endOfBranch(request, position.before);
  const checksums = readShippedData('projects/checksums.json') as Checksums;
  const states = [position.before, ...transitions.map(({ after }) => after)];
  const installed = states.map((settings, at) =>
    distinct([...configuredOn(settings, cluster.addons), ...(at === 0 && snapshot ? runningOnNodes(snapshot) : [])]),
  );
  const components = states.map((settings, at) => {
    const later = states.map((each, number) => ({ number, settings: each })).slice(at + 1);
    const patched = at === 0 && !(patch instanceof KplanError) ? patch.transitions.at(-1)?.after : undefined;
    return installed[at]!.map((each) =>
      auditComponent(data, each, (one, id) =>
        waysOut({ settings, patched, onBranch: at === 0 ? onBranch : undefined, later, checksums }, one, id),
      ),
    );
  });

  // Each add-on is named once, on the first run that leaves its range.
  const named = new Set<string>();
  const gaps: Report[] = [];
  const rangeFindings = (before: Settings, after: Settings): Finding[] => {
    const transition = { before, after, addons: cluster.addons };
    const report = mergeReports([checkRanges(transition), checkCharts(transition)]);
    gaps.push(applyWaivers(report, waivers, cluster.name));
    const fresh = report.findings.filter((each) => !named.has(identityOf(each)));
    for (const each of fresh) named.add(identityOf(each));
    return applyWaivers({ findings: fresh }, waivers, cluster.name).findings;
  };
  const runs = transitions.map(({ before, after }, at) => {
    const change = compareVulnerabilities(knowledge, installed[at]!, installed[at + 1]!);
    const [fixed, introduced, remaining] = [change.fixed, change.introduced, change.remaining].map(countBySeverity);
    return {
      ...plainState(after),
      fixes: change.fixed.map(({ id }) => id),
      introduces: change.introduced.map(({ id }) => id),
      vulnerabilities: { fixed: fixed!, introduced: introduced!, remaining: remaining! },
      components: components[at + 1]!,
      findings: rangeFindings(before, after),
    };
  });
  const present = {
    components: components[0]!,
    systems: auditSystems(
      data,
      nodesOf(position.before).filter(({ osImage, isEtcdOnly }) => osImage || !isEtcdOnly),
    ),
  };
  const undated = present.systems.flatMap(({ name, endOfLife }) => (endOfLife === undefined ? name : []));
  const own = applyWaivers(
    {
      findings: [
        ...pastEndOfLife(present, waivers.today),
        ...plan.findings.filter(({ code }) => code === 'kubespray-pairing-untested' || code === 'cluster-drifted'),
      ],
      notChecked: [
        ...gapsToList(plan.notChecked),
        ...gapsOf(
          data,
          components.flat(),
          waivers.today,
          ({ name, version }) =>
            version === null ||
            (PROJECTS.includes(name) && (failOn !== undefined || parseProjectVersion(version).parts.length > 2)),
        ),
        ...uncovered(position.before, snapshot, present.systems.length > 0),
        ...(undated.length > 0
          ? [notChecked('addon-not-checked', `The end of life of ${listWords(undated)}, for which kplan has no date.`)]
          : []),
      ],
    },
    waivers,
    cluster.name,
  );
  const findings = [
    ...failing(present.components, failOn, waivers, cluster.name),
    ...(runs.length === 0 ? rangeFindings(position.before, position.before) : []),
    ...own.findings,
  ];
  return withVerdict({
    asOf,
    dataDates,
    cluster: cluster.inventory.length > 0 ? cluster.name : null,
    from: plainState(plan.start),
    ...present,
    runs,
    findings,
    notChecked: mergeReports([own, ...gaps]).notChecked,
  });
}
