import { finding, type Finding, notChecked, type Report } from '../findings/finding.js';
import { type Installed, installedByKubespray } from '../inventory/installed.js';
import type { Settings } from '../inventory/settings.js';
import { groupBy } from '../model/collections.js';
import { compareVersions, minorsBetween } from '../model/version.js';
import { listWords } from '../model/words.js';
import { adviseSpan, judgeRange, rangesNotChecked } from '../run/checks/ranges.js';
import { allows } from './chart-constraint.js';
import { qualifiedName, type SeenAddon, type Snapshot } from './snapshot/snapshot.js';

/** Those that Kubespray manages move with the run, so the plan speaks for them. */
function usersOwn({ addons }: Snapshot, settings: Settings): SeenAddon[] {
  const managed = installedByKubespray(settings).flatMap(({ project, source }) => (source === 'left' ? [] : project));
  return addons.filter(({ project }) => project === undefined || !managed.includes(project));
}

/** The oldest version of each project. An image says better than its chart what runs. */
export function addonsSeen(snapshot: Snapshot, settings: Settings): Installed[] {
  const byProject = groupBy(usersOwn(snapshot, settings), ({ project }) => project);
  return [...byProject].flatMap(([project, group]): Installed[] => {
    const versionsOf = (some: readonly SeenAddon[]): string[] =>
      some.flatMap(({ version }) => version ?? []).sort(compareVersions);
    const [version = null] = [
      ...versionsOf(group.filter(({ release }) => release === undefined)),
      ...versionsOf(group),
    ];
    return project === undefined ? [] : [{ project, version, source: 'user' }];
  });
}

function nameOf({ namespace, release, chart, chartVersion }: SeenAddon): string {
  return `${qualifiedName({ namespace, name: release })} (${[chart ?? 'no chart', chartVersion].filter(Boolean).join(' ')})`;
}

function judgeChart(addon: SeenAddon, before: Settings, after: Settings): Finding[] {
  const { kubeVersion: constraint = '', project, version = null } = addon;
  const [from, to] = [before.kubeVersion, after.kubeVersion];
  if (allows(constraint, to) !== false) return [];
  const isOld = allows(constraint, from) === false;
  // A chart that wants a later Kubernetes than the cluster has comes nearer to it.
  const isAhead =
    isOld &&
    [1, 2, 3].some((more) =>
      allows(
        constraint,
        to.replace(/\.(\d+)\./, (_, minor) => `.${Number(minor) + more}.`),
      ),
    );
  const hasRanges = project !== undefined && version !== null;
  return [
    finding('addon-requirement-broken', {
      severity: !isOld || (minorsBetween(from, to) > 0 && !isAhead) ? 'blocker' : 'warning',
      subject: qualifiedName({ namespace: addon.namespace, name: addon.release }),
      message: `The Helm release ${nameOf(addon)} declares kubeVersion ${constraint}, and ${from === to ? 'the cluster' : 'this run'} has ${to}. Helm refuses to install or upgrade that chart there.`,
      remedy:
        hasRanges && !isAhead
          ? adviseSpan(after.knowledge, { project, version }, from, to)
          : `Upgrade it first to a chart that allows ${listWords([...new Set([from, to])])}.`,
    }),
  ];
}

/** Holds what a cluster shows against one run. With `before` as `after`, against its present state. */
export function judgeAddons(snapshot: Snapshot, before: Settings, after: Settings): Report {
  const { knowledge } = after;
  const charts = usersOwn(snapshot, after).filter(({ release }) => release !== undefined);
  const seen = addonsSeen(snapshot, after);
  const silent = charts.filter(({ project, kubeVersion }) =>
    kubeVersion === undefined ? project === undefined : allows(kubeVersion, after.kubeVersion) === undefined,
  );
  const gaps = [
    silent.length > 0 &&
      `Which Kubernetes versions go with ${listWords(silent.map(nameOf), 10)}: no kubeVersion that kplan can read is declared.`,
    ...snapshot.gaps.map(({ part, why }) => part === 'addons' && `The add-ons and their Kubernetes ranges. ${why}`),
  ];
  return {
    findings: [
      ...charts.flatMap((chart) => judgeChart(chart, before, after)),
      ...seen.flatMap((each) => judgeRange(knowledge, each, each, before.kubeVersion, after.kubeVersion)),
    ],
    notChecked: [
      ...rangesNotChecked(knowledge, seen),
      ...gaps.flatMap((message) => (message ? notChecked('addon-not-checked', message) : [])),
    ],
  };
}

/** The cluster is a better witness than kplan.yaml. */
export function withoutAddonsSeen(findings: readonly Finding[], seen: readonly Installed[]): Finding[] {
  return findings.filter(
    ({ code, subject }) =>
      !code.startsWith('addon-') || !seen.some(({ project, version }) => project === subject && version !== null),
  );
}
