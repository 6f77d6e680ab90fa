import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { git, read } from '../support/files.js';
import { kplanJson } from '../support/kplan.js';
import { catalog } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratch } from '../support/scratch.js';
import { ANSIBLES, release, stageWith } from './support.js';

const IDLE = release('1.44.1', [{ debug: {} }]);
const TASKS = [{ command: 'true', when: 'flag' }];
const [OLD, NEW] = ['2.17', '2.19'].map((version) => ANSIBLES.find((folder) => folder.includes(`ansible-${version}`)));

const between = (min: string, below: string) =>
  release('1.45.1', TASKS, {}, [], { minimal_ansible_version: min, maximal_ansible_version: below });
const rehearse = (ansible: string, after: object, flag: string) =>
  stageWith(ansible)(IDLE, after).rehearse('--no-diff', '-e', flag).json;

describe.skipIf(!OLD || !NEW)('a condition that is not a boolean', () => {
  test('is a blocker from 2.19', () => {
    expect(rehearse(NEW, between('2.19.0', '2.20.0'), '{"flag": "true"}').findings).toMatchObject([
      { severity: 'blocker', variable: 'flag', message: expect.stringContaining('must have a boolean result') },
    ]);
    expect(rehearse(NEW, between('2.19.0', '2.20.0'), '{"flag": true}').verdict).toBe('pass');
    // As the printed command passes it.
    expect(rehearse(NEW, between('2.19.0', '2.20.0'), 'flag=true').verdict).toBe('pass');
  });

  test("is taken where the release's ansible.cfg allows it, unless the run loads another", () => {
    const lenient = { ...between('2.19.0', '2.20.0'), 'ansible.cfg': '[defaults]\nallow_broken_conditionals=True\n' };
    const { folder, args, env } = stageWith(NEW)(IDLE, lenient, 'flag: text\n', { 'own.cfg': '[defaults]\n' });
    const verdict = (more: object) =>
      kplanJson(folder, [...args, '--no-diff'], { env: { ...env, ...more } }).json.verdict;
    expect(verdict({})).toBe('pass');
    expect(verdict({ ANSIBLE_CONFIG: 'own.cfg' })).toBe('fail');
    expect(verdict({ ANSIBLE_ALLOW_BROKEN_CONDITIONALS: 'false' })).toBe('fail');
  });

  test("is likely to fail where it is a node's answer", () => {
    const tasks = [
      { command: 'ask', register: 'answer' },
      { command: 'true', when: 'answer.stdout' },
    ];
    expect(rehearse(NEW, release('1.45.1', tasks), 'a=1').findings).toMatchObject([{ severity: 'warning' }]);
  });

  test('is neither a blocker nor a pass where the release refuses 2.19', () => {
    expect(rehearse(NEW, between('2.18.0', '2.19.0'), 'flag=true')).toMatchObject({
      verdict: 'incomplete',
      findings: [{ severity: 'warning' }],
    });
  });

  test('is not checked by an older Ansible, and the result says so', () => {
    const { findings, notChecked } = rehearse(OLD, between('2.19.0', '2.20.0'), 'flag=true');
    expect(findings).toEqual([]);
    expect(notChecked).toContainEqual({ code: 'rehearsal-other-ansible', message: expect.stringContaining('boolean') });
  });
});

test.skipIf(ANSIBLES.length === 0).each(['2.14.18', '2.20.0'])('ansible-core %s is refused by name', (version) => {
  const { folder, args, env } = stageWith(ANSIBLES[0])(IDLE, release('1.45.1', []));
  const PYTHONPATH = scratch({ 'ansible/__init__.py': '', 'ansible/release.py': `__version__ = '${version}'\n` });
  const { json } = kplanJson(folder, args, { env: { ...env, PYTHONPATH } });
  expect([json.verdict, json.notChecked[0].message]).toEqual(['incomplete', expect.stringContaining(version)]);
});

test.skipIf(!KUBESPRAY_CLONE)(
  'each answer that the model of a healthy cluster has is one that a release asks for',
  () => {
    const model = read(packageRoot, 'driver/healthy_cluster.py');
    const modelled = [...model.matchAll(/if register (?:==|in) (.*):/g)].flatMap(([, names]) => names.match(/\w+/g));
    const registersOf = (tag: string) =>
      git(KUBESPRAY_CLONE, 'grep', '-ohE', 'register: *[a-z_]+', tag, '--', 'roles').match(/\w+$/gm);
    const lines = catalog.refs.filter(
      (ref) => ref.released && ref.tag >= 'v2.24' && catalog.find(ref.line).tag === ref.tag,
    );
    const byLine = lines.map(({ tag }) => registersOf(tag));
    expect(modelled.filter((name) => !byLine.flat().includes(name))).toEqual([]);
    // Without these a node would seem never to be drained.
    for (const registers of byLine)
      expect(registers.filter((name) => name.startsWith('kubectl_node_') && !modelled.includes(name))).toEqual([]);
  },
);
