import { readShippedData } from '../../model/package-root.js';
import type { PodSpec, Texts } from './objects.js';

interface Dropped {
  /** The first minor in which it no longer works. */
  from: string;
  /** A feature gate of the kubelet that brings it back, before the minor `gateUntil`. */
  gate?: string;
  gateUntil?: string;
  instead: string;
}

const data = readShippedData('dropped-fields.json') as Record<'volumes' | 'annotations', Record<string, Dropped>>;

export const DROPPED_VOLUMES: ReadonlyMap<string, Dropped> = new Map(Object.entries(data.volumes));
export const DROPPED_ANNOTATIONS: ReadonlyMap<string, Dropped> = new Map(Object.entries(data.annotations));

/** `sources` are a pod's volumes, or the spec of a PersistentVolume. */
export function droppedVolumesIn(sources: readonly object[] = []): string[] {
  const found = [];
  for (const source of sources) for (const type in source) if (DROPPED_VOLUMES.has(type)) found.push(type);
  return found;
}

/** An annotation counts only where the field that replaces it is not set. */
export function droppedFieldsIn(spec: PodSpec | undefined, annotations: Texts | undefined): string[] {
  const found = droppedVolumesIn(spec?.volumes);
  for (const prefix of DROPPED_ANNOTATIONS.keys())
    for (const name in annotations)
      if (name.includes(prefix) && !JSON.stringify(spec ?? {}).includes('"seccompProfile"')) found.push(prefix);
  return found;
}
