import { readShippedData, readShippedPacked } from '../model/package-root.js';
import type { Effects, IndexEntry, Release } from './release.js';

export function shippedIndex(): readonly IndexEntry[] {
  return readShippedData('releases/index.json') as IndexEntry[];
}

export function shippedRelease(tag: string): Release {
  return readShippedData(`releases/${tag}.json`) as Release;
}

/** Kept apart, because a plan of versions has no use for them. */
export function shippedEffects(tag: string): Effects {
  return readShippedPacked(`releases/effects/${tag}.json.br`) as Effects;
}
