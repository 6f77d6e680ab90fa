import { readShippedData } from '../model/package-root.js';
import type { IndexEntry, Release } from './release.js';

let index: IndexEntry[] | undefined;
const loaded = new Map<string, Release>();

export function shippedIndex(): readonly IndexEntry[] {
  return (index ??= readShippedData('releases/index.json') as IndexEntry[]);
}

export function shippedRelease(tag: string): Release {
  const release = loaded.get(tag) ?? (readShippedData(`releases/${tag}.json`) as Release);
  loaded.set(tag, release);
  return release;
}
