import { readShippedData, readShippedPacked } from '../model/package-root.js';
import type { Effects, IndexEntry, Release } from './release.js';

let index: readonly IndexEntry[] | undefined;

export function shippedIndex(): readonly IndexEntry[] {
  return (index ??= readShippedData('releases/index.json') as IndexEntry[]);
}

export function isShipped(commit: string): boolean {
  return shippedIndex().some((ref) => ref.commit === commit);
}

export function shippedRelease(tag: string): Release {
  return readShippedData(`releases/${tag}.json`) as Release;
}

/** Kept apart, because a plan of versions has no use for them. */
export function shippedEffects(tag: string): Effects {
  return readShippedPacked(`releases/effects/${tag}.json.br`) as Effects;
}
