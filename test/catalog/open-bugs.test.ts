import { describe, expect, test } from 'vitest';
import { GitSource } from '../../src/catalog/git-source.js';
import { bugSigns, findOpenBugs } from '../../src/catalog/open-bugs.js';
import { holdsFor, isOpenBug } from '../../src/hazards/window.js';
import { compareVersions } from '../../src/model/version.js';
import { catalog, judge, knowledge } from '../plan/hazards/support.js';

const { KUBESPRAY_CLONE } = process.env;
const { triedFrom, signs } = bugSigns();
const CODE = 'cilium-native-routing-lost';
const treeWith = (text: string) => new Map([['roles/network_plugin/cilium/templates/values.yaml.j2', { text }]]);

test('each sign belongs to a bug that has no known fix', () => {
  const open = knowledge.hazards.filter(isOpenBug).map(({ code }) => code);
  expect(Object.keys(signs).filter((code) => !open.includes(code))).toEqual([]);
});

test.each([
  ['fixed', 'routingMode: native', '2.32', []],
  ['standing', 'tunnelProtocol: x', '2.32', ['Something else (#134270)']],
  ['fixed', 'tunnelProtocol: x', '2.32', ['Select native routing (#13427)']],
  ['standing', 'tunnelProtocol: x', '2.32', ['Revert "Select (#13427)" (#13500)', 'Select (#13427)']],
  [undefined, 'routingMode: native', '2.29', []],
])('a bug is %s with %s in line %s after %j', (expected, text, line, subjects) => {
  const found = findOpenBugs(treeWith(text), line, subjects)!;
  expect(['fixed', 'standing'].find((list) => found[list].includes(CODE))).toBe(expected);
});

test('a bug whose files have moved cannot be told', () => {
  expect(findOpenBugs(new Map(), '2.32')).toEqual({ fixed: [], standing: [] });
});

describe('on a tag that kplan does not ship', () => {
  const findingWith = (openBugs) => {
    const newer = {
      ...catalog.load('master'),
      tag: 'v2.32.0',
      rank: 0,
      released: true,
      commit: 'f'.repeat(40),
      openBugs,
    };
    const variables = 'kube_network_plugin: cilium; cilium_tunnel_mode: disabled';
    return judge('2.31 master', variables, { releases: [undefined, newer] }).found(CODE);
  };

  test('a bug blocks where it stands, is not named where it is fixed, and else is a warning that says so', () => {
    expect(findingWith({ fixed: [], standing: [CODE] })).toMatchObject([{ severity: 'blocker' }]);
    expect(findingWith({ fixed: [CODE], standing: [] })).toEqual([]);
    for (const unknown of [undefined, { fixed: [], standing: [] }])
      expect(findingWith(unknown)).toMatchObject([
        { severity: 'warning', remedy: expect.stringContaining('not known to be fixed') },
      ]);
  });
});

test.skipIf(!KUBESPRAY_CLONE)('the signs show each bug in every shipped release that has it', async () => {
  const source = new GitSource(KUBESPRAY_CLONE!);
  const unseen = [];
  for (const { tag, line, commit } of catalog.refs.filter((ref) => compareVersions(ref.line, triedFrom) >= 0)) {
    const { standing } = findOpenBugs(await source.snapshot(commit), line)!;
    const has = knowledge.hazards.filter(
      (bug) => isOpenBug(bug) && bug.code in signs && holdsFor(bug, catalog.load(tag)),
    );
    unseen.push(...has.flatMap(({ code }) => (standing.includes(code) ? [] : `${code} ${tag}`)));
  }
  expect(unseen).toEqual([]);
});
