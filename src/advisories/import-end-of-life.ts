import type { EndOfLifeDates } from '../knowledge/projects.js';
import type { Corrections } from './corrections.js';
import type { Product } from './end-of-life-product.js';

export interface EndOfLifeImport {
  products: readonly Product[];
  corrections: Corrections;
  asOf: string;
  /** What is known already. Products and cycles that the new ones lack are kept from it. */
  earlier?: EndOfLifeDates;
  /** The products may be older than `earlier`, so they cannot put off an end that is known. */
  onlyAdds?: boolean;
}

function dayBefore(day: string): string {
  return new Date(Date.parse(day) - 86_400_000).toISOString().slice(0, 10);
}

export function importEndOfLife({ products, corrections, asOf, earlier, onlyAdds }: EndOfLifeImport): EndOfLifeDates {
  const projects = structuredClone(earlier?.projects ?? {});
  const undated = structuredClone(earlier?.undated ?? {});
  const set = (name: string, cycle: string, date: string | null, isUndated = false): void => {
    projects[name] = { ...projects[name], [cycle]: date };
    undated[name] = [...(undated[name] ?? []).filter((each) => each !== cycle), ...(isUndated ? [cycle] : [])].sort();
  };
  for (const { name, cycles } of products) {
    for (const [cycle, end] of cycles) {
      const date = end === true ? dayBefore(asOf) : end || null;
      const known = projects[name]?.[cycle];
      const keepsKnown = typeof known === 'string' && (onlyAdds || end === true) && (date === null || known <= date);
      if (!keepsKnown) set(name, cycle, date, end === true);
    }
  }
  for (const [name, rows] of Object.entries(corrections.endOfLife)) {
    for (const { cycle, date } of rows) set(name, cycle, date);
  }
  return { asOf, projects, undated: Object.fromEntries(Object.entries(undated).filter(([, some]) => some.length > 0)) };
}
