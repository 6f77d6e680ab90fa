import { plural } from '../../model/words.js';
import { annotate, forGithub } from '../../render/annotations.js';
import { countFindings, listedFindings } from '../../render/findings.js';
import type { Summary } from '../../render/summary.js';
import type { Lint } from './lint.js';

function outcomeOf({ fixed, removable }: Lint): string | undefined {
  if (!fixed)
    return removable > 0
      ? `\`kplan lint --fix\` removes up to ${plural(removable, 'line')} without changing a node.`
      : undefined;
  const lines = plural(fixed.removed.length, 'variable');
  return {
    unchanged: 'Nothing can be removed without changing a node.',
    'dry-run': `Dry run: --fix would remove ${lines}.`,
    written: `Removed ${lines}. No node changes, so nothing needs to run.`,
  }[fixed.outcome];
}

export function summariseLint(result: Lint, verbose: boolean): Summary {
  const { verdict, clusters, findings, notChecked } = result;
  const [only, other] = clusters;
  const notes = verbose ? 0 : findings.filter(({ severity }) => severity === 'info').length;
  const outcome = outcomeOf(result);
  return {
    verdict,
    title: only && !other ? `${only.name} at ${only.tag}` : plural(clusters.length, 'cluster'),
    headline: countFindings(findings) + (notes > 0 ? `, and ${plural(notes, 'note')} (--verbose)` : ''),
    labelled: outcome === undefined ? [] : [['Fix', outcome]],
    sections: [{ findings }, { notChecked }],
  };
}

export function lintForGithub({ verdict, findings, notChecked }: Lint, verbose: boolean): string {
  return forGithub(
    listedFindings(findings, verbose).map((each) => annotate(each, [])),
    notChecked,
    `kplan lint: ${verdict}: ${countFindings(findings)}.`,
  );
}
