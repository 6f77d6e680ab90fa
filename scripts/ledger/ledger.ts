import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** docs/contributing/data.md says what each means. The first two are followed by the codes of hazards. */
export const VERDICTS = [
  'fixes',
  'causes',
  'versions',
  'feature',
  'refactor',
  'change',
  'cosmetic',
  'install-only',
  'other-playbook',
  'never-released',
];

export interface Judged {
  commit: string;
  verdict: string;
  codes: string[];
}

export function readLedger(): Judged[] {
  const folder = join(import.meta.dirname, 'verdicts');
  const lines = readdirSync(folder).flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'));
  return lines.filter(Boolean).map((line) => {
    const [commit = '', verdict = '', ...codes] = line.split(' ');
    return { commit, verdict, codes };
  });
}
