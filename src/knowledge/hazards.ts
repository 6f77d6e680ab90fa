import type { Hazard } from './hazard-schema.js';

/** For names with at most one `*`. */
export function nameMatches(pattern: string, name: string): boolean {
  const star = pattern.indexOf('*');
  if (star === -1) return pattern === name;
  return (
    name.length >= pattern.length - 1 &&
    name.startsWith(pattern.slice(0, star)) &&
    name.endsWith(pattern.slice(star + 1))
  );
}

/** The variables that a hazard speaks for. */
export function coveredNames({ covers = [], fix = [] }: Hazard): string[] {
  return covers.concat(
    fix.flatMap((rule) =>
      'keep' in rule ? rule.keep : 'remove' in rule ? rule.remove : 'rename' in rule ? rule.rename : [],
    ),
  );
}

/** The first tag whose bugs are listed. For older ones there are only the changes that they meant. */
export const FIRST_TAG_WITH_BUGS = 'v2.20.0';

/** Finds each call of one of these filters by its short name. The first group is the bar before it. */
export function shortFilterCalls(filters: readonly string[]): RegExp {
  return new RegExp(`(\\|\\s*)(?=(?:${filters.join('|')})\\b(?![.\\w]))`, 'g');
}
