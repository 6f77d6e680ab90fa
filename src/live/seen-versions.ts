import type { ComponentKind } from '../catalog/components.js';
import { type Component, componentsOf } from '../inventory/components.js';
import type { Settings } from '../inventory/settings.js';
import type { SeenVersion } from '../repository/evidence.js';
import { plainVersion } from './snapshot/digest.js';
import { hasFinished, type Node, type Pod, qualifiedName, type Snapshot } from './snapshot/snapshot.js';

export const CONTROL_PLANE_PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];

export function runtimeOf({ runtime }: Node): { name: string; version?: string } | undefined {
  const [name, version] = runtime?.split('://') ?? [];
  return name ? { name, version: plainVersion(version) } : undefined;
}

function versionsIn(images: readonly string[] | undefined, repository: RegExp): string[] {
  return (images ?? []).flatMap((image) => {
    const [, name = '', tag] = /^([^@]*):([^:/@]+)(?:@|$)/.exec(image) ?? [];
    return (repository.test(name) && plainVersion(tag)) || [];
  });
}

const podsWithImages = new WeakMap<readonly Pod[], Pod[]>();

/** A snapshot keeps the images of few pods, and each component looks among them. */
function withImages(pods: readonly Pod[]): Pod[] {
  if (!podsWithImages.has(pods))
    podsWithImages.set(
      pods,
      pods.filter(({ images }) => images),
    );
  return podsWithImages.get(pods)!;
}

/** Pods tell what runs. Without any, the workloads' templates tell what should. */
function imageVersions(
  { pods, workloads }: Snapshot,
  repository: RegExp,
  what: string,
  staticOnly: boolean,
): SeenVersion[] {
  const running = withImages(pods)
    .filter((pod) => !hasFinished(pod) && !pod.terminating && (!staticOnly || pod.mirror || !pod.owner))
    .flatMap((pod) => versionsIn(pod.images, repository).map((version) => ({ version, what, on: pod.node })));
  if (running.length > 0 || staticOnly) return running;
  return workloads.flatMap((workload) =>
    versionsIn(workload.images, repository).map((version) => ({
      version,
      what: `${workload.kind} ${qualifiedName(workload)}`,
    })),
  );
}

/** A component's pods, and whether a workload with its image exists that should have some. */
export function componentPods({ pods, workloads }: Snapshot, image: string): { pods: Pod[]; isExpected: boolean } {
  const pattern = new RegExp(`(^|/)${image}(?:[:@]|$)`);
  const runsIt = ({ images }: { images?: string[] }): boolean => images?.some((each) => pattern.test(each)) ?? false;
  return {
    pods: withImages(pods).filter((pod) => runsIt(pod) && !hasFinished(pod) && !pod.terminating),
    isExpected: workloads.some(
      (each) => runsIt(each) && each.ready === 0 && (each.desired > 0 || each.kind === 'Deployment'),
    ),
  };
}

export function componentVersionsSeen(snapshot: Snapshot, nodes: readonly Node[], kind: ComponentKind): SeenVersion[] {
  const { name, variable, image } = kind;
  // Any other etcd in kube-system, such as Cilium's, is not the cluster's own.
  if (image) return imageVersions(snapshot, new RegExp(`(^|/)${image}$`), name, variable === 'etcd_version');
  return nodes.flatMap((node) => {
    const runtime = runtimeOf(node);
    return runtime?.version && runtime.name === kind.runtime
      ? [{ version: runtime.version, what: name, on: node.name }]
      : [];
  });
}

/** `/version` answers for one API server; the static pods show them all. */
export function controlPlaneVersions(snapshot: Snapshot): SeenVersion[] {
  const { serverVersion: version } = snapshot;
  const pods = CONTROL_PLANE_PROGRAMS.flatMap((program) =>
    imageVersions(snapshot, new RegExp(`(^|/)${program}(-\\w+64)?$`), program, true),
  );
  return version ? [{ version, what: 'the API server' }, ...pods] : pods;
}

/** A release may name only a minor, as it does for Docker. */
export function isVersion({ version }: SeenVersion, expected: string): boolean {
  const wanted = plainVersion(expected);
  return version === wanted || version.startsWith(`${wanted}.`);
}

/** The cluster's components whose versions a snapshot can show. */
export function visibleComponents(settings: Settings): (Component & ComponentKind)[] {
  return componentsOf(settings).flatMap((component) => {
    const kind = settings.knowledge.components.find(({ variable }) => variable === component.variable);
    return kind?.image || kind?.runtime ? { ...kind, ...component } : [];
  });
}
