import { describe, expect, test } from 'vitest';
import { BOTH_ENGINES, release, stageWith } from './support.js';

const WORKERS = ['w1', 'w2', 'w3', 'w4', 'w5'];
const write = (dest: string, content: string, more = {}) => ({ copy: { dest, content }, ...more });

/** Each of these rehearsals has a leader and four followers. */
describe.each(BOTH_ENGINES)('workers that differ in a variable, with %s', (ansible) => {
  function rehearse(tasks: object[], own: Record<string, string>, files = {}, plays: object[] = []) {
    const hosts = `[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\n${WORKERS.map((name, at) => `${name} ip=192.0.2.${at + 1} rack=${at}`).join('\n')}\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n`;
    const variables = Object.entries(own).map(([host, text]) => [`prod/host_vars/${host}.yml`, `${text}\n`]);
    const { json } = stageWith(ansible)(release('1.44.1', []), release('1.45.1', tasks, files, plays), '', {
      'prod/hosts.ini': hosts,
      ...Object.fromEntries(variables),
    }).rehearse();
    const written = json.changes.flatMap(({ hosts: names, path, diff }) =>
      names.map((host) => [`${host} ${path}`, diff.match(/(?<=^\+).*/gm).join('\n')]),
    );
    return { json, written: Object.fromEntries(written) };
  }

  test('each gets its own files, through facts, conditions, and its own name and address', () => {
    const { json, written } = rehearse(
      [
        { set_fact: { doubled: '{{ port * 2 }}', address: "{{ ip | default('none') }}" } },
        { set_fact: { motd: 'high' }, when: 'port > 1000' },
        write('/etc/same', 'for all'),
        write('/etc/derived', 'is {{ doubled }} and {{ motd }}'),
        write('/etc/own', '{{ inventory_hostname }} at {{ address }}'),
        write('/etc/asked', "has {{ 'extra' in hostvars[inventory_hostname] }}"),
        write('/etc/indirect', "is {{ vars['po' + 'rt'] }}"),
        write('/etc/named', "has {{ query('varnames', '^extra$') | length }}"),
        write('/etc/some', 'only here', { when: 'extra is defined' }),
        write('/etc/others', 'not there', { when: 'extra is not defined' }),
      ],
      { w3: 'port: 2000', w4: 'extra: 1' },
    );
    expect(json.verdict).toBe('pass');
    const of = (path: string) => WORKERS.map((host) => written[`${host} ${path}`]);
    const usual = (text?: string, others = {}) => WORKERS.map((host) => (host in others ? others[host] : text));
    expect(of('/etc/same')).toEqual(usual('for all'));
    expect(of('/etc/derived')).toEqual(usual('is 160 and hello', { w3: 'is 4000 and high' }));
    expect(of('/etc/own')).toEqual(WORKERS.map((host, at) => `${host} at 192.0.2.${at + 1}`));
    expect(of('/etc/asked')).toEqual(usual('has False', { w4: 'has True' }));
    expect(of('/etc/indirect')).toEqual(usual('is 80', { w3: 'is 2000' }));
    expect(of('/etc/named')).toEqual(usual('has 0', { w4: 'has 1' }));
    expect(of('/etc/some')).toEqual(usual(undefined, { w4: 'only here' }));
    expect(of('/etc/others')).toEqual(usual('not there', { w4: undefined }));
  });

  test("a failure is on the hosts that have it, whether it is a follower's own, the leader's, or everyone's", () => {
    const { json } = rehearse(
      [
        { name: 'Low', assert: { that: 'port < 1000' } },
        { name: 'Friendly', assert: { that: "motd == 'hello'" } },
        { name: 'Never', assert: { that: "'kube_node' not in group_names" } },
      ],
      { w1: 'motd: go away', w3: 'port: 2000' },
    );
    const messages = json.findings.filter(({ severity }) => severity === 'blocker').map(({ message }) => message);
    expect(messages.find((text) => text.includes('Low')).match(/\bw\d/g)).toEqual(['w3']);
    expect(messages.find((text) => text.includes('Friendly')).match(/\bw\d/g)).toEqual(['w1']);
    expect(messages.find((text) => text.includes('Never'))).toMatch(/w1, w2, w3(, w4 and w5| and 2 more)/);
  });

  const other = { 'roles/work/tasks/other.yml': `- ${JSON.stringify(write('/etc/other', 'here'))}\n` };
  const roles = {
    'roles/usual/tasks/main.yml': '- debug: {}\n',
    'roles/special/tasks/main.yml': other['roles/work/tasks/other.yml'],
  };
  test.each([
    ['an include', [{ include_tasks: 'other.yml', when: 'extra is defined' }], []],
    [
      'the items of an include',
      [{ include_tasks: 'other.yml', loop: '{{ [extra] if extra is defined else [] }}' }],
      [],
    ],
    ['a role', [{ include_role: { name: "{{ extra | default('usual') }}" } }], []],
    ['the end of its play', [{ meta: 'end_host', when: 'extra is not defined' }, write('/etc/other', 'here')], []],
    [
      'a group',
      [{ group_by: { key: "in_{{ extra | default('none') }}" } }],
      [{ hosts: 'in_special', roles: ['special'] }],
    ],
  ])('one whose variable decides %s is rehearsed by itself', (_, tasks, plays) => {
    const { written } = rehearse(tasks, { w4: 'extra: special' }, { ...other, ...roles }, plays);
    expect(written).toEqual({ 'w4 /etc/other': 'here' });
  });

  test('an encrypted value of their own that no task reads needs no password', () => {
    const secret = (digit: string) => `password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3${digit}3030`;
    const { written } = rehearse([write('/etc/same', 'for all')], { w1: secret('1'), w2: secret('2') });
    expect(Object.keys(written)).toHaveLength(6);
  });
});
