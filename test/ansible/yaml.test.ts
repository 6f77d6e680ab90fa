import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { toJson } from '../../src/ansible/value.js';
import { parseYaml } from '../../src/ansible/yaml.js';
import { findProgram } from '../support/programs.js';
import { scratch } from '../support/scratch.js';

// Forms that YAML 1.2 forbids or reads otherwise, and that Ansible takes.
const LOOSE: [string, unknown][] = [
  ['[\n"x", # one\ny\n]', ['x', 'y']],
  ['{\n"k": [1,\n2], l: it\n}', { k: [1, 2], l: 'it' }],
  ['"one\ntwo"', 'one two'],
  ["'one\n\n# it''s'", "one\n# it's"],
  ['\n  - k: [\n  1\n  ]\n  - |\n    [ "open\n', [{ k: [1] }, '[ "open\n']],
  ['"x"# comment', 'x'],
  ['\n  - x\n   \n  - y\t# tab', ['x', 'y']],
];
const text = LOOSE.map(([value], index) => `v${index}: ${value}\n`).join('');
const expected = Object.fromEntries(LOOSE.map(([, value], index) => [`v${index}`, value]));

test('loosely indented YAML is read, with the lines that it has in the file', () => {
  const { value, entries } = parseYaml(text, 'all.yml');
  expect(toJson(value)).toEqual(expected);
  expect(entries.map(({ name, line }) => text.split('\n')[line - 1]?.startsWith(`${name}:`))).not.toContain(false);
});

test.skipIf(!findProgram('ansible-inventory'))('and Ansible reads it the same', () => {
  const cwd = scratch({ hosts: 'h\n', 'group_vars/all.yml': text });
  const output = execFileSync('ansible-inventory', ['-i', 'hosts', '--host', 'h'], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  expect(JSON.parse(output.toString())).toEqual(expected);
});
