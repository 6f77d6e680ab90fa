import { expect, test } from 'vitest';
import { conditionsOf } from '../../src/catalog/extract/effects/conditions.js';
import { release } from '../rehearse/support.js';
import { write } from '../support/files.js';
import { kplan, kplanJson } from '../support/kplan.js';
import { HOSTS } from '../support/planning.js';
import { scratch, scratchRepository } from '../support/scratch.js';
import { taggedRepository } from './miniature.js';

test.each([
  ["a and b == 'x'", { when: [[{ variable: 'a', isTrue: true }], [{ variable: 'b', oneOf: ['x'] }]] }],
  [
    'a | default(false) or not b',
    {
      when: [
        [
          { variable: 'a', isTrue: true },
          { variable: 'b', isTrue: false },
        ],
      ],
    },
  ],
  ["'etcd' not in group_names", { hosts: ['all:!etcd'] }],
  ["a | default('x') == 'x'", { reads: ['a'] }],
  ['a | default(true)', { reads: ['a'] }],
  ['not (a and b)', { reads: ['a', 'b'] }],
  ['a and b or c', { reads: ['a', 'b', 'c'] }],
])('the condition %s', (text, expected) => {
  expect(conditionsOf(text, (name) => name)).toEqual({ hosts: [], when: [], reads: [], ...expected });
});

test('a synced tag knows what its variables reach, through facts, loops, task variables and handlers', () => {
  const tasks = [
    { set_fact: { greeting: '{{ motd }}' } },
    {
      template: { src: '{{ item.file }}.j2', dest: '/etc/{{ item.file }}' },
      loop: [{ file: 'a' }, { file: 'b' }],
      vars: { own: '{{ greeting }}' },
      notify: 'Restart app',
    },
    { copy: { dest: '/etc/off', content: '{{ motd }} {{ port }}' }, when: 'extra_enabled | default(false)' },
  ];
  const templates = { 'roles/work/templates/a.j2': '{{ own }}', 'roles/work/templates/b.j2': 'plain' };
  const options = { env: { KPLAN_DATA_DIR: scratch() } };
  const folder = scratchRepository({ 'hosts.ini': HOSTS, 'kplan.yaml': 'version: 1\nkubespray: v2.40.0\n' });
  kplan(
    folder,
    ['catalog', 'sync', '--repo', taggedRepository({ 'v2.40.0': release('1.44.1', tasks, templates) })],
    options,
  );
  write(folder, { 'group_vars/all.yml': 'motd: bye\nport: 81\n' });
  expect(kplanJson(folder, ['review', '--base', 'main'], options).json.clusters[0].settingChanges).toMatchObject([
    { variable: 'motd', files: ['/etc/a'], restarts: ['app'] },
    { variable: 'port', files: [], idle: 'switched-off' },
  ]);
});
