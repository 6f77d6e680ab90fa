// Lists the commits that the ledger has not judged, and brings each bug's tags up to date with its commits.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import type { Hazard } from '../../src/knowledge/hazard-schema.js';
import { packageRoot } from '../../src/model/package-root.js';
import { hazardFiles } from '../../src/workspace/load-knowledge.js';
import { History } from './history.js';
import { readLedger } from './ledger.js';

const [clone = process.env.KUBESPRAY_CLONE] = process.argv.slice(2);
if (!clone) throw new Error('Usage: npm run ledger -- KUBESPRAY_CLONE');
const history = new History(clone);

for (const name of hazardFiles()) {
  const file = join(packageRoot, 'data', name);
  const hazards = JSON.parse(readFileSync(file, 'utf8')) as Hazard[];
  if (!hazards.some(({ fixedBy }) => fixedBy)) continue;
  const updated = hazards.map((hazard) => {
    if (!hazard.fixedBy) return hazard;
    const { code, severity, fires } = hazard;
    const tags = history.tagsOf(hazard);
    return Object.assign({ code, severity, fires, ...tags }, hazard, tags);
  });
  // A line break keeps each entry open, and lets Prettier put every short part on one line.
  const text = `[${updated.map((hazard) => `{\n${JSON.stringify(hazard).slice(1)}`).join(',')}]`;
  writeFileSync(file, await format(text, { ...(await resolveConfig(file)), filepath: file }));
}

const judged = new Map(readLedger().map((entry) => [entry.commit, entry]));
const changes = [...history.changes(history.branchHeads())];
const plain = (subject: string): string => subject.replace(/\(#\d+\)|\[release-[\d.]+\]|\s/g, '');
const open = changes.filter(([commit]) => !judged.has(commit));
for (const [commit, subject] of open) {
  const [original] = changes.find(([other, text]) => judged.has(other) && plain(text) === plain(subject)) ?? [];
  const { verdict, codes = [] } = judged.get(original ?? '') ?? {};
  console.log(`${commit} ${subject}${verdict ? `  (like ${original}: ${[verdict, ...codes].join(' ')})` : ''}`);
}
console.error(`${open.length} of ${changes.length} commits are not judged.`);
