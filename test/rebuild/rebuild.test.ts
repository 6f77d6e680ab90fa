import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { helmRelease, list, node, pod, snapshotOf } from '../cluster/objects.js';
import { commit, type Files, git, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { FIXTURES, kplanJson } from '../support/kplan.js';
import { clusterFiles, configPinning, VARS } from '../support/planning.js';
import { findProgram } from '../support/programs.js';
import { HOSTS, requirements, setGitlink } from '../support/repositories.js';
import { scratchRepository } from '../support/scratch.js';

const STATES = {
  18: ['v2.18.2', 'v1.22.8'],
  24: ['v2.24.3', 'v1.28.6'],
  26: ['v2.26.0', 'v1.30.4'],
  30: ['v2.30.0', '1.34.3'],
};
const MACHINES = `cp1 ansible_host=192.0.2.11 ip=10.0.0.11\nw1 ansible_host=192.0.2.21 ip=10.0.0.21\n${HOSTS}`;
const [NEW_HOSTS, NEW_VARS] = ['inventory/next/hosts.ini', 'inventory/next/group_vars/k8s_cluster.yml'];
const APPLY = 'apply --cluster prod --rebuild next';

function prod(line: keyof typeof STATES, variables = '', more: Files = {}) {
  const [tag, version] = STATES[line];
  return scratchRepository({
    ...configPinning({ prod: tag }),
    ...clusterFiles(`kube_version: ${version}\n${variables}`, MACHINES),
    ...more,
  });
}

const change = (folder, path, from, to) => write(folder, { [path]: read(folder, path).replace(from, to) });
const fillIn = (folder) =>
  change(folder, NEW_HOSTS, /=next-(cp|node)1\.invalid/g, (_, role) => `=192.0.2.${role === 'cp' ? 111 : 121}`);
const compared = async (folder, flags = '') => (await judge(folder, `path --rebuild ${flags}`.trim())).json.rebuild;
const withoutNotes = (findings) => findings.filter(({ severity }) => severity !== 'info');
const changedFiles = (folder) => git(folder, 'diff', '--name-only').split('\n').filter(Boolean);

describe('path --rebuild', () => {
  test("sets the plan's runs beside one install, and changes nothing", () => {
    const folder = prod(30);
    const { json, status } = kplanJson(folder, ['path', '--rebuild']);
    const { rebuild, ...plan } = json;
    expect(plan).toEqual(kplanJson(folder, ['path']).json);
    expect([status, rebuild.recommended, rebuild.to, rebuild.machines]).toEqual([0, 'in-place', plan.to, 2]);
    expect(rebuild.inPlace).toMatchObject({
      runs: 1,
      nodeDrains: 2,
      minutes: 13,
      blockers: 0,
      irreversible: ['1 Kubernetes minor', "etcd's move to 3.6"],
    });
    expect(rebuild.inPlace.finish).toBe(kplanJson(folder, ['schedule']).json.finish);
    expect(rebuild.command.argv).toEqual([
      'ansible-playbook',
      '-i',
      join(folder, 'inventory/prod-new/hosts.ini'),
      '--become',
      'cluster.yml',
    ]);
    expect(git(folder, 'status', '--porcelain')).toBe('');
  });

  test.each([
    ['five releases behind', () => prod(26), /5 releases behind/],
    [
      'on a system past its end of life',
      () =>
        prod(30, '', {
          'kplan.yaml': `${String(configPinning({ prod: 'v2.30.0' })['kplan.yaml'])}    os: Ubuntu 20.04\n`,
        }),
      /Ubuntu 20.04 is past its end of life/,
    ],
    [
      'on a network plugin that is gone',
      () => prod(30, 'kube_network_plugin: weave\n'),
      /kube_network_plugin must change/,
    ],
  ])('recommends a rebuild of a cluster that is %s', async (_, repository, reason) => {
    expect(await compared(repository())).toMatchObject({
      recommended: 'rebuild',
      reason: expect.stringMatching(reason),
    });
  });

  test('tells the blockers of a running cluster from those of its variables', async () => {
    const folder = prod(30, 'helm_enabled: true\nhelm_version: 3.15.0\n');
    await run(folder, 'init');
    commit(folder);
    change(folder, VARS, /$/, 'kube_pods_subnet: 10.99.0.0/16\n');
    const { recommended, blockersGone, findings } = await compared(folder);
    expect([recommended, blockersGone.map(({ code }) => code)]).toEqual(['rebuild', ['immutable-setting-changed']]);
    expect(findings.filter(({ severity }) => severity === 'blocker')).toMatchObject([
      { code: 'component-pin-no-checksum' },
    ]);
  });

  test('says which namespaces can move, and what holds back the others', async () => {
    const cronJob = 'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: nightly, namespace: reports}\n';
    const schema = 'apiVersion: flowcontrol.apiserver.k8s.io/v1beta2\nkind: FlowSchema\nmetadata: {name: batch}\n';
    const items = [
      ...['cp1', 'w1'].map((name) => node(name, { version: '1.28.6' })),
      pod('web-1', 'w1'),
      pod('db-1', 'w1', {
        namespace: 'data',
        spec: { volumes: [{ name: 'd', persistentVolumeClaim: { claimName: 'db-0' } }] },
      }),
      pod('cert-1', 'w1', { namespace: 'certs', image: 'quay.io/jetstack/cert-manager-controller:v1.13.3' }),
      helmRelease('jobs', `${cronJob}---\n${schema}`),
    ];
    const folder = prod(24, '', { 'cluster.json': list(items) });
    const { namespaces } = kplanJson(folder, ['path', '--rebuild', '--snapshot', 'cluster.json']).json.rebuild;
    const held = Object.fromEntries(
      namespaces.map(({ name, obstacles }) => [name, obstacles.map(({ message }) => message).join()]),
    );
    expect(held).toEqual({
      certs: expect.stringMatching(/^cert-manager 1.13.3 goes with Kubernetes 1.21 to 1.2\d, install 1\.\d+/),
      data: 'data in 1 volume (db-0)',
      default:
        'FlowSchema batch: flowcontrol.apiserver.k8s.io/v1beta2 is gone in 1.29, use flowcontrol.apiserver.k8s.io/v1',
      reports: 'CronJob nightly: batch/v1beta1 is gone in 1.25, use batch/v1',
      shop: '',
    });
    // A listing of some kinds does not show that the others hold nothing back.
    expect(namespaces.find(({ name }) => name === 'shop').state).toBe('unknown');
    const requestedApis = [{ apiVersion: 'flowcontrol.apiserver.k8s.io/v1beta2', resource: 'flowschemas' }];
    const whole = {
      ...JSON.parse(read(FIXTURES, 'formats/snapshot-2.json')),
      ...snapshotOf(items.slice(0, 3)),
      requestedApis,
    };
    write(folder, { 'cluster.json': JSON.stringify(whole) });
    expect((await compared(folder, '--snapshot cluster.json')).namespaces).toMatchObject([
      { name: null, obstacles: [{ message: expect.stringContaining('a client that calls flowcontrol') }] },
      { name: 'shop', state: 'ready' },
    ]);
  });
});

describe('apply --rebuild', () => {
  test('migrates the variables, and leaves out what only an upgrade needs', async () => {
    const folder = prod(
      18,
      '# Ours.\nkube_network_plugin: calico\nkubelet_max_pods: 60\ningress_nginx_enabled: true\n',
    );
    const inPlace = (await judge(folder, 'path')).json.runs
      .flatMap(({ edits }) => edits)
      .filter(({ kind }) => kind === 'add');
    expect(inPlace.map(({ variable }) => variable)).toEqual(
      expect.arrayContaining(['calico_ipip_mode', 'calico_pool_blocksize']),
    );
    const { json, status } = kplanJson(folder, APPLY.split(' '));
    expect([status, changedFiles(folder)]).toEqual([0, ['kplan.yaml']]);
    expect(read(folder, NEW_VARS)).toBe(
      'kube_version: 1.35.4\n# Ours.\nkube_network_plugin: calico\nkubelet_max_pods: 60\n',
    );
    expect(json.rebuild.afresh).toContainEqual({ variable: 'calico_ipip_mode', value: 'Never', inPlace: 'Always' });
    expect(withoutNotes(json.findings)).toMatchObject([
      { code: 'rebuild-setting-lost', message: expect.stringContaining('ingress_nginx_enabled') },
    ]);
    expect((await judge(folder, 'path --cluster next')).json).toMatchObject({ verdict: 'pass', runs: [] });
  });

  test.each([
    ['BGP needs them', 'peer_with_router: true\n'],
    ['the user chose one of them', 'calico_ipip_mode: CrossSubnet\n'],
  ])("keeps Calico's old defaults where %s", async (_, variables) => {
    const folder = prod(18, variables);
    expect((await judge(folder, APPLY)).blockers).toEqual([]);
    expect(read(folder, NEW_VARS)).toMatch(/^calico_network_backend: bird$/m);
  });

  test("drops a component's steps, and has a workaround only for a bug of the target", async () => {
    const folder = prod(24, 'kube_network_plugin: cilium\nkube_network_plugin_multus: true\n');
    await judge(folder, APPLY);
    expect(read(folder, NEW_VARS).match(/^\w+/gm).sort()).toEqual([
      'container_manager',
      'kube_network_plugin',
      'kube_network_plugin_multus',
      'kube_owner',
      'kube_version',
    ]);
  });

  test('names a variable whose meaning changed on the way, though no run takes the new cluster there', async () => {
    const variables = `kube_apiserver_admission_control_config_file: true\nkube_apiserver_enable_admission_plugins: [PodNodeSelector]\nkube_apiserver_admission_plugins_podnodeselector_default_node_selector: pool=apps\n`;
    const { findings } = await judge(prod(24, variables), APPLY);
    expect(findings).toContainEqual(
      expect.objectContaining({
        code: 'rebuild-meaning-changed',
        message: expect.stringContaining('default-node-selector-takes-effect'),
      }),
    );
  });

  test('names what still points at an old node, and the files that its variables read', async () => {
    const variables = `supplementary_addresses_in_ssl_keys: [192.0.2.11]\naudit_policy_custom_rules: "{{ lookup('file', inventory_dir + '/audit.yml') }}"\n`;
    const { findings } = await judge(prod(30, variables, { 'inventory/prod/audit.yml': '' }), APPLY);
    expect(findings).toContainEqual(
      expect.objectContaining({ code: 'rebuild-names-old-host', file: NEW_VARS, line: 2 }),
    );
    expect(findings).toContainEqual(
      expect.objectContaining({ code: 'rebuild-not-carried', message: 'Not carried over: inventory/prod/audit.yml.' }),
    );
  });

  test('renames old groups and their variables, and the address filters of old samples', async () => {
    const hosts = MACHINES.replaceAll('kube_control_plane', 'kube-master')
      .replaceAll('kube_node', 'kube-node')
      .replace('k8s_cluster', 'k8s-cluster');
    const folder = scratchRepository({
      ...configPinning({ prod: 'v2.24.3' }),
      'inventory/prod/hosts.ini': hosts,
      'inventory/prod/group_vars/k8s-cluster/main.yml': `kube_version: v1.28.6\nskydns_server: "{{ kube_service_addresses|ipaddr(3)|ipaddr('address') }}"\n`,
    });
    const { outcome } = await judge(folder, APPLY);
    expect([outcome, changedFiles(folder)]).toEqual(['pass', ['kplan.yaml']]);
    expect(read(folder, NEW_HOSTS)).toContain('[kube_control_plane]\nnext-cp1\n');
    expect(read(folder, 'inventory/next/group_vars/k8s_cluster/main.yml')).toContain(
      "|ansible.utils.ipaddr(3)|ansible.utils.ipaddr('address')",
    );
  });

  test('writes a blocker that remains where it can be fixed, in the new files', async () => {
    const folder = prod(30, 'kube_network_plugin: weave\n');
    const { status, findings } = await judge(folder, APPLY);
    expect([status, findings[0]]).toMatchObject([1, { code: 'weave-removed', file: NEW_VARS, line: 2 }]);
  });

  test('a dry run prints the diff that the real one writes', async () => {
    const folder = prod(26);
    const { stdout } = await run(folder, `${APPLY} --dry-run`);
    expect(git(folder, 'status', '--porcelain')).toBe('');
    execFileSync('git', ['apply', '--index'], { cwd: folder, input: stdout });
    const tree = git(folder, 'write-tree');
    git(folder, 'reset', '-q', '--hard');
    await run(folder, APPLY);
    git(folder, 'add', '-A');
    expect(git(folder, 'write-tree')).toBe(tree);
  });

  test.each(['prod', 'taken', '../up', 'a b', ''])('refuses the name %j', async (name) => {
    const folder = prod(30, '', { 'inventory/taken/notes.txt': '' });
    expect((await judge(folder, ['apply', '--rebuild', name])).outcome).toBe('error usage');
    expect(git(folder, 'status', '--porcelain')).toBe('');
  });

  const entry =
    '{name: prod, inventory: inventory/prod/hosts.ini, kubespray: v2.30.0, wave: 2, windows: {days: sat, start: "20:00", end: 23:00}}';
  test.each([
    ['a flow list', `clusters: [${entry}]\n`],
    ['a list that is not indented, with no last line break', `clusters:\n- ${entry}`],
    [
      'Windows line breaks and a comment after the list',
      `clusters:\r\n    -   ${entry}\r\n\r\n# Rules\r\nschedule: {soak: 1d}\r\n`,
    ],
    [
      'block keys at its end',
      'clusters:\n  - name: prod\n    inventory: inventory/prod/hosts.ini\n    kubespray: v2.30.0\n    wave: 2\n    windows:\n      - days: sat # only\n        start: 8pm\n        end: 11pm\n\nschedule:\n  soak: 1d\n',
    ],
  ])('adds its entry to a kplan.yaml with %s', async (_, text) => {
    const folder = prod(30, '', { 'kplan.yaml': text });
    expect((await judge(folder, APPLY)).outcome).toBe('pass');
    const [old, next] = (await judge(folder, 'schedule')).json.clusters;
    expect(next).toMatchObject({ name: 'next', runs: 0, wave: 2, windows: old.windows });
    expect(old).toMatchObject({ runs: 1, windows: [{ start: '20:00' }] });
  });

  test('from a subfolder, leaves a submodule to the old cluster and runs from another checkout', async () => {
    const folder = scratchRepository(clusterFiles('kube_version: 1.34.3\n', MACHINES));
    setGitlink(folder, 'v2.30.0');
    commit(folder);
    const { json } = await judge(join(folder, 'inventory/prod'), APPLY);
    expect([json.files.at(-1), json.rebuild.hostsFile, json.rebuild.command.cwd]).toEqual([
      '../../kplan.yaml',
      '../next/hosts.ini',
      '$KUBESPRAY_DIR',
    ]);
    fillIn(folder);
    const { outcome, json: review } = await judge(folder, 'review --base main');
    expect([outcome, review.clusters.map(({ name, after }) => `${name} ${after.tag}`)]).toEqual([
      'pass',
      ['next v2.31.0'],
    ]);
    expect((await judge(folder, 'path --cluster prod')).json.from.tag).toBe('v2.30.0');
  });

  test('leaves a shared pin, shared variables and a playbook command as they are', async () => {
    const folder = scratchRepository({
      'requirements.yml': requirements('v2.26.0'),
      Makefile:
        'up:\n\tansible-playbook -i inventory/prod/hosts.ini -e kube_version=v1.30.4 -e @site.yml -u ops kubernetes_sigs.kubespray.upgrade_cluster\n',
      'site.yml': 'helm_enabled: true\nhelm_version: v3.18.4\n',
      'shared/all.yml': 'etcd_version: v3.5.26\nkubelet_max_pods: 60\n',
      'inventory/prod/hosts.ini': MACHINES,
      'inventory/prod/group_vars/k8s_cluster.yml': 'kube_proxy_mode: iptables\n',
    });
    symlinkSync('../../../shared/all.yml', join(folder, 'inventory/prod/group_vars/all.yml'));
    commit(folder);
    const before = (await judge(folder, 'path')).json;
    const { json } = await judge(folder, APPLY);
    expect(changedFiles(folder)).toEqual([]);
    expect(json.rebuild.command.argv.slice(4).join(' ')).toBe(
      `cluster.yml -e kube_version=${before.to.kubeVersion} -e @${folder}/inventory/next/extra_vars/2-site.yml --user ops`,
    );
    expect(read(folder, 'inventory/next/extra_vars/2-site.yml')).toContain('helm_version: 3.18.4');
    expect(read(folder, 'inventory/next/group_vars/all.yml')).toContain('etcd_version: 3.5.26');
    expect((await judge(folder, 'path --cluster prod')).json.runs).toEqual(before.runs);
    expect((await judge(folder, 'path --cluster next')).json).toMatchObject({ from: before.to, runs: [] });
  });

  test.skipIf(!findProgram('ansible-inventory')).each(['ini', 'yaml'])(
    'gives each new host what Ansible gave the old one, but for its addresses, from %s in layers',
    async (kind) => {
      const hosts = {
        ini: `${MACHINES}[gpu]\nw1 node_labels="{'gpu': 'yes'}"\n[bastion]\njump ansible_host=192.0.2.1\n[all:vars]\nansible_user=ops\nlevel=hosts\n[gpu:vars]\nansible_group_priority=5\n`,
        yaml: `all:\n  vars: {ansible_user: ops, level: hosts}\n  hosts:\n    cp1: {ansible_host: 192.0.2.11, ip: 10.0.0.11}\n    w1: {ansible_host: 192.0.2.21, ip: 10.0.0.21, node_labels: {gpu: 'yes'}}\n  children:\n    kube_control_plane: {hosts: {cp1: }}\n    etcd: {hosts: {cp1: }}\n    kube_node: {hosts: {w1: }}\n    gpu: {hosts: {w1: }, vars: {ansible_group_priority: 5}}\n    bastion: {hosts: {jump: {ansible_host: 192.0.2.1}}}\n    k8s_cluster: {children: {kube_control_plane: , kube_node: }}\n`,
      }[kind];
      const sources = ['inventory/common/groups.ini', `inventory/prod/hosts.${kind}`];
      const folder = scratchRepository({
        'kplan.yaml': `clusters:\n  - {name: prod, inventory: [${sources.join()}], kubespray: v2.31.0}\n`,
        [sources[0]]: '[gpu]\n',
        [sources[1]]: hosts,
        'inventory/common/group_vars/all.yml': 'level: common\nonly_common: [1, 2]\n',
        'inventory/prod/group_vars/all/main.yml': 'level: prod\nkube_version: 1.35.4\n',
        'inventory/prod/group_vars/gpu.json': '{"driver": "550"}',
        'inventory/prod/host_vars/w1/own.yml':
          'access_ip: 198.51.100.21\nraw: !unsafe "{{ x }}"\ntoken: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162\n',
      });
      const { json } = await judge(folder, APPLY);
      expect(withoutNotes(json.findings)).toEqual([]);
      const listed = (...paths: string[]) =>
        JSON.parse(
          execFileSync('ansible-inventory', ['--list', ...paths.flatMap((path) => ['-i', path])], {
            cwd: folder,
            encoding: 'utf8',
            stdio: ['ignore', 'pipe', 'pipe'],
          }),
        );
      const [old, next] = [listed(...sources), listed(`inventory/next/hosts.${kind}`)];
      const { cp1, w1, jump } = old._meta.hostvars;
      const moved = (own, name) => ({ ...own, ip: undefined, access_ip: undefined, ansible_host: `${name}.invalid` });
      expect(next._meta.hostvars).toEqual({
        'next-cp1': moved(cp1, 'next-cp1'),
        'next-node1': moved(w1, 'next-node1'),
        jump,
      });
      expect([w1.level, w1.driver, next.gpu.hosts, next.k8s_cluster]).toEqual([
        'prod',
        '550',
        ['next-node1'],
        old.k8s_cluster,
      ]);
    },
  );

  test('copies a vault as it is and no more open, but never that of a host, which may hold its address', async () => {
    const vault = '$ANSIBLE_VAULT;1.1;AES256\n6162\n';
    const folder = prod(30, '', {
      'inventory/prod/group_vars/all/vault.yml': vault,
      'inventory/prod/host_vars/w1.yml': vault,
    });
    chmodSync(join(folder, 'inventory/prod/group_vars/all/vault.yml'), 0o600);
    const { findings } = await judge(
      folder,
      `${APPLY} --ignore vault-not-read -e ansible_become_password=made-up-word`,
    );
    const copy = 'inventory/next/group_vars/all/vault.yml';
    expect([read(folder, copy), statSync(join(folder, copy)).mode & 0o777]).toEqual([vault, 0o600]);
    expect(existsSync(join(folder, 'inventory/next/host_vars'))).toBe(false);
    expect(read(folder, 'kplan.yaml')).not.toContain('made-up-word');
    expect(findings.find(({ code }) => code === 'rebuild-not-carried').message).toMatch(
      /ansible_become_password and inventory.prod.host_vars.w1.yml/,
    );
  });

  test('does not copy an ignored file to where git would commit it', async () => {
    const folder = prod(30, '', {
      '.gitignore': '/inventory/prod/group_vars/all/keys.yml\n',
      'inventory/prod/group_vars/all/keys.yml': 'a: b\n',
    });
    expect((await judge(folder, APPLY)).json.error.message).toContain(
      'Add the same rule for inventory/next/group_vars/all/keys.yml',
    );
    expect(git(folder, 'status', '--porcelain')).toBe('');
  });
});

describe('review of a rebuilt cluster', () => {
  const review = (folder) => judge(folder, 'review --base main');
  const metallb = (range) =>
    `kube_proxy_strict_arp: true\nmetallb_enabled: true\nmetallb_config:\n  address_pools: {main: {ip_range: ['${range}']}}\n  layer3: {metallb_peers: {a: {peer_address: 192.0.2.1}}}\n`;

  test('passes once its hosts are its own, and then asks for cluster.yml', async () => {
    const folder = prod(30);
    await run(folder, APPLY);
    expect((await review(folder)).codes).toContain('rebuild-hosts-missing');
    fillIn(folder);
    const { outcome, json, findings } = await review(folder);
    expect([outcome, withoutNotes(findings)]).toEqual(['pass', []]);
    expect(json.clusters).toMatchObject([
      { name: 'next', change: 'added', command: { argv: expect.arrayContaining(['cluster.yml']) } },
    ]);
    commit(folder);
    expect((await judge(folder, 'record --cluster next')).json.to.tag).toBe('v2.31.0');
  });

  test.each([
    ['an address', '192.0.2.121', '192.0.2.21', true],
    ["the old host's inner address", '192.0.2.121', '10.0.0.21', true],
    ['a name', /next-node1/g, 'w1', true],
    ['an address, at another port', '192.0.2.121', '192.0.2.21 ansible_port=2222', false],
  ])('with a host that has %s of the old one', async (_, from, to, fails) => {
    const folder = prod(30);
    await run(folder, APPLY);
    fillIn(folder);
    change(folder, NEW_HOSTS, from, to);
    expect((await review(folder)).blockers).toEqual(fails ? ['rebuild-shares-address'] : []);
  });

  test.each([
    [
      'loadbalancer_apiserver',
      'loadbalancer_apiserver: {address: 192.0.2.5, port: 6443}\n',
      '192.0.2.5',
      '192.0.2.11',
      '192.0.2.6',
    ],
    [
      'kube_vip_address',
      'kube_proxy_strict_arp: true\nkube_vip_enabled: true\nkube_vip_address: 2001:db8::5\n',
      '2001:db8::5',
      '2001:DB8:0::5',
      '2001:db8::6',
    ],
    ['metallb_config', metallb('10.5.0.0/24'), '10.5.0.0/24', '10.4.255.200 - 10.5.0.3', '10.5.1.0/24'],
    [
      'kube_pods_subnet',
      'calico_network_backend: bird\npeer_with_router: true\nkube_pods_subnet: 10.8.0.0/16\n',
      '10.8.0.0/16',
      '10.0.0.0/12',
      '10.9.0.0/16',
    ],
  ])('%s is named by apply, and fails until it is free', async (variable, variables, value, overlapping, free) => {
    const folder = prod(30, variables);
    expect((await judge(folder, APPLY)).json.findings).toContainEqual(
      expect.objectContaining({ code: 'rebuild-shares-address', severity: 'warning', variable, file: NEW_VARS }),
    );
    fillIn(folder);
    const outcomes = [];
    for (const [from, to] of [
      [value, value],
      [value, overlapping],
      [overlapping, free],
    ]) {
      change(folder, NEW_VARS, from, to);
      outcomes.push((await review(folder)).blockers.join());
    }
    expect(outcomes).toEqual(['rebuild-shares-address', 'rebuild-shares-address', '']);
  });

  test('fails a later change that gives the old cluster a machine of the new one', async () => {
    const folder = prod(30);
    await run(folder, APPLY);
    fillIn(folder);
    commit(folder);
    change(folder, 'inventory/prod/hosts.ini', '[kube_node]\n', '[kube_node]\nw2 ansible_host=192.0.2.121\n');
    expect((await review(folder)).blockers).toEqual(['rebuild-shares-address']);
  });

  test('is incomplete where an address cannot be read', async () => {
    const folder = prod(30);
    await run(folder, APPLY);
    change(folder, NEW_HOSTS, 'next-cp1.invalid', `"{{ lookup('dig', 'a') }}"`);
    const { outcome, codes } = await review(folder);
    expect([outcome, codes]).toEqual(['incomplete', expect.arrayContaining(['rebuild-not-compared'])]);
  });
});
