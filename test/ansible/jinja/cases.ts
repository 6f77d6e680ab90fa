/** The variables that every case sees, as YAML. */
export const VARIABLES = `
kube: v1.30.4
bare: 1.32.8
count: 3
ratio: 1.30
enabled: true
nothing: null
empty: ''
spelled: '[1, 2]'
words: [b, A, c, a]
numbers: [3, 1, 2]
table: {v1.31: x, v1.30: y, v1.9: z}
sums: {3.6.1: a, 3.5.26: b, 3.5.9: c}
users: [{name: ann, admin: true}, {name: bob, admin: false}, {name: cy}]
nested: {a: {b: [1, {c: deep}]}}
derived: '{{ kube }}-x'
broken: '{{ missing }}'
raw: !unsafe '{{ kube }}'
`;

export const ENVIRONMENT = { KPLAN_TEST_VALUE: 'from-env' };

export const UNDEFINED = { error: 'undefined' };
export const FAILED = { error: 'failed' };

/** Each template with what ansible-core 2.16 makes of it. */
export const CASES: [string, unknown][] = [
  ['{{ count }}', 3],
  ['{{ ratio }}', 1.3],
  ['{{ nothing }}', null],
  ['{{ enabled }}', true],
  ['{{ spelled }}', [1, 2]],
  ['{{ spelled | string }}', '[1, 2]'],
  ['{{ count + 1 }}', '4'],
  ['{{ ratio }}.1', '1.3.1'],
  ['a{{ nothing }}b', 'ab'],
  ["{{ 'a' ~ nothing ~ enabled }}", 'aNoneTrue'],
  ['{{ derived }}', 'v1.30.4-x'],
  ['{{ raw }}', '{{ kube }}'],
  ['{{ kube }}\n\n', 'v1.30.4\n\n'],
  ['{{ numbers }}\n', [3, 1, 2]],
  ['x {{ words }} {{ nested.a }}', "x ['b', 'A', 'c', 'a'] {'b': [1, {'c': 'deep'}]}"],
  ['[{{ count }}, "{{ kube }}", true, null]', [3, 'v1.30.4', true, null]],
  ['[{{ kube }}]:53', '[v1.30.4]:53'],
  ['[::{{ count }}]', '[::3]'],
  ["{{ {'a': {'b': count}} }}", { a: { b: 3 } }],
  ['{{ missing }}', UNDEFINED],
  ['{{ broken }}', UNDEFINED],
  ["{{ broken | default('d') }}", 'd'],
  ["{{ missing.a[0].b | default('d') }}", 'd'],
  ["{{ (missing + 1) | default('d') }}", UNDEFINED],
  ["{{ table[missing] | default('d') }}", UNDEFINED],
  ["{{ table['v1.2'] }}", UNDEFINED],
  ["{{ empty | d('d', true) }}{{ empty | d('e') }}", 'd'],
  ["{{ nothing | default('d') }}", ''],
  ["{{ [missing, kube] | select('defined') | first }}", 'v1.30.4'],
  ['{{ [missing] }}', UNDEFINED],
  ['{{ missing is defined }} {{ broken is not defined }} {{ nothing is none }}', 'False True True'],
  ["{{ 'y' if missing else 'n' }}", UNDEFINED],
  ["a{{ 'y' if count > 5 }}b", 'ab'],
  ["{{ 'a' if count == 1 else 'b' if count == 3 else 'c' }}", 'b'],
  ['{{ empty or count and kube }}', 'v1.30.4'],
  ['{{ 1 < count <= 3 }}', true],
  ["{{ 'a' in words and 'z' not in words and '30' in kube and 'v1.9' in table }}", true],
  ["{{ kube in ('a', 'v1.30.4') }}", true],
  ["{{ count == '3' }} {{ count == 3.0 }} {{ enabled == 1 }}", 'False True True'],
  ["{{ count < 'a' }}", FAILED],
  ['{{ kube + 1 }}', FAILED],
  ['{{ 7 // 2 }} {{ -7 // 2 }} {{ -7 % 3 }} {{ 6 / 2 }} {{ 2 ** 3 ** 2 }} {{ 1 + 2 * 3 }}', '3 -4 2 3.0 64 7'],
  ['{{ 1 / 0 }}', FAILED],
  ["{{ 'ab' * 2 }} {{ [1] * 2 + [3] }}", 'abab [1, 1, 3]'],
  ["{{ '%s-%02d' % (kube, count) }} {{ '%s!' | format(count) }} {{ 'v{}'.format(bare) }}", 'v1.30.4-03 3! v1.32.8'],
  ['{{ nested.a.b.1.c }} {{ words[-1] }} {{ kube[1:] }} {{ kube[::-1] }}', 'deep a 1.30.4 4.03.1v'],
  ['{{ words[2:0:-1] + words[:-3] + words[::2] }}', ['c', 'A', 'b', 'b', 'c']],
  ["{{ words[9] | default('d') }}", 'd'],
  ["{{ (bare | split('.'))[:-1] | join('.') }}", '1.32'],
  ["{{ bare.split('.')[1] | int + 1 }}", '33'],
  ["{{ bare.rsplit('.', 1) + bare.split('.', 1) + ' a  b '.split() }}", ['1.32', '8', '1', '32.8', 'a', 'b']],
  ["{{ ratio.split('.') }}", UNDEFINED],
  ["{{ kube.lstrip('v') }} {{ kube.startswith(('a', 'v')) }} {{ kube.replace('.', '-', 1) }}", '1.30.4 True v1-30.4'],
  ['{{ table.keys() }}', ['v1.31', 'v1.30', 'v1.9']],
  ["{{ table.keys()[0] | default('d') }}", 'd'],
  ["{{ table.get('no', 'd') }}{{ table.get('v1.9') }}", 'dz'],
  ['{{ (table | dict2items)[-1].key }}', 'v1.9'],
  ['{{ table | dict2items | items2dict }}', { 'v1.31': 'x', 'v1.30': 'y', 'v1.9': 'z' }],
  ["{{ (sums.keys() | select('version', '3.6', '<'))[0] }}", '3.5.26'],
  ["{{ kube is version('v1.30.10', '<') }} {{ bare is version('1.32', '>') }}", 'True True'],
  ["{{ bare is version('1.32.8') }} {{ '1.30' is version('1.30.0', 'ge') }}", 'True False'],
  ["{{ bare is version('1.4.0', operator='gt', version_type='semver') }}", true],
  ["{{ kube is version('1.30', '>=') }}", FAILED],
  ["{{ kube is version('1.30', '==') }}", FAILED],
  ["{{ empty is version('1.30', '>=') }}", FAILED],
  [String.raw`{{ kube | regex_replace('^v([0-9])+\.([0-9]+)\.[0-9]+', 'v\1.\2') }}`, 'v1.30'],
  [String.raw`{{ kube | regex_replace('^v(?P<x>\d+)\.(?P<y>\d+).*$', '\g<y>.\g<x>') }}`, '30.1'],
  [String.raw`{{ kube | regex_replace('\\.', '-') }}`, 'v1.30.4'],
  [String.raw`{% if kube is match('v1\\.30') %}y{% endif %}`, 'y'],
  ["{{ kube | regex_replace('^V', ignorecase=true) }}", '1.30.4'],
  ["{{ 'ab' | regex_replace('(.*)', '<\\1>') }} {{ 'axb' | regex_replace('x*', '-') }}", '<ab><> -a--b-'],
  ["{{ 'a]b' | regex_replace('[]a]', '') }} {{ 'aaa' | regex_replace('a{,2}?$', '!') }}", 'b a!!'],
  [String.raw`{{ kube | regex_search('(?<=\.)\d+(?=\.)') }}`, '30'],
  [String.raw`{{ kube | regex_search('(\d+)\.(\d+)', '\2', '\1') }}`, ['30', '1']],
  ["{{ kube | regex_search('z') is none }}", true],
  [String.raw`{{ kube | regex_findall('\d+') }}`, ['1', '30', '4']],
  [
    String.raw`{{ kube is regex('^v(\d+\.)+\d$') }} {{ kube is match('1') }} {{ kube is search('1') }}`,
    'True False True',
  ],
  ["{{ kube | regex_replace('(', '') }}", FAILED],
  ['{{ kube | regex_escape }}', String.raw`v1\.30\.4`],
  ["{{ '3.9' | int }} {{ 'x' | int }} {{ kube | int(7) }} {{ '2' | float }} {{ -3 | abs }}", '3 0 7 2.0 3'],
  ["{{ ['Yes', 'y', 1, 2, 'off'] | map('bool') }}", [true, false, true, false, false]],
  ["{{ enabled | ternary('a', missing) }}", 'a'],
  ['{{ missing | mandatory }}', FAILED],
  ['{{ words | sort + words | unique + words | reverse | list }}', 'AabcbAcacAb'.split('')],
  ['{{ numbers | min }}{{ numbers | max }}{{ numbers | sum }}{{ numbers | length }}{{ words | last }}', '1363a'],
  ["{{ [] | first | default('d') }}", 'd'],
  ["{{ users | selectattr('admin', 'defined') | rejectattr('admin') | map(attribute='name') }}", ['bob']],
  ["{{ users | map(attribute='admin', default='?') | list }}", [true, false, '?']],
  ['{{ [1, [2, [3, none]]] | flatten }}', [1, 2, 3]],
  ["{{ words | intersect(['c', 'z']) }}", ['c']],
  ["{{ nested | combine({'a': {'z': 1}}, recursive=true) }}", { a: { b: [1, { c: 'deep' }], z: 1 } }],
  ['{{ nested | to_json }}', '{"a": {"b": [1, {"c": "deep"}]}}'],
  ["{{ ' Ab ' | trim | upper }} {{ '/a/b' | basename }} {{ '/a/b' | dirname }}", 'AB b /a'],
  ['{{ kube | b64encode | b64decode | ansible.builtin.split(".") | first }}', 'v1'],
  ['{% if count > 5 %}a{% elif enabled %}\nb\n{% else %}c{% endif %}', 'b\n'],
  ['a  {%- if enabled -%}  b  {%- endif %} {# note #}c', 'ab c'],
  ['{% for k, v in table.items() if v != "y" %}{{ k }}{{ "," if not loop.last }}{% endfor %}', 'v1.31,v1.9'],
  ['{% for n in [] %}a{% else %}b{% endfor %}{% for n in range(2) %}{{ n }}{% endfor %}', 'b01'],
  ['{% set n = 1 %}{% for i in numbers %}{% set n = i %}{% endfor %}{{ n }}', '1'],
  ['{% raw %}{{ kube }}{% endraw %}', '{{ kube }}'],
  ['{% if enabled %}a', FAILED],
  ['{{ kube', FAILED],
  ["{{ lookup('vars', 'nest' ~ 'ed').a.b[0] }}", '1'],
  ["{{ lookup('vars', 'missing') | default('d') }}", UNDEFINED],
  ["{{ lookup('env', 'KPLAN_TEST_VALUE') }}", 'from-env'],
  ["{{ lookup('env', 'KPLAN_TEST_UNSET') | default('d', true) }}", 'd'],
  ["{{ lookup('ansible.builtin.env', 'KPLAN_TEST_UNSET', default='d') }}", 'd'],
];
