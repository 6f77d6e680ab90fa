import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandHostPattern } from '../../src/ansible/hosts/host-pattern.js';
import { parseIni } from '../../src/ansible/hosts/ini.js';
import { parseSimpleYaml } from '../../src/ansible/simple-yaml.js';
import { buildTopology } from '../../src/ansible/topology.js';
import { parseAnyYaml } from '../../src/ansible/yaml.js';
import { KplanError } from '../../src/model/errors.js';

const settings = { seed: 9, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };
const soup = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));

function orRefusal<Result>(read: () => Result) {
  try {
    return read();
  } catch (error) {
    expect(error).toBeInstanceOf(KplanError);
    expect((error as Error).message).toContain('hosts');
    return undefined;
  }
}

test('what the quick YAML reader takes, it reads exactly as the yaml package does', () => {
  const values = [
    '',
    ' ',
    ' # c',
    ' a',
    ' 1.30 # c',
    ' a b  ',
    ' "q: #"',
    " 'r'",
    ' [a, "b" ]',
    ' []',
    ' {}',
    ' a:b',
    ' a#b',
    ' -1',
    ' >-',
    ' |',
    ' >',
    ' |-',
    ' yes',
    ' /x {y}, [z]',
  ];
  const odd = soup(
    [' ', ':', '#', '"', "'", '[', ']', ',', '-', 'a', '{', '}', '|', '&', '*', '!', '\t', '\\', '.', '?', 'é'],
    4,
  );
  const line = fc.tuple(
    fc.constantFrom('', '', '', '  ', '  ', '    ', ' '),
    fc.constantFrom('a:', 'b:', 'c.d:', '1.30:', 'on:', '- a:', '-  b:', '-', '-', '# c', '', '---'),
    fc.oneof({ weight: 6, arbitrary: fc.constantFrom('', '', ...values) }, { weight: 1, arbitrary: odd }),
    fc.constantFrom('\n', '\n', '\r\n'),
  );
  let taken = 0;
  const property = fc.property(fc.array(line, { maxLength: 5 }), fc.boolean(), (lines, cut) => {
    const whole = lines.flat().join('');
    const text = cut ? whole.replace(/\r?\n$/, '') : whole;
    const quick = parseSimpleYaml(text);
    if (!quick) return;
    taken++;
    const { value, entries } = parseAnyYaml(text, 'file');
    expect(quick).toEqual({ value, entries });
  });
  fc.assert(property, { ...settings, numRuns: settings.numRuns * 5 });
  expect(taken).toBeGreaterThan(settings.numRuns / 2);
});

test('an INI file is read, with every value where it says, or refused by name', () => {
  const pieces = [
    '\n',
    '\n',
    '\r\n',
    '[g]\n',
    '[h:vars]\n',
    '[g:children]\n',
    '[h]\n',
    'h',
    'n1',
    ' ',
    ' a=',
    '=',
    '"',
    "'",
    '\\',
    '#',
    ';',
    '[',
    ']',
    ':',
    '1',
    '1.30',
    '(',
    ',',
    '{',
    '\t',
    'True',
  ];
  const property = fc.property(soup(pieces, 14), (text) => {
    const statements = orRefusal(() => parseIni(text, 'hosts'));
    orRefusal(() => buildTopology([{ file: 'hosts', statements: statements ?? [], findings: [] }]));
    for (const statement of statements ?? []) {
      if (statement.kind === 'group')
        expect(text.slice(statement.written?.start, statement.written?.end)).toBe(statement.name);
      const syntax = statement.kind === 'variable' ? statement.definition.syntax : undefined;
      if (syntax && 'key' in syntax) expect(text.slice(syntax.key.end, syntax.written.start).trim()).toBe('=');
    }
  });
  fc.assert(property, settings);
});

test('a host pattern is expanded to names with no range left, or refused by name', () => {
  const property = fc.property(
    soup(['w', '[', ']', ':', '0', '1', '9', 'a', 'c', '[1:3]', '[01:10:3]', '[a:c]', '[0:999999999999]', '-', '.'], 8),
    (pattern) => {
      const names = orRefusal(() => expandHostPattern(pattern, 'hosts', 1));
      expect(names?.filter((name) => name.includes('[')) ?? []).toEqual([]);
    },
  );
  fc.assert(property, settings);
});
