import fc from 'fast-check';
import { expect, test } from 'vitest';
import { variablesIn } from '../../../src/ansible/jinja/render.js';
import { CASES } from './cases.js';
import { ansiblePython, askAnsible, outcome } from './support.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 400);
const words = (text: string) => fc.constantFrom(...text.split(/\s+/));

const atom = words(`kube bare count ratio enabled nothing empty spelled words numbers table users nested missing broken
  0 1 -2 2.5 'a' '1.30' '' 'True' true none [] [1,'a'] {'a':1}`);
const suffix = words(`|default(1) |d('x',true) |int |float |bool |string |list |length |first |last |lower |trim |sort
  |unique |min |max |sum |abs |reverse|list |join('.') |split('.') |flatten |dict2items |to_json |basename |capitalize
  |replace('.','') |select|list |reject('string')|list |map('string')|list |map(attribute='name')|list |ternary(1,2)
  |combine({'b':2}) |intersect(words) |regex_replace('^v') |regex_search('[0-9]+') |mandatory |b64encode
  [0] [-1] [1:] [::-1] ['a'] .a .keys() .split('.') .get('a') .strip('v')`);
const check = words(`defined none string number mapping sequence iterable truthy even match('v') version('1.30','>')
  in(words) contains('a') subset(words) eq(3)`);
const operator = words('+ - * / // % ~ == != < >= in and or');

const { expression } = fc.letrec<{ expression: string }>((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    atom,
    fc.tuple(tie('expression'), suffix).map(([a, b]) => `(${a})${b}`),
    fc.tuple(atom, suffix).map(([a, b]) => `(${a})${b}`),
    fc.tuple(tie('expression'), check).map(([a, b]) => `((${a}) is ${b})`),
    fc.tuple(tie('expression'), operator, tie('expression')).map((parts) => parts.join(' ')),
    fc.tuple(atom, tie('expression'), atom).map(([a, b, c]) => `(${a} if ${b} else ${c})`),
  ),
}));

const pattern = fc.array(
  words(String.raw`a b . \d \. [ab] [^a] ^ $ (a|b) (a*) (?:ab|a) (b)? (?=a) \b * + ? *? {2} |`),
  { maxLength: 5 },
);
const template = fc.oneof(
  expression.map((text) => `{{ ${text} }}`),
  expression.map((text) => `x{{ ${text} }}`),
  fc
    .tuple(pattern, fc.stringMatching(/^[ab1.]{0,6}$/))
    .map(([parts, text]) => `x{{ '${text}' | regex_replace('${parts.join('')}', '<\\g<0>>') }}`),
);

test('a mangled template gives a value or a TemplateError, and nothing else', () => {
  const piece = fc
    .constantFrom(...CASES.map(([text]) => text))
    .chain((text) => fc.nat(text.length).chain((at) => fc.constantFrom(text.slice(0, at), text.slice(at))));
  const mangled = fc
    .array(fc.oneof(piece, fc.string({ maxLength: 3 })), { maxLength: 3 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(
      fc.oneof(mangled, template),
      (text) => outcome(text) !== undefined && variablesIn(text).every((name) => text.includes(name)),
    ),
    { seed: 1, numRuns: RUNS * 5 },
  );
});

test.skipIf(!ansiblePython)('whatever value we give, real Ansible gives too', () => {
  const ours = fc.sample(template, { seed: 1, numRuns: RUNS }).map((text) => [text, outcome(text)] as [string, any]);
  const answers: any[] = askAnsible(ours.map(([text]) => text));
  const wrong = ours.flatMap(([text, value], index) => {
    // On some errors in a constant Ansible gives the template back as it is.
    const agrees = value?.error
      ? value.error === 'unsupported' || answers[index]?.error || answers[index] === text
      : JSON.stringify(value) === JSON.stringify(answers[index]);
    return agrees ? [] : `${text} gives ${JSON.stringify(value)}, not ${JSON.stringify(answers[index])}`;
  });
  expect(wrong.sort((a, b) => a.length - b.length).slice(0, 40)).toEqual([]);
});
