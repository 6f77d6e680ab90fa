import { describe, expect, test } from 'vitest';

import { isDeclared, isRead } from '../../../src/catalog/release.js';
import { hazardSchema } from '../../../src/knowledge/hazard-schema.js';
import { evidenceUrl } from '../../../src/hazards/fixes-upstream.js';
import { git } from '../../support/files.js';
import { KUBESPRAY_CLONE } from '../../support/programs.js';
import { CASES, judgeCase } from './cases.js';
import { catalog, knowledge } from './support.js';

const { hazards } = knowledge;

describe('each hazard', () => {
  const said = new Set<string>();

  test.each(CASES)('$code, $run', ({ code, twin, edits, ...example }) => {
    const { run, value, fixesLeft, ...guilty } = judgeCase(example);
    expect(guilty.said(code)).not.toEqual([]);
    for (const message of guilty.said(code)) said.add(`${code} ${message}`);
    expect(run.edits.some((edit) => edit.code === code)).toBe(edits !== undefined);
    for (const [name, expected] of Object.entries(edits ?? {})) expect([name, value(name)]).toEqual([name, expected]);
    expect(fixesLeft()).toEqual([]);
    expect(judgeCase({ ...example, ...twin }).said(code)).toEqual([]);
  });

  test('has a case', () => {
    const isSaid = (code: string, message: string) =>
      [...said].some(
        (text) => text.startsWith(`${code} `) && message.split(/\{\w+\}/).every((part) => text.includes(part)),
      );
    expect(hazards.filter(({ code, message }) => !isSaid(code, message)).map(({ message }) => message)).toEqual([]);
  });
});

describe('data/hazards', () => {
  const releases = () => catalog.refs.map(({ tag }) => catalog.load(tag));
  const isKnown = (name: string) =>
    name.includes('*') ||
    name.startsWith('ansible_') ||
    // Only the sample inventory reads it.
    name === 'files_repo' ||
    releases().some((each) => isDeclared(each, name) || isRead(each, name));

  test('keeps to its vocabulary, and names only variables that a release has', () => {
    const problems = hazards.flatMap(
      (entry) => hazardSchema.safeParse(entry).error?.issues.map(({ path }) => `${entry.code} ${path.join('.')}`) ?? [],
    );
    expect(problems).toEqual([]);
    const namesIn = (part): string[] =>
      typeof part === 'object' && part !== null
        ? Object.entries(part).flatMap(([key, value]) => {
            if (key === 'workaround') return Object.keys(value);
            if (/^(?:var|reads|differsFrom|keep|from|set|remove|rename|to|substitute|with|translate|covers)$/.test(key))
              return [value].flat().filter((each) => typeof each === 'string');
            return key === 'value' || key === 'values' ? [] : namesIn(value);
          })
        : [];
    expect([...new Set(namesIn(hazards))].filter((name) => !isKnown(name))).toEqual([]);
  });

  test('gives every finding but a bug a remedy', () => {
    expect(
      hazards.filter(({ severity, remedy, fixedBy }) => severity !== 'not checked' && !remedy && !fixedBy),
    ).toEqual([]);
  });

  test("links to a component's own notes by their address", () => {
    expect(evidenceUrl('https://example.org/notes#upgrade')).toBe('https://example.org/notes#upgrade');
  });

  test.skipIf(!KUBESPRAY_CLONE)('cites files and commits that exist', () => {
    const cited = new Set(hazards.flatMap(({ evidence }) => evidence.filter((item) => !/^(?:#|https:)/.test(item))));
    const missing = [...cited].filter((item) => {
      try {
        return git(KUBESPRAY_CLONE!, 'cat-file', '-e', item.replace(/^master:/, `${catalog.load('master').commit}:`));
      } catch {
        return true;
      }
    });
    expect(missing).toEqual([]);
  });
});
