import type { Definition } from '../../ansible/definition.js';
import type { Release } from '../../catalog/release.js';
import type { Code } from '../../findings/codes.js';
import { type Finding, finding } from '../../findings/finding.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions } from '../../model/version.js';

import type { Severity } from '../../findings/finding.js';

/** What is wrong with one line. */
export interface Remark {
  definition: Definition;
  finding: Finding;
  /** No node changes without it, provided that no other line then shows through. */
  isRemovable?: boolean;
}

export function remark(
  code: Code,
  definition: Definition,
  details: Omit<Finding, 'code' | 'severity'> & { severity?: Severity },
  isRemovable?: boolean,
): Remark {
  const { name: variable, file, line } = definition;
  return { definition, finding: finding(code, { variable, file, line, ...details }), isRemovable };
}

/** The newest tag of each line before the release, newest first, or of each line after it, oldest first. */
export function otherLines(
  { knowledge: { catalog, cache }, release }: Settings,
  which: 'earlier' | 'later',
): Release[] {
  return cache.get(release, `${which} lines`, () => {
    const lines = [...new Set(catalog.refs.flatMap(({ released, line }) => (released ? line : [])))];
    const chosen = lines.filter(
      (line) => Math.sign(compareVersions(line, release.line)) === (which === 'earlier' ? -1 : 1),
    );
    return (which === 'earlier' ? chosen.reverse() : chosen).map((line) => catalog.load(line));
  });
}
