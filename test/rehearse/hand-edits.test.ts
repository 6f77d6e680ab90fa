import { expect, test } from 'vitest';
import { answer, answersFile, lines } from '../cluster/answers.js';
import { write } from '../support/files.js';
import { ANSIBLES, release, stage } from './support.js';

const HOSTS = ['cp1', 'w1', 'w2', 'w3'];

const tasks = (greeting) => [
  { copy: { dest: '/etc/same.conf', content: `${greeting}\n` } },
  { copy: { dest: '/etc/own.conf', content: 'name {{ inventory_hostname }}\n' } },
  { command: 'ask', register: 'token' },
  { copy: { dest: '/etc/token.conf', content: 'token {{ token.stdout }}\n' } },
  // kplan only sketches this answer, and Kubespray takes it through a fact and a loop.
  { command: 'ctr oci spec', register: 'ctr_oci_spec' },
  { set_fact: { spec: '{{ ctr_oci_spec.stdout | from_json }}' } },
  {
    copy: { dest: '/etc/{{ item.key }}.conf', content: '{{ item.value | to_json }}' },
    with_dict: { spec: '{{ spec }}' },
  },
];

test.skipIf(ANSIBLES.length === 0)(
  'a file is reported where it is not what the last run wrote, and this run writes it',
  () => {
    const old = [...tasks('hello'), { copy: { dest: '/etc/left.conf', content: 'left\n' } }];
    const { folder, rehearse } = stage(release('1.44.1', old), release('1.45.1', tasks('hi')), '', {}, ANSIBLES[0]);
    const editsWith = (changes) => {
      const filesOf = (host) => ({
        same: 'hello\n',
        own: `name ${host}\n`,
        token: 'token 7\n',
        left: 'edited\n',
        spec: 'the real one',
        ...changes[host],
      });
      const answers = HOSTS.map((host) =>
        answer(
          host,
          Object.entries(filesOf(host)).map(([name, text]) => lines.file(`/etc/${name}.conf`, text)),
        ),
      );
      write(folder, { 'nodes.json': answersFile(answers) });
      const { findings, notChecked } = rehearse('--snapshot', 'nodes.json').json;
      expect(notChecked).toContainEqual({
        code: 'change-not-compared',
        message: expect.stringContaining('Hand edits of /etc/token.conf and /etc/spec.conf,'),
      });
      return findings
        .filter(({ code }) => code === 'file-edited-by-hand')
        .map(({ message }) => message.replace(/ is not.*/, ''));
    };
    // cp1 has had the run already. w1 stands for w2 and w3.
    expect(editsWith({ cp1: { same: 'hi\n' } })).toEqual([]);
    expect(editsWith({ w1: { same: 'mine\n' }, w3: { same: 'mine\n', own: 'name w3\nmore\n' } })).toEqual([
      '/etc/same.conf on w1 and w3',
      '/etc/own.conf on w3',
    ]);
  },
);
