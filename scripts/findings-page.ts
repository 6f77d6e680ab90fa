import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openCatalog } from '../src/catalog/open.js';
import { evidenceUrl } from '../src/hazards/fixes-upstream.js';
import type { Hazard } from '../src/knowledge/hazard-schema.js';
import { loadKnowledge } from '../src/workspace/load-knowledge.js';
import { packageRoot } from '../src/model/package-root.js';
import { markdownTable } from '../src/render/markdown.js';

const HEADING = '## Curated hazards';

function evidenceLink(item: string): string {
  return `[${item.split(/[:/]/).at(-1)}](${evidenceUrl(item)})`;
}

function hazardRow({
  code,
  severity,
  fires,
  since,
  backports = [],
  until,
  message,
  remedy,
  fix,
  evidence,
}: Hazard): string[] {
  const tags = `${[...backports, since].join(', ')}${until === undefined ? '' : `, before ${until}`}`;
  const when = {
    crossing: `The run into ${tags}`,
    always: `From ${tags}`,
    bug: `From ${tags}`,
    broken: `Avoided: ${tags}`,
  }[fires];
  const text = [message, remedy, fix && 'An edit fixes it where it can.'].filter(Boolean).join(' ');
  const filled = text
    .replaceAll('{tag}', 'the release')
    .replaceAll('{variable}', 'the variable')
    .replace(/^the/, 'The');
  return [
    `\`${code}\``,
    severity,
    when,
    filled.replaceAll('*', '\\*'),
    evidence.slice(0, 2).map(evidenceLink).join(', '),
  ];
}

/** The page as it is written, with its last section made from the hazards. */
export function findingsPage(): string {
  const [written] = readFileSync(join(packageRoot, 'docs/findings.md'), 'utf8').split(HEADING);
  const { kubespray, hazards } = loadKnowledge(openCatalog());
  const changes = hazards.filter(({ fires }) => fires !== 'bug');
  return `${[
    written + HEADING,
    '<!-- `npm run generate` writes this section from data/hazards. -->',
    `Upstream's changes were read up to v${kubespray.curatedThrough}. Entries for later tags were read from master. \`kplan catalog show TAG\` lists the bugs of a release.`,
    markdownTable(['Code', 'Severity', 'When', 'Meaning', 'Evidence'], changes.map(hazardRow)),
    '### Bugs',
    [...new Set(hazards.filter(({ fires }) => fires === 'bug').map(({ code }) => `\`${code}\``))].sort().join(',\n'),
  ].join('\n\n')}\n`;
}
