import { describe, expect, test } from 'vitest';
import { list, node } from '../cluster/objects.js';
import { commit, git, read } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { clusterFiles, galaxyPin } from '../support/planning.js';
import { HOSTS, outside, prod, VARS } from '../support/prod.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const UPSTREAM = 'https://github.com/kubernetes-sigs/kubespray';
const BGP = 'calico_advertise_cluster_ips: true';
const PROXY = 'http_proxy: http://proxy.example.test:3128\nadditional_no_proxy: example.test';
const WITH_ADDRESSES = {
  [HOSTS]:
    '[kube_control_plane]\ncp1 ip=192.0.2.11\n[etcd]\netcd1 ip=192.0.2.1 access_ip=198.51.100.1\n[kube_node]\nw1 ip=192.0.2.21\n',
};
const found = ({ findings }, code: string) => findings.find((each) => each.code === code && !each.kind);

describe('a bug', () => {
  test('names the setting, the tag that fixes it and its evidence', async () => {
    const plan = await judge(prod('v2.27.1', 'v1.31.9', BGP), 'path --to-tag v2.28.0');
    expect(found(plan, 'calico-bgp-config-not-a-map')).toMatchObject({
      severity: 'blocker',
      variable: 'calico_advertise_cluster_ips',
      file: VARS,
      fixedIn: 'v2.28.1',
      evidence: expect.arrayContaining([`${UPSTREAM}/issues/12258`]),
    });
  });

  test('whose fix was never tagged names the commit, and the branch that it names is free of it', async () => {
    const folder = prod('v2.29.1', '1.33.7', PROXY);
    const { remedy, fixedIn } = found(
      await judge(folder, 'path --to-tag v2.30.0'),
      'no-proxy-becomes-list-of-characters',
    );
    expect(fixedIn).toBe('v2.31.0');
    const [advice] = /--to-tag release-2\.30/.exec(remedy);
    expect(await judge(folder, `path ${advice}`)).toMatchObject({
      outcome: 'pass',
      json: { runs: [{ released: false }] },
    });
    expect((await run(folder, `apply ${advice}`)).status).toBe(0);
    expect(read(folder, 'kplan.yaml')).toMatch(/kubespray: 0e46cf41/);
    expect((await run(folder, 'record')).status).toBe(0);
    expect((await judge(folder, 'path')).json.runs.map(({ tag }) => tag)).toEqual(['v2.31.0']);
  });

  test.skipIf(!KUBESPRAY_CLONE)('is in the commit before its fix, and not in the fix', async () => {
    const folder = prod('v2.29.1', '1.33.7', PROXY);
    const [, fix] = /by commit (\w+)/.exec((await run(folder, 'path --to-tag v2.30.0 --json')).stdout);
    const blockers = async (ref: string) =>
      (await judge(folder, `path --kubespray ${KUBESPRAY_CLONE} --to-tag ${git(KUBESPRAY_CLONE, 'rev-parse', ref)}`))
        .blockers;
    expect([await blockers(`${fix}~`), await blockers(fix)]).toEqual([['no-proxy-becomes-list-of-characters'], []]);
  });
});

describe('a workaround', () => {
  test('is written for the run that needs it, and removed with its comment by the run that does not', async () => {
    const folder = prod('v2.29.1', '1.33.7', PROXY, WITH_ADDRESSES);
    const edits = async () =>
      (await judge(folder, 'apply')).json.clusters[0].run.edits.filter(({ variable }) => variable === 'no_proxy');
    const [added] = await edits();
    expect(added).toMatchObject({ kind: 'add', severity: 'blocker', fixedIn: 'v2.31.0' });
    expect(added.to.split(',')).toEqual(
      expect.arrayContaining([
        '192.0.2.11',
        '198.51.100.1',
        'w1.cluster.local',
        'example.test',
        '10.233.0.0/18',
        'svc',
      ]),
    );
    await run(folder, 'record');
    commit(folder);
    expect(await edits()).toMatchObject([{ kind: 'remove' }]);
    expect(read(folder, added.file)).not.toMatch(/no.proxy:.*192|kplan/);
  });

  test("never takes the operator's own line away", async () => {
    const { json } = await judge(prod('v2.30.0', '1.34.3', `${PROXY}\nno_proxy: localhost`), 'path');
    expect(json.runs[0].edits.map(({ variable }) => variable)).not.toContain('no_proxy');
  });

  test('that needs an address which the inventory lacks is a blocker', async () => {
    expect((await judge(prod('v2.29.1', '1.33.7', PROXY), 'path')).blockers).toEqual([
      'no-proxy-becomes-list-of-characters',
    ]);
  });
});

describe('the route', () => {
  const CRIO = 'container_manager: crio\netcd_deployment_type: host';
  const tags = async (variables: string, flags = '') =>
    (await judge(prod('v2.22.2', 'v1.26.13', variables), `path --to-tag v2.24.3 ${flags}`)).json.runs.map(
      ({ tag }) => tag,
    );

  test('goes around a tag that is broken for this cluster, unless that is waived', async () => {
    expect(await tags(CRIO)).toEqual(['v2.23.3', 'v2.24.3']);
    expect(await tags(`${CRIO}\nnri_enabled: true`)).toEqual(['v2.23.0', 'v2.24.3']);
    expect(await tags(`${CRIO}\nnri_enabled: true`, '--ignore crio-nri-template-fails')).toEqual([
      'v2.23.3',
      'v2.24.3',
    ]);
  });

  test('keeps the newest tag of a line whose tags all have the bug, and blocks that run', async () => {
    const { json } = await judge(prod('v2.23.3', 'v1.27.10', 'dns_mode: coredns_dual'), 'path --to-tag 2.25');
    expect(json.runs).toMatchObject([{ tag: 'v2.24.3' }, { tag: 'v2.25.1' }]);
    expect(json.runs[0].findings).toContainEqual(
      expect.objectContaining({ severity: 'blocker', variable: 'dns_mode' }),
    );
  });

  test('links to the notes of each tag that a run passes', async () => {
    const { json } = await judge(prod('v2.27.1', 'v1.31.9'), 'path --to-tag 2.28');
    expect(json.runs[0].releaseNotes).toEqual(['v2.28.0', 'v2.28.1'].map((tag) => `${UPSTREAM}/releases/tag/${tag}`));
  });
});

test.each([
  [BGP, 'warning', 'calico-bgp-config-not-a-map'],
  ['', 'info', 'None is known to affect'],
])(
  'a target or a change short of the newest tag, with "%s", is told what that leaves in',
  async (variables, severity, words) => {
    const folder = prod('v2.27.1', 'v1.31.9', variables);
    const told = { severity, fixedIn: 'v2.28.1', message: expect.stringContaining(words) };
    expect(found(await judge(folder, 'path --to-tag v2.28.0'), 'newer-tag-fixes-bugs')).toMatchObject(told);
    await run(folder, 'apply --to-tag v2.28.0 --ignore calico-bgp-config-not-a-map');
    expect(found(await judge(folder, 'review --base main'), 'newer-tag-fixes-bugs')).toMatchObject(told);
    const { json } = await judge(folder, 'catalog show v2.28.0');
    expect(json.bugs).toContainEqual(
      expect.objectContaining({ code: 'calico-bgp-config-not-a-map', fixedIn: 'v2.28.1' }),
    );
  },
);

describe('a bug of one operating system', () => {
  const CODE = 'debian-13-package-not-available';
  const factsOf = (version: string) =>
    scratch(
      Object.fromEntries(
        ['cp1', 'w1', 'w2'].map((host) => [
          host,
          JSON.stringify({ ansible_distribution: 'Debian', ansible_distribution_version: version }),
        ]),
      ),
    );

  test('is on the list for the nodes once, until facts settle it', async () => {
    const folder = prod('v2.26.1', 'v1.30.6');
    const plan = await judge(folder, 'path');
    expect(plan.said.filter(({ code }) => code === CODE)).toMatchObject([{ onNodes: 'Nodes that run Debian 13' }]);
    expect((await run(folder, 'path --verbose')).stdout).toContain('  - Nodes that run Debian 13: ');
    expect((await judge(folder, `path --facts ${factsOf('12.9')}`)).codes).not.toContain(CODE);
    expect((await judge(folder, `path --facts ${factsOf('13.1')}`)).blockers).toContain(CODE);
  });

  test.each([
    ['Debian GNU/Linux 12 (bookworm)', []],
    ['Debian GNU/Linux 13 (trixie)', ['blocker']],
  ])('is settled by preflight on %s', async (osImage, severities) => {
    const nodes = ['cp1', 'w1', 'w2'].map((name) => node(name, { version: '1.30.6', info: { osImage } }));
    const { said } = await judge(prod('v2.26.1', 'v1.30.6'), `preflight --snapshot ${outside(list(nodes))}`);
    expect(said.filter(({ code }) => code === CODE).map(({ severity }) => severity)).toEqual(severities);
  });
});

test('a finding that several clusters share is shown once, with their names and places', async () => {
  const variables = 'kube_version: 1.32.8\nremove_anonymous_access: true\n';
  const folder = scratchRepository({
    ...clusterFiles(variables),
    ...clusterFiles(variables, undefined, 'lab'),
    ...galaxyPin('v2.28.1'),
  });
  git(folder, 'checkout', '-qb', 'change');
  for (const line of ['apply --all', 'review --base main', 'review --base main --format markdown']) {
    const text = (await run(folder, line)).stdout.replace(/\s+/g, ' ').replaceAll('\\', '');
    expect(text.match(/anonymous-binding-removal-not-retried/g), line).toHaveLength(1);
    expect(text).toMatch(/For lab \(inventory\/lab\S+\) and prod \(inventory\/prod\S+\):/);
  }
});
