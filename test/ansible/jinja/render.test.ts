import { expect, test } from 'vitest';
import { isTemplate, renderValue, variablesIn } from '../../../src/ansible/jinja/render.js';
import { Encrypted, Unsafe } from '../../../src/ansible/value.js';
import { CASES } from './cases.js';
import { ansiblePython, askAnsible, outcome, scope } from './support.js';

test.each(CASES)('%j', (template, expected) => {
  expect(outcome(template)).toEqual(expected);
});

test.skipIf(!ansiblePython)('real Ansible gives what the table expects', () => {
  const answers = askAnsible(CASES.map(([template]) => template));
  expect(CASES.map(([template], index) => [template, answers[index]])).toEqual(CASES);
});

test.each([
  "{{ lookup('pipe', 'true') }}",
  "{{ lookup('file', 'x') | default('d') }}",
  '{{ kube | ipaddr }}',
  '{{ kube | constructor }}',
  '{{ kube.__class__ }}',
  "{{ table.items | default('d') }}",
  '{{ numbers | sort(unknown=1) }}',
  "{{ words | union(['z']) }}",
  '{{ missing | default(omit) }}',
  '{{ (1, 2) }}',
  '{{ 2 ** 80 }}',
  '{% include "x" %}',
])('%s is unsupported, not guessed', (template) => {
  expect(outcome(template)).toEqual({ error: 'unsupported' });
});

test.each([
  "{{ 'a' * 999999999 }}",
  '{{ range(999999999) | list }}',
  '{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}',
  "{{ ('a' * 50 ~ '!') is match('(a+)+$') }}",
  "{{ ('a' * 9999) | replace('a', 'b' * 9999) }}",
  `{% set a = [1, 1] %}${'{% set a = [a, a] %}'.repeat(60)}{{ a }}`,
  `{{ ${'('.repeat(50_000)}1${')'.repeat(50_000)} }}`,
])('case %# is stopped at a limit', (template) => {
  expect(outcome(template)).toEqual({ error: 'limit' });
});

test('a variable that reads itself is stopped', () => {
  const circular = { variable: (): never => renderValue('{{ a }}', circular) as never };
  expect(outcome('{{ a }}', circular)).toEqual({ error: 'limit' });
});

test('the environment is read only where the scope has one', () => {
  expect(outcome("{{ lookup('env', 'HOME') }}", { variable: () => undefined })).toEqual({ error: 'unsupported' });
});

test('encrypted and unsafe values pass through, and are never read', () => {
  const secret = new Encrypted('x');
  const held = [secret, new Unsafe('{{ kube }}')];
  expect(renderValue([...held, '{{ count }}'], scope)).toEqual([...held, 3]);
  expect(renderValue('{{ a }}', { variable: () => secret })).toBe(secret);
  expect(outcome('v{{ a }}', { variable: () => secret })).toEqual({ error: 'unsupported' });
});

test('isTemplate knows the three openings', () => {
  expect(['{{ a }}', '{% a', 'a {# b', '{a}'].map(isTemplate)).toEqual([true, true, true, false]);
});

test.each([
  ["it's {{ a.b | f(c, d=e) is not g(h) }} {# {{ i }} #}", ['a', 'c', 'e', 'h']],
  ["{{ lookup('x', a ~ '}} b') if c == none }}", ['a', 'c']],
  ['{% for k, v in a.items() %}{{ k }}{{ b }}{% endfor %}{% set c = c + d %}', ['a', 'b', 'c', 'd']],
  ["{{ {'x': {'y': a}} | combine(b) }} c {{ d ?", ['a', 'b', 'd']],
  ['{% raw %}{{ a }}{% endraw %}{{ b }}', ['b']],
])('%s mentions %j', (template, names) => {
  expect(variablesIn(template)).toEqual(names);
});
