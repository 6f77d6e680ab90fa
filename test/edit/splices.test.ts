import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fromJson, toJson, type Json } from '../../src/ansible/value.js';
import type { FixAction } from '../../src/edit/edit.js';
import { makeChanges } from '../../src/edit/make-changes.js';
import { startDraft } from '../../src/inventory/draft.js';
import { Settings } from '../../src/inventory/settings.js';
import { WorkTree } from '../../src/repository/files/work-tree.js';
import type { Files } from '../support/files.js';
import { requestFor } from '../support/inventory.js';
import { catalog, knowledge } from '../support/planning.js';
import { scratch } from '../support/scratch.js';

const CAUSE = { code: 'test', severity: 'info', reason: 'why' } as const;
const FILE = 'group_vars/all.yml';

function edit(files: Files, change: (find: (name: string) => any) => FixAction[], source = 'hosts.ini') {
  const draft = startDraft(
    new WorkTree(scratch({ 'hosts.ini': '[kube_node]\nn1\n', ...files })),
    requestFor({ sources: [source] }),
  );
  const settings = new Settings({ knowledge, draft }, catalog.load('v2.31.0'), '1.35.4');
  return makeChanges(
    settings,
    change((name) => settings.variables.readFor('n1', name).definition),
    CAUSE,
  );
}

const edited = (text: string, change: Parameters<typeof edit>[1]) =>
  edit({ [FILE]: text }, change)
    .settings.draft.tree.read(FILE)
    .toString();
const set =
  (value: Json) =>
  (find: (name: string) => any): FixAction[] => [{ kind: 'set', definition: find('a'), value: fromJson(value) }];

test('an edit changes only the intended bytes', () => {
  const version = fc.tuple(fc.nat(3), fc.nat(40), fc.nat(20)).map((numbers) => numbers.join('.'));
  const quote = fc.constantFrom('', "'", '"');
  const gap = fc.constantFrom(' ', '   ', ' \t');
  const noise = fc.array(fc.constantFrom('', '# kube_version: 1.2.3', '# naïve ✓ 😀', '   '), { maxLength: 4 });
  const yamlNoise = fc.shuffledSubarray([
    'b: [1,   2]',
    'c: |\n  kube_version: 9.9.9\n',
    'd:\n- x   # note',
    "e: 'it''s'",
    'f: &f {g: 1.2.3}',
  ]);
  const shapes = fc.record({
    quote,
    gap,
    before: noise,
    after: noise,
    yaml: yamlNoise,
    comment: fc.constantFrom('', '  # pinned'),
  });
  // Each layout is the file's text with a hole where the version's own characters are.
  const layouts = fc.tuple(shapes, fc.nat(5)).map(([{ quote, gap, before, after, yaml, comment }, kind]) => {
    const value = `${quote}@${quote}`;
    const [file, lines] = [
      [
        FILE,
        ['---', ...before, ...yaml.slice(0, 2), `kube_version:${gap}${value}${comment}`, ...after, ...yaml.slice(2)],
      ],
      [FILE, [...before, `{ a: 1,${gap}kube_version: ${value} , z: [] }${comment}`]],
      ['group_vars/all.json', ['{', `${gap}"a": "1.2.3",`, `${gap}"kube_version":${gap}"@"`, '}']],
      [
        'hosts.ini',
        [...before, '[kube_node]', `n[1:3]${gap}a=1 kube_version=${value}${gap}b="x y"${comment}`, ...after],
      ],
      ['hosts.ini', ['[kube_node]', 'n1', '[all:vars]', ...before, `kube_version${gap}=${gap}${value}`, ...after]],
      [
        'hosts.yml',
        ['kube_node:', '  hosts:', ...before, '    n1:', `      kube_version:${gap}${value}${comment}`, ...after],
      ],
    ][kind] as [string, string[]];
    return { file, text: lines.join('\n') };
  });
  const saving = fc.record({
    crlf: fc.boolean(),
    finalNewline: fc.boolean(),
    as: fc.constantFrom(
      ['utf8', false] as const,
      ['utf8', true] as const,
      ['utf16le', true] as const,
      ['utf16be', true] as const,
    ),
  });
  const property = fc.property(
    layouts,
    saving,
    version,
    version,
    ({ file, text }, { crlf, finalNewline, as }, old, next) => {
      fc.pre(old !== next);
      const save = (version: string) => {
        const filled = text.replace('@', version) + (finalNewline ? '\n' : '');
        const saved = (as[1] ? '\uFEFF' : '') + (crlf ? filled.replaceAll('\n', '\r\n') : filled);
        const bytes = Buffer.from(saved, as[0] === 'utf8' ? 'utf8' : 'utf16le');
        return as[0] === 'utf16be' ? bytes.swap16() : bytes;
      };
      const source = file === 'hosts.yml' ? file : 'hosts.ini';
      const { settings } = edit(
        { [file]: save(`v${old}`) },
        (find) => [{ kind: 'set', definition: find('kube_version'), value: next }],
        source,
      );
      expect([...settings.draft.tree.files.keys()]).toEqual([file]);
      expect(settings.draft.tree.read(file)).toEqual(save(next));
    },
  );
  fc.assert(property, { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});

test('any value can take the place of any other, and its neighbours stay', () => {
  const text = fc.constantFrom('a', 'yes', '1.30', '', 'x: y', '# no', "it's", '- z', '2026-01-01', 'two\nlines');
  const value = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.boolean(),
      fc.nat(9),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('k', 'l', 'm'), tie('value'), { noNullPrototype: true }),
    ),
  })).value;
  const property = fc.property(value, value, (first, second) => {
    const added = edited('before: 1 # one\n', () => [{ kind: 'add', variable: 'a', value: fromJson(first) }]);
    const { settings } = edit({ [FILE]: `${added}# two\nafter: 2\n` }, set(second));
    expect(toJson(settings.variables.readFor('n1', 'a').value ?? null)).toEqual(second);
    expect(settings.draft.tree.read(FILE).toString()).toMatch(
      /^before: 1 # one\n# kplan: why\na:[^]*\n# two\nafter: 2\n$/,
    );
  });
  fc.assert(property, { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});

describe('YAML', () => {
  test.each([
    ['a: v3.10 # c\n', '3.10', 'a: "3.10" # c\n'],
    ['a:\n- x # one\n- y # two\n- z # three\n# end\n', ['x', 'z'], 'a:\n- x # one\n- z # three\n# end\n'],
    ['a: [x, "y", z]\n', ['y'], 'a: ["y"]\n'],
    ['a: # c\n  enabled: false\n  dir: x\n# end\nb: 1\n', [], 'a: [] # c\n# end\nb: 1\n'],
    ['a:\n  k: 1 # c\n  l: 2\n', { k: 3 }, 'a:\n  k: 3 # c\n'],
    ['a: >-\n  x\nb: 1\n', 'y', 'a: >-\n  y\nb: 1\n'],
  ])('%j set to %j', (text, value, expected) => {
    expect(edited(text, set(value))).toBe(expected);
  });

  test.each([
    ['', '# kplan: why\nb: x\n'],
    ['a: 1', 'a: 1\n# kplan: why\nb: x\n'],
    ['---\r\n  a: 1\r\n...\r\n', '---\r\n  a: 1\r\n  # kplan: why\r\n  b: x\r\n...\r\n'],
    ['{\n  "a": 1\n}\n', '{\n  "b": "x",\n  "a": 1\n}\n'],
    ['{}\n', '{"b": "x"}\n'],
  ])('%j takes a new variable', (text, expected) => {
    expect(edited(text, () => [{ kind: 'add', variable: 'b', value: 'x' }])).toBe(expected);
  });

  test.each([
    ['# c\na:\n  - 1\n# d\nb: 2\n', '# c\n# d\nb: 2\n'],
    ['{"b": 2, "a": 1}', '{"b": 2}'],
    ['{"a": 1, "b": 2}', '{"b": 2}'],
  ])('%j loses a variable', (text, expected) => {
    expect(edited(text, (find) => [{ kind: 'remove', definition: find('a') }])).toBe(expected);
  });

  test('an edit that would change another variable too is refused', () => {
    expect(() => edited('a: &v 1.2.3\nb: *v\n', set('1.2.4'))).toThrow('b would not have the intended value');
  });
});

describe('INI', () => {
  const hosts = (text: string, change: Parameters<typeof edit>[1]) =>
    edit({ 'hosts.ini': text }, change).settings.draft.tree.read('hosts.ini').toString();

  test('quotes text that Ansible would read as a number', () => {
    expect(hosts('n1 a=v3.10\n', set('3.10'))).toBe('n1 a="\\"3.10\\""\n');
    expect(hosts('n1\n[all:vars]\na=v3.10\n', set('3.10'))).toBe('n1\n[all:vars]\na="3.10"\n');
  });

  test('replaces one variable of a host line by another', () => {
    const swap = (find: (name: string) => any): FixAction[] => [
      { kind: 'remove', definition: find('a') },
      { kind: 'add', variable: 'c', value: ['x'], beside: find('a') },
    ];
    expect(hosts('n1  a=1 b=2\n', swap)).toBe('n1 c="[\'x\']" b=2\n');
  });
});

test('a later edit names the line as it is on disk', () => {
  const first = edit({ [FILE]: 'a:\n  - 1\n  - 2\nb: 1\n' }, (find) => [{ kind: 'remove', definition: find('a') }]);
  const definition = first.settings.variables.readFor('n1', 'b').definition!;
  expect(makeChanges(first.settings, [{ kind: 'set', definition, value: 2 }], CAUSE).edits).toMatchObject([
    { line: 4, replacement: 'b: 2' },
  ]);
});
