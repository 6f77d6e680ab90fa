import { managesComponent } from '../catalog/components.js';
import { compareReleases } from '../catalog/refs.js';
import { projectNamed } from '../knowledge/projects.js';
import { groupBy } from '../model/collections.js';
import { compareVersions } from '../model/version.js';
import type { Addon } from '../repository/cluster.js';
import type { SeenAddon } from '../repository/evidence.js';
import { componentsOf, isUsedBySome, versionsByHost } from './components.js';
import { nodeVersions } from './kube-version.js';
import type { Settings } from './settings.js';

/** A project at the version that a cluster has. */
export interface Installed {
  project: string;
  /** Null where it is not known. */
  version: string | null;
  /** Who chose the version. `left` is an add-on that Kubespray installed and no longer updates. */
  source: 'kubespray' | 'pin' | 'left' | 'user';
  variable?: string;
  file?: string;
  line?: number;
}

/** It keeps the version of the last release that managed it. */
function leftBehind(settings: Settings): Installed[] {
  const { knowledge, release } = settings;
  const dropped = knowledge.components.filter(
    (kind) =>
      kind.project &&
      !managesComponent(release, kind.variable) &&
      kind.usedWhen?.some((use) => typeof use === 'string' && settings.isSet(use)),
  );
  return dropped
    .filter((kind) => isUsedBySome(kind, settings))
    .flatMap(({ project = '', variable }) => {
      const earlier = knowledge.catalog.refs.filter((ref) => ref.released && compareReleases(ref, release) < 0);
      const last = earlier.findLast(({ tag }) => managesComponent(knowledge.catalog.load(tag), variable));
      const component =
        last && componentsOf(settings.at(knowledge.catalog.load(last.tag))).find((each) => each.variable === variable);
      return component ? { project, version: component.version, source: 'left', variable } : [];
    });
}

/** Kubernetes, and each component of Kubespray's that the cluster uses and that kplan has data for. */
export function installedByKubespray(settings: Settings): Installed[] {
  return settings.once('installed', () => {
    const components = componentsOf(settings).flatMap(({ variable, version, pinned }): Installed[] => {
      const project = settings.knowledge.components.find((kind) => kind.variable === variable)?.project;
      const { file, line } =
        (pinned && settings.read(variable, settings.clusterHosts).find((each) => each.definition)?.definition) || {};
      return project === undefined
        ? []
        : [{ project, version, source: pinned ? 'pin' : 'kubespray', variable, file, line }];
    });
    return [
      { project: 'kubernetes', version: settings.kubeVersion, source: 'kubespray', variable: 'kube_version' },
      ...components,
      ...leftBehind(settings),
    ];
  });
}

/** Those that the cluster shows. Kubespray's own move with the run, so the plan speaks for them. */
export function addonsSeen(settings: Settings): SeenAddon[] {
  const { addons = [] } = settings.evidence.seen ?? {};
  const isManaged = (name: string | undefined): boolean =>
    installedByKubespray(settings).some(({ project, source }) => project === name && source !== 'left');
  return addons.filter(({ project }) => !isManaged(project));
}

/** The oldest version of each project. An image says better than its chart what runs. */
function versionsSeen(settings: Settings): Installed[] {
  const versionsOf = (some: readonly SeenAddon[]): string[] =>
    some.flatMap(({ version }) => version ?? []).sort(compareVersions);
  return [...groupBy(addonsSeen(settings), ({ project }) => project)].flatMap(([project, group]): Installed[] => {
    const [version = null] = [...versionsOf(group.filter(({ chart }) => !chart)), ...versionsOf(group)];
    return project === undefined ? [] : [{ project, version, source: 'user' }];
  });
}

/** With the user's add-ons. The cluster is a better witness than kplan.yaml, and the inventory of what Kubespray manages. */
export function installedOn(settings: Settings, addons: readonly Addon[] = []): Installed[] {
  const [own, seen] = [installedByKubespray(settings), versionsSeen(settings)];
  if (addons.length + seen.length === 0) return own;
  const byProject = new Map(own.map((each) => [each.project, each]));
  for (const { name, ...addon } of addons) {
    const project = projectNamed(settings.knowledge.projects.names, name);
    if (!['kubespray', 'pin'].includes(byProject.get(project)?.source ?? ''))
      byProject.set(project, { project, ...addon, source: 'user' });
  }
  for (const each of seen) if (each.version !== null || !byProject.has(each.project)) byProject.set(each.project, each);
  return [...byProject.values()];
}

export function distinct(installed: readonly Installed[]): Installed[] {
  return [...groupBy(installed, ({ project, version }) => `${project} ${version}`).values()].map(([first]) => first);
}

function onOtherHosts(settings: Settings, { project, variable, source }: Installed): Installed[] {
  if (variable === undefined || source === 'left') return [];
  const versions =
    project === 'kubernetes'
      ? nodeVersions(settings).flatMap(({ version, reading }, _, all) =>
          all.length > 1 ? { version: version ?? null, pinned: false, definition: reading.definition } : [],
        )
      : versionsByHost(settings, variable);
  return versions.map(({ version, pinned, definition: { file, line } = {} }) => ({
    project,
    version,
    source: pinned ? 'pin' : 'kubespray',
    variable,
    file,
    line,
  }));
}

/** `installedOn` has the oldest version of each project, but a newer one may have an advisory of its own. */
export function everyVersionOn(settings: Settings, addons?: readonly Addon[]): Installed[] {
  const seen = addonsSeen(settings);
  return distinct(
    installedOn(settings, addons).flatMap((each) => {
      const own = seen.filter(({ project, version }) => project === each.project && version !== undefined);
      const images = own.filter(({ chart }) => !chart);
      const running = (images.length > 0 ? images : own).map(({ version = null }): Installed => ({
        project: each.project,
        version,
        source: 'user',
      }));
      return [each, ...onOtherHosts(settings, each), ...running];
    }),
  );
}
