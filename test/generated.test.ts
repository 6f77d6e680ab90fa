import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.js';
import { CODES } from '../src/findings/codes.js';
import { packageRoot } from '../src/model/package-root.js';
import { read } from './support/files.js';

test.each([...generatedFiles()])('%s is what `npm run generate` writes', (path, text) => {
  expect(read(packageRoot, path)).toBe(text);
});

test('the reference page explains every code, with its severity', () => {
  const [written] = read(packageRoot, 'docs/findings.md').split('## Curated hazards');
  const rows = [...written.matchAll(/^\| `([\w-]+)` \| ([a-z ]+) \| .{15}/gm)];
  expect(Object.fromEntries(rows.map(([, code, severity]) => [code, severity]))).toEqual(
    Object.fromEntries(Object.entries(CODES).map(([code, [severity]]) => [code, severity])),
  );
});
