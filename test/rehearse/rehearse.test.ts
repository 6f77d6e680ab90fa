import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { taggedRepository } from '../catalog/miniature.js';
import { writeProgram } from '../runbook/real-ansible.js';
import { commit, type Files, read, write } from '../support/files.js';
import { kplan, kplanJson } from '../support/kplan.js';
import { encrypted, nodesAt, outside, PASSWORD, prod, VARS } from '../support/prod.js';
import { scratch } from '../support/scratch.js';
import { ANSIBLES, BOTH_ENGINES, release, stageWith } from './support.js';

const IDLE = release('1.44.1', [{ debug: {} }]);
const DRAIN = { name: 'Drain', command: 'kubectl drain {{ inventory_hostname }}' };
const content = (dest: string, text: string, more = {}) => ({
  name: `Write ${dest}`,
  copy: { dest, content: text },
  ...more,
});
/** With the checksums of amd64 for arm64 too. */
const onArm = (files: Files) => ({
  ...files,
  'roles/shared/vars/main.yml': files['roles/shared/vars/main.yml'].replace(
    / {2}amd64:\n((?: {4}.*\n)+)/g,
    '$&  arm64:\n$1',
  ),
});
const summary = ({ findings }) =>
  findings.map(({ code, severity, upstream }) =>
    `${severity} ${code} ${upstream ?? ''}`.replace('roles/work/tasks/main.yml', '').trim(),
  );

describe.each(ANSIBLES)('with %s', (ansible) => {
  test('each first cause is a finding, by how sure it is', () => {
    const { rehearse } = stageWith(ansible)(
      IDLE,
      release('1.45.1', [
        { name: 'Check the port', assert: { that: 'port | int < 1000', msg: 'too high' } },
        DRAIN,
        { set_fact: { first: '{{ nowhere }}' } },
        { command: 'echo {{ first }}' },
        { command: 'ask', register: 'answer' },
        { command: 'echo {{ answer.stdout | from_json }}' },
        { fail: { msg: 'only maybe' }, when: 'answer.rc == 0' },
        { fail: { msg: 'ignored' }, ignore_errors: true },
        { block: [{ fail: {} }], rescue: [{ debug: {} }] },
        content('/etc/a.toml', 'a = 1\na = 2\n'),
        content('/etc/a.json', '{"a": 1 "b": 2}'),
        {
          command: {
            cmd: 'kubectl apply -f -',
            stdin: "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: '{{ port }}'}]}\n",
          },
        },
        { assert: { that: "ansible_distribution == 'Rocky'" }, when: "inventory_hostname == 'cp1'" },
      ]),
      'port: 8080\n',
    );
    const { json, status } = rehearse('--no-diff');
    expect(summary(json)).toEqual([
      'blocker rehearsal-assert-fails :1',
      'blocker rehearsal-task-fails :3',
      'blocker rehearsal-invalid-file :10',
      'blocker rehearsal-invalid-file :11',
      'warning rehearsal-assert-fails :13',
      'warning rehearsal-assert-fails :7',
      'blocker rehearsal-invalid-manifest :12',
    ]);
    expect(json.findings[0]).toMatchObject({ variable: 'port', file: 'prod/group_vars/all.yml', line: 2 });
    expect(json.findings[0].message).toMatch(
      /"Check the port".* on cp1, w1, w2 and w3, before the first drain: too high/,
    );
    expect(json.findings[1].message).toContain('after the first drain');
    expect(json.findings[4].message).toContain('assumed facts');
    expect(json.notChecked.filter(({ affectsVerdict }) => affectsVerdict)).toEqual([]);
    expect([status, json.verdict, json.tasks.unknown]).toEqual([1, 'fail', 2]);
  });
});

describe.each(BOTH_ENGINES)('on a made-up Kubespray, with %s', (ansible) => {
  const stage = stageWith(ansible);

  test("the changes are those of parsed content, with the run's edits, the restarts and a setting that is lost", () => {
    const template = { template: { src: 'app.j2', dest: '/etc/app.yml' }, notify: 'Restart app' };
    const { rehearse, folder, args, env } = stage(
      release('1.44.1', [template, content('/etc/same.yml', "b: 'x'\na: 1\n"), content('/etc/old', 'x')], {
        'roles/work/templates/app.j2': 'version: {{ kube_version }}\nmotd: {{ motd }}\n',
      }),
      release(
        '1.45.1',
        [
          template,
          content('/etc/same.yml', '# new\na: 1\nb: x\n'),
          content('/etc/new', 'x', { when: "'kube_node' in group_names" }),
        ],
        { 'roles/work/templates/app.j2': 'version: {{ kube_version }}\n' },
      ),
      'motd: welcome\n',
    );
    const { json } = rehearse();
    expect(json.changes.map(({ path, change, hosts, restarts }) => [path, change, hosts.length, ...restarts])).toEqual([
      ['/etc/app.yml', 'changed', 4, 'app'],
      ['/etc/new', 'added', 3],
      ['/etc/old', 'removed', 4],
    ]);
    expect(json.changes[0].diff).toContain('-motd: welcome\n-version: 1.44.1\n+version: 1.45.1\n');
    expect(json.findings).toMatchObject([{ code: 'rehearsal-setting-lost', variable: 'motd', severity: 'warning' }]);
    expect(read(folder, 'prod/group_vars/all.yml')).toContain('1.44.1');
    expect(kplan(folder, args, { env }).stdout).toMatch(/Restarts +app and [^]*restarts\s+the\s+kubelets/);
  });

  test('a change that a file repeats is shown once', () => {
    const file = (image: string, last: string) =>
      content('/etc/app', [image, image, image, last].map((line, at) => `${line}\n${`${at}\n`.repeat(9)}`).join(''));
    const { folder, args, env } = stage(release('1.44.1', [file('a:1', 'b')]), release('1.45.1', [file('a:2', 'c')]));
    const changed = (...more: string[]) => kplan(folder, [...args, ...more], { env }).stdout.match(/^(?:\+|\.{3}).*/gm);
    expect(changed()).toEqual(['+a:2', '... and the same in 2 more places (--verbose)', '+c']);
    expect(changed('--verbose')).toEqual(['+a:2', '+a:2', '+a:2', '+c']);
  });

  test('a file whose task fails is neither removed nor a lost setting', () => {
    const { json } = stage(
      release('1.44.1', [content('/etc/motd', '{{ motd }}')]),
      release('1.45.1', [content('/etc/motd', '{{ motd }} {{ missing }}')]),
      'motd: welcome\n',
    ).rehearse();
    expect(json.findings.map(({ code }) => code)).toEqual(['rehearsal-task-fails']);
    expect(json.changes).toEqual([]);
  });

  test('a workload whose pod template changes restarts, and its labels are not taken for secrets', () => {
    const workload = (name: string, replicas: number, label: string) =>
      content(
        `/etc/${name}.yml`,
        `kind: Deployment\nmetadata: {name: ${name}}\nspec: {replicas: ${replicas}, template: {tolerations: [{key: ${label}, operator: Exists}, {effect: NoSchedule, key: ${label}}], topologyKey: ${label}, z: {key: ${label}-zyzzyva}}}\n`,
      );
    const { changes } = stage(
      release('1.44.1', [workload('dns', 1, 'old'), workload('web', 1, 'old')]),
      release('1.45.1', [workload('dns', 1, 'new'), workload('web', 2, 'old')]),
    ).rehearse().json;
    expect(changes.map(({ restarts }) => restarts)).toEqual([['dns pods'], []]);
    expect(changes[0].diff).toMatch(/^\+ +- key: new$[^]*^\+ +topologyKey: new$/m);
    expect(changes[0].diff).not.toContain('zyzzyva');
  });

  test('a file that the present release could not write is not silently new', () => {
    const { json } = stage(
      release('1.44.1', [content('/etc/a', '{{ nowhere }}')]),
      release('1.45.1', [content('/etc/a', 'x')]),
    ).rehearse();
    expect(json.notChecked).toContainEqual(expect.objectContaining({ code: 'change-not-compared' }));
  });

  test('an unknown value makes unknown whatever reads it', () => {
    const reads = [
      'answer.rc',
      'copied',
      'through_a_default',
      'nested.list[0]',
      'hostvars[inventory_hostname].answer.rc',
      "hostvars['cp1'].through_a_default",
      "lookup('vars', 'answer').rc",
      "lookup('template', 'answer.j2')",
      "lookup('pipe', 'true')",
    ];
    const tasks = [
      { command: 'ask', register: 'answer' },
      { set_fact: { copied: '{{ answer.rc }}' } },
      ...reads.map((read) => ({ assert: { that: `${read} | int == 7` } })),
      { assert: { that: 'item == 7' }, loop: '{{ nested.list }}' },
      { assert: { that: 'port == 7' } },
    ];
    const { json } = stage(
      IDLE,
      release('1.45.1', tasks, { 'roles/work/templates/answer.j2': '{{ answer.rc }}' }),
      'through_a_default: "{{ answer.rc }}"\nnested: {list: ["{{ answer.rc }}"]}\n',
    ).rehearse('--no-diff');
    expect(summary(json)).toEqual([`blocker rehearsal-assert-fails :${tasks.length}`]);
    expect(json.tasks.unknown).toBe(reads.length + 1);
  });

  test('an unknown value does not hide a fault in the rest of a template', () => {
    const names = ['invalid', 'undefined', 'unknown'];
    const tasks = [
      { command: 'ask', register: 'answer' },
      { set_fact: { parsed: '{{ answer.stdout | from_json }}' } },
      ...names.map((name) => ({ template: { src: `${name}.j2`, dest: `/etc/${name}.yml` } })),
    ];
    const files = {
      'roles/work/templates/invalid.j2': 'a: {{ answer.rc }}\nb: [\n',
      'roles/work/templates/undefined.j2': 'a: {{ answer.rc }}\nb: {{ nowhere }}\n',
      'roles/work/templates/unknown.j2': 'a: {{ parsed }}\n',
    };
    expect(summary(stage(IDLE, release('1.45.1', tasks, files)).rehearse('--no-diff').json)).toEqual([
      'warning rehearsal-invalid-file :3',
      'warning rehearsal-task-fails :4',
    ]);
  });

  test('a table of downloads follows the variables that it looks up', () => {
    const fetch = { get_url: { url: '{{ downloads.a }}' } };
    const variables = `downloads: {a: "https://example.test/{{ lookup('vars', 'motd') }}"}\n`;
    const tasks = [fetch, { set_fact: { motd: 'later' } }, fetch];
    const { downloads } = stage(IDLE, release('1.45.1', tasks), variables).rehearse('--no-diff').json;
    expect(downloads.files.map(({ url }) => url)).toEqual(['https://example.test/hello', 'https://example.test/later']);
  });

  test('roles and variables are included by templated names', () => {
    const tasks = [
      { include_vars: '{{ item }}', with_first_found: ['missing.yml', 'found.yml'] },
      { include_role: { name: '{{ names[motd] }}' }, vars: { names: { hello: 'other' } } },
    ];
    const files = {
      'roles/work/vars/found.yml': 'checks: [port == 80, port == 81]\n',
      'roles/other/tasks/main.yml': '- assert: {that: "{{ checks }}"}\n',
    };
    const { json } = stage(IDLE, release('1.45.1', tasks, files)).rehearse('--no-diff');
    expect(json.findings).toMatchObject([{ upstream: 'roles/other/tasks/main.yml:1' }]);
  });

  test('the downloads are what the tasks ask for, on nodes that have nothing', () => {
    const file = { get_url: { url: '{{ item }}-{{ ansible_architecture }}', checksum: `sha256:${'1a'.repeat(32)}` } };
    const tasks = [
      { include_tasks: 'download_file.yml', loop: ['https://example.test/b', 'https://example.test/a'] },
      { stat: { path: '/c' }, register: 'found' },
      { get_url: { url: 'https://me:zyzzyva@example.test/c' }, when: 'not found.stat.exists', run_once: true },
      { get_url: { url: 'https://example.test/off' }, when: 'port == 1' },
      { uri: { url: 'https://example.test/health' } },
      { unarchive: { src: 'https://example.test/d.tgz' }, delegate_to: 'localhost' },
      { command: '/bin/nerdctl -n k8s.io pull --quiet example.test/z:1', when: "'kube_node' in group_names" },
      { command: { argv: ['crictl', 'pull', 'example.test/y:{{ kube_version }}'] } },
      { command: 'git pull origin' },
    ];
    const files = { 'roles/work/tasks/download_file.yml': JSON.stringify([file]) };
    const { json } = stage(onArm(IDLE), onArm(release('1.45.1', tasks, files))).rehearse(
      '--no-diff',
      '--arch',
      'arm64',
    );
    const [hosts, { checksum }] = [['cp1', 'w1', 'w2', 'w3'], file.get_url];
    expect(json.downloads).toEqual({
      files: [
        { url: 'https://***@example.test/c', checksum: null, hosts: ['cp1'] },
        { url: 'https://example.test/a-aarch64', checksum, hosts },
        { url: 'https://example.test/b-aarch64', checksum, hosts },
        { url: 'https://example.test/d.tgz', checksum: null, hosts: ['localhost'] },
      ],
      images: [
        { name: 'example.test/y:1.45.1', hosts },
        { name: 'example.test/z:1', hosts: hosts.slice(1) },
      ],
    });
  });

  test("the plan's blockers count too", () => {
    const folder = prod('v2.30.0', '1.34.3');
    write(folder, { [VARS]: 'kube_version: 1.34.3\ncluster_name: other\n' });
    const args = [
      'rehearse',
      '--no-diff',
      '--ansible',
      ansible,
      '--kubespray',
      taggedRepository({ 'v2.31.0': release('1.35.4', [{ debug: {} }]) }),
    ];
    const { json } = kplanJson(folder, args, { env: { KPLAN_DATA_DIR: scratch() } });
    expect(summary(json)).toEqual(['blocker immutable-setting-changed']);
  });

  test('past the hazards, a blocker of the plan that the playbook cannot settle is no pass', () => {
    const next = release('1.45.1', [{ debug: {} }]);
    const { folder, rehearse } = stage(IDLE, next, 'cluster_name: one\n');
    write(folder, { 'prod/group_vars/all.yml': 'kube_version: 1.44.1\ncluster_name: other\n' });
    expect(summary(rehearse('--no-diff').json)).toEqual(['blocker immutable-setting-changed']);

    const { json } = stage(IDLE, next, 'kubeadm_binary_checksum: abc\n').rehearse('--no-diff');
    expect([json.verdict, json.findings]).toEqual(['incomplete', []]);
    expect(json.notChecked).toContainEqual(
      expect.objectContaining({ code: 'past-curation', message: expect.stringContaining('kube-checksum-fixed') }),
    );
  });

  test('a change of settings alone is compared with HEAD', () => {
    const only = release('1.44.1', [content('/etc/motd', '{{ motd }}')]);
    const { folder, args, env } = stage(only, release('1.45.1', []));
    write(folder, { 'prod/group_vars/all.yml': 'kube_version: 1.44.1\nmotd: new\n' });
    expect(kplan(folder, [...args.slice(0, -1), 'v2.40.0', '--format', 'markdown'], { env }).stdout).toMatch(
      /the settings at v2.40.0[^]*-hello\n\+new/,
    );
  });

  test('a recorded inventory is the present state, however many commits follow', () => {
    const writing = [{ copy: { dest: '/etc/motd', content: '{{ motd }}' } }];
    const { folder, rehearse, args, env } = stage(
      release('1.44.1', writing),
      release('1.45.1', writing),
      'motd: earlier',
    );
    kplan(folder, ['record', ...args.slice(args.indexOf('-i'), -2), '--from', '1.44.1'], { env });
    commit(folder, { 'prod/group_vars/all.yml': 'kube_version: 1.45.1\nmotd: later\n' });
    commit(folder, { 'README.md': 'more' });
    expect(rehearse().json).toMatchObject({
      afterApply: false,
      changes: [{ diff: expect.stringMatching(/-earlier[^]*\+later/) }],
    });
  });

  test('the pinned copy is read with its local changes, and the result says so', () => {
    const patched = release('1.44.1', [{ assert: { that: 'false' } }]);
    const copy = Object.fromEntries(
      Object.entries({ ...patched, 'cluster.yml': '[]', 'roles/kubespray_defaults/defaults/main.yml': '{}' }).map(
        ([file, text]) => [`kubespray/${file}`, text],
      ),
    );
    const { folder, args, env } = stage(IDLE, release('1.45.1', []), '', copy);
    const { json } = kplanJson(folder, [...args.slice(0, -1), 'v2.40.0', '--no-diff'], { env });
    expect(json).toMatchObject({ verdict: 'fail', kubespray: [{ tag: 'v2.40.0', folder: 'kubespray', commit: null }] });
  });

  test('a clone at another release with the same tables is not read in its place', () => {
    const broken = release('1.44.1', [{ assert: { that: 'false' } }]);
    const { folder, args, env } = stage(broken, IDLE);
    const { json } = kplanJson(folder, [...args.slice(0, -1), 'v2.40.0', '--no-diff'], { env });
    expect(json).toMatchObject({ verdict: 'fail', kubespray: [{ tag: 'v2.40.0', commit: expect.any(String) }] });
  });

  test.each(['fille', 'example.absent.secret'])('the lookup %s, which does not exist, is no pass', (name) => {
    const { json, status } = stage(
      IDLE,
      release('1.45.1', [content('/etc/a', `{{ lookup('${name}', 'a') }}`)]),
    ).rehearse('--no-diff');
    expect([status, json.verdict]).toEqual([2, 'incomplete']);
  });

  test('playbook_dir is where the pinned copy lies, also for a release that comes from git', () => {
    const copy = { ...IDLE, 'cluster.yml': '[]', 'roles/kubespray_defaults/defaults/main.yml': '{}' };
    const files = Object.fromEntries(Object.entries(copy).map(([file, text]) => [`third/kubespray/${file}`, text]));
    const tasks = [{ template: { src: '{{ playbook_dir }}/../../network/cni.txt', dest: '/etc/cni' } }];
    const { json } = stage(IDLE, release('1.45.1', tasks), '', { ...files, 'network/cni.txt': 'own' }).rehearse();
    expect(json).toMatchObject({
      verdict: 'pass',
      changes: [{ path: '/etc/cni', diff: expect.stringContaining('+own') }],
    });
  });

  test('a field of a file, a short value of the vault and the password of a bare address are hidden', () => {
    const tasks = [content('/etc/a', '{{ field }} {{ pin }} {{ via }}')];
    const variables = `field: "{{ (lookup('file', inventory_dir + '/s.json') | from_json).hook }}"\nvia: bob:zyzzyva@proxy:3128\n`;
    const files = { 'prod/s.json': '{"hook": "zyzzyvas"}', 'prod/group_vars/k8s_cluster.yml': encrypted('pin: zq') };
    const { json } = stage(IDLE, release('1.45.1', tasks), variables, files).rehearse(
      '--vault-password-file',
      outside(PASSWORD),
    );
    expect(json.changes[0].diff).toContain('+*** *** ***@proxy:3128');
  });

  test('no format and no stored file shows a secret, and nothing is left behind', () => {
    const tasks = [
      content('/etc/plain', 'login {{ my_password }} {{ (motd ~ my_password) | b64encode }} {{ hidden }}'),
      content('/etc/s.yml', 'apiVersion: v1\nkind: Secret\ndata: {a: zyzzyva-of-upstream}\n'),
      { fail: { msg: 'no {{ my_password }}' } },
    ];
    const { folder, args, env, temporary, data } = stage(IDLE, release('1.45.1', tasks), 'my_password: zyzzyva\n', {
      'prod/group_vars/k8s_cluster.yml': encrypted('hidden: zyzzyvas'),
    });
    for (const format of ['terminal', 'markdown', 'json']) {
      const { stdout, stderr } = kplan(
        folder,
        [...args, '-v', '--format', format, '--vault-password-file', outside(PASSWORD)],
        { env },
      );
      expect(stdout).toContain('login *** *** ***');
      expect(stdout + stderr).not.toContain('zyzzyva');
    }
    expect(readdirSync(data)).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('a file beside the inventory is read, by the hosts that use it', () => {
    const tasks = [
      { assert: { that: "lookup('file', inventory_dir ~ '/../note') == 'good'" }, when: 'motd == "read"' },
    ];
    const { folder, rehearse } = stage(IDLE, release('1.45.1', tasks), '', { note: 'good' });
    write(folder, { 'prod/host_vars/w2.yml': 'motd: read\n' });
    expect(rehearse('--no-diff').json.verdict).toBe('pass');
    write(folder, { note: 'bad' });
    expect(rehearse('--no-diff').json.findings[0].message).toContain('on w2,');
  });

  test('facts and a snapshot replace what is assumed', () => {
    const { rehearse } = stage(
      IDLE,
      release('1.45.1', [
        { assert: { that: "ansible_distribution != 'Rocky' and ansible_distribution_version != '24.10'" } },
      ]),
    );
    const facts = scratch({ w2: JSON.stringify({ ansible_facts: { ansible_distribution: 'Rocky' } }) });
    expect(rehearse('--no-diff', '--facts', facts).json.findings).toMatchObject([
      { severity: 'blocker', message: expect.stringContaining('on w2,') },
    ]);
    const snapshot = outside(nodesAt('1.44.1').replace('24.04.1', '24.10'));
    expect(rehearse('--no-diff', '--snapshot', snapshot).json.findings).toMatchObject([
      { message: expect.stringContaining('on cp1,') },
    ]);
  });

  test('a snapshot of another cluster is refused', () => {
    const folder = prod('v2.30.0', '1.34.3');
    const snapshot = (uid: string) =>
      outside(nodesAt('1.34.3', undefined, [{ kind: 'Namespace', metadata: { name: 'kube-system', uid } }]));
    expect(kplanJson(folder, ['verify', '--record', '--snapshot', snapshot('ours')]).json.recorded).toBe(true);
    const clone = taggedRepository({ 'v2.31.0': release('1.35.4', [{ debug: {} }]) });
    const rehearse = (uid: string) =>
      kplanJson(folder, ['rehearse', '--no-diff', '--kubespray', clone, '--snapshot', snapshot(uid)], {
        env: { KPLAN_DATA_DIR: scratch() },
      }).json;
    expect([rehearse('ours').verdict, rehearse('theirs').error?.code]).toEqual(['pass', 'wrong-cluster']);
  });

  test('in a large cluster one worker stands for its kind', () => {
    const hosts =
      '[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw[1:500]\nodd port=8080\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n';
    const { json } = stage(IDLE, release('1.45.1', [content('/etc/port', '{{ port }}')]), '', {
      'prod/hosts.ini': hosts,
    }).rehearse();
    expect(json.changes.map(({ hosts: own }) => own.length)).toEqual([501, 1]);
  });

  test.each([
    ['a missing filter', [{ command: '{{ 1 | no.such.filter }}' }], 'rehearsal-controller'],
    ['a playbook that cannot be loaded', [{ no_such_module: {} }], 'rehearsal-failed'],
    ['an include that is missing', [{ include_tasks: 'missing.yml' }], 'rehearsal-failed'],
  ])('%s is never a pass', (_, tasks, code) => {
    const { json } = stage(IDLE, release('1.45.1', tasks)).rehearse('--no-diff');
    expect([json.verdict, json.notChecked[0].code]).toEqual(['incomplete', code]);
  });

  test("a kubeadm of the run's minor is asked", () => {
    const { folder, args, env } = stage(
      IDLE,
      release('1.45.1', [content('/etc/kubernetes/kubeadm-config.yaml', 'a: 1\n')]),
    );
    const bin = scratch();
    writeProgram(
      bin,
      'kubeadm',
      '[[ $1 == version ]] && echo v1.45.0 && exit\necho "unknown field $(<"$4")" && exit 3',
    );
    const { stdout } = kplan(folder, [...args, '--no-diff'], { env: { ...env, PATH: `${bin}:${process.env.PATH}` } });
    expect(stdout).toMatch(/rehearsal-kubeadm-refuses[^]*unknown\s+field\s+a: 1/);
  });
});

test('without Ansible it says what it needs', () => {
  expect(stageWith(scratch())(IDLE, release('1.45.1', [])).rehearse().json.error).toMatchObject({
    code: 'missing-program',
  });
});
