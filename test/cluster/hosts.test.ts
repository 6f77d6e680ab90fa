import { describe, expect, test } from 'vitest';
import { read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { answer, answersFile, inDays, lines } from './answers.js';
import { kubeadmConfig, kubeadmNode, PROGRAMS, staticPod } from './kubeadm-objects.js';
import { list, pod } from './objects.js';
import { cluster, NEW, OLD, repository, RUN } from './repository.js';

const FILES = ['--snapshot', 'now.json', '--snapshot', 'nodes.json'];
const SSL = '/etc/kubernetes/ssl';

function staged(changed = [], { variables = '', state = {}, files = {} } = {}) {
  const others = ['cp', 'w1', 'w2'].filter((name) => !changed.some((each) => each.name === name));
  const answers = answersFile([...changed, ...others.map((name) => answer(name))]);
  return repository({ variables, files: { 'now.json': cluster(state), 'nodes.json': answers, ...files } });
}

async function alerts(cwd, command = ['preflight', ...RUN]) {
  const { findings } = await judge(cwd, [...command, ...FILES]);
  const { findings: usual } = await judge(staged(), [...command, ...FILES]);
  return findings.filter((each) => !usual.some(({ message }) => message === each.message));
}

test('healthy hosts add no finding', async () => {
  const cwd = staged();
  const [withHosts, without] = [
    await judge(cwd, ['preflight', ...RUN, ...FILES]),
    await judge(cwd, ['preflight', ...RUN, ...FILES.slice(0, 2)]),
  ];
  expect(withHosts.findings).toEqual(without.findings);
  expect([
    withHosts.outcome,
    withHosts.codes.includes('nodes-not-asked'),
    without.codes.includes('nodes-not-asked'),
  ]).toEqual(['pass', false, true]);
});

test.each([
  [
    'blocker host-unreachable',
    answer('w1', [], { unreachable: true, output: '', error: 'Connection refused' }),
    'w1: Connection refused.',
  ],
  [
    'blocker host-cannot-run-tasks',
    answer('w1', [], { output: '', error: 'Missing sudo password' }),
    'root on w1: Missing sudo',
  ],
  ['blocker host-cannot-run-tasks', answer('w1', ['user 1000']), 'do not run as root'],
  ['blocker host-cannot-run-tasks', answer('w1', [], { facts: {}, error: 'python: not found' }), 'python: not found'],
  ['blocker host-cannot-run-tasks', answer('w1', ['sign unfinished-dpkg']), 'dpkg'],
  ['warning clock-skewed', answer('w1', ['time 960']), 'w1 is 37 s behind'],
  ['blocker clock-skewed', answer('w2', ['time 2000']), 'w2 is 997 s ahead'],
  ['blocker disk-too-full', answer('w1', lines.disk(0.5)), '/ on w1 has 512 MiB of 100.0 GiB free'],
  ['warning disk-too-full', answer('w1', lines.disk(15.5)), 'evicting'],
  [
    'warning package-held',
    answer('w1', ['held containerd.io', 'held linux-image-generic']),
    'holds containerd.io on w1',
  ],
  ['warning program-differs', answer('w1', ['program runc runc version 1.3.3']), '1.3.3'],
  ['blocker etcd-unhealthy', answer('cp', lines.etcd({ alarms: [1] })), 'NOSPACE'],
  ['warning etcd-near-quota', answer('cp', lines.etcd({ size: 1.9 * 1024 ** 3 })), '1.9 GiB of its quota of 2.0 GiB'],
  ['blocker etcd-members-differ', answer('cp', lines.etcd({ members: ['etcd1', 'gone'] })), 'etcd1 and gone'],
  ['blocker control-plane-not-ready', answer('cp', lines.etcd({ leader: 0 })), 'etcd on cp'],
  [
    'blocker kubeadm-lacks-input',
    answer('cp', [lines.certificate('/etc/kubernetes/kubelet.conf', 200, 'CN=system:node:old,O=x')]),
    'old (on cp)',
  ],
])('%s (%#)', async (expected, changed, words) => {
  const found = await alerts(staged([changed]));
  expect(found.map(({ severity, code }) => `${severity} ${code}`)).toEqual([expected]);
  expect(found[0].message).toContain(words);
});

test("a wrong clock on the controller, a slow connection and Docker's own holds accuse nobody", async () => {
  const ahead = ['cp', 'w1', 'w2'].map((name) => answer(name, ['time 5000']));
  expect(await alerts(staged(ahead))).toEqual([]);
  expect(await alerts(staged([answer('w1', ['time 1050', 'after 1060'])]))).toEqual([]);
  const docker = staged([answer('w1', ['held docker-ce'])], { variables: 'container_manager: docker\n' });
  expect((await alerts(docker)).map(({ code }) => code)).not.toContain('package-held');
});

test('a host that is missing from the answers leaves the verdict open', async () => {
  const cwd = staged([], { files: { 'nodes.json': answersFile([answer('cp'), answer('w1')]) } });
  expect((await judge(cwd, ['preflight', ...RUN, ...FILES])).outcome).toBe('incomplete');
});

test('answers that the playbook did not write are refused', async () => {
  const cwd = staged([{ name: 'cp', output: 7 }]);
  expect((await judge(cwd, ['preflight', ...RUN, ...FILES])).outcome).toBe('error invalid-snapshot');
});

describe('certificates', () => {
  test.each([
    [`${SSL}/apiserver.crt`, 2, '', 'warning', 'run'],
    [`${SSL}/apiserver.crt`, -2, '', 'blocker', 'run'],
    [`${SSL}/apiserver.crt`, 2, 'kubeadm_upgrade_auto_cert_renewal: false', 'blocker', 'none'],
    [`${SSL}/apiserver.crt`, 20, 'kubeadm_upgrade_auto_cert_renewal: false', 'warning', 'none'],
    [
      `${SSL}/apiserver.crt`,
      20,
      'kubeadm_upgrade_auto_cert_renewal: false\nauto_renew_certificates: true',
      undefined,
      'timer',
    ],
    [`${SSL}/apiserver.crt`, 40, '', undefined, 'run'],
    [`${SSL}/front-proxy-ca.crt`, 2, '', 'blocker', 'none'],
    ['/etc/ssl/etcd/ssl/member-cp.pem', 2, '', 'warning', 'run'],
    ['/etc/ssl/etcd/ssl/member-cp.pem', 2, 'force_etcd_cert_refresh: false', 'blocker', 'none'],
    ['/var/lib/kubelet/pki/kubelet-client-current.pem', 20, '', 'warning', 'kubelet'],
    ['/var/lib/kubelet/pki/kubelet.crt', -200, '', undefined, undefined],
  ])('%s in %d days, with "%s"', async (path, days, variables, severity, renewedBy) => {
    const cwd = staged([answer('cp', [lines.certificate(path, days)])], {
      files: { 'inventory/prod/group_vars/all.yml': variables },
    });
    const { json, findings } = await judge(cwd, ['preflight', ...RUN, ...FILES]);
    expect([
      findings.find(({ code }) => code === 'certificate-expires')?.severity,
      json.certificates[0]?.renewedBy,
    ]).toEqual([severity, renewedBy]);
  });

  test('the first to expire is shown and measured', async () => {
    const cwd = staged([
      answer('cp', [lines.certificate(`${SSL}/ca.crt`, 900), lines.certificate('/etc/kubernetes/admin.conf', 90)]),
    ]);
    const text = async (...more) =>
      (await run(cwd, ['preflight', ...RUN, ...FILES, ...more])).stdout.replace(/\s+/g, ' ');
    expect(await text()).toContain(
      `${inDays(90).toISOString().slice(0, 10)}, /etc/kubernetes/admin.conf on cp; the next run renews it`,
    );
    expect(await text('--format', 'prometheus')).toContain(
      'kplan_certificate_renewed_by_next_run{cluster="prod",kind="authority"} 0',
    );
  });

  test('the record keeps the dates, until a run that nobody verified has renewed them', async () => {
    const cwd = staged([
      answer('cp', [lines.certificate(`${SSL}/ca.crt`, 900), lines.certificate(`${SSL}/apiserver.crt`, 90)]),
    ]);
    const recorded = () => read(cwd, '.kplan-state.yaml').match(/(?:authority|control-plane)(?=: \d{4})/g);
    expect((await judge(cwd, ['verify', '--record', ...FILES])).json.recorded).toBe(true);
    expect(recorded()).toEqual(['authority', 'control-plane']);
    const { json } = await judge(cwd, ['preflight', ...RUN.slice(4), ...FILES.slice(0, 2)]);
    expect(json.certificates).toMatchObject([
      { kind: 'control-plane', source: 'record', renewedBy: 'run' },
      { kind: 'authority' },
    ]);
    await run(cwd, ['apply', ...RUN.slice(4)]);
    expect(recorded()).toEqual(['authority', 'control-plane']);
    await run(cwd, 'record');
    expect(recorded()).toEqual(['authority']);
  });
});

describe('the control plane', () => {
  const THREE = ['cp1', 'cp2', 'cp3'];

  async function blockers({ down = [], versions = {}, objects = [], variables = '', run: flags = RUN }) {
    const pods = THREE.flatMap((on) =>
      [...PROGRAMS, 'etcd'].map((program) =>
        staticPod(program, on, program === 'etcd' ? '3.5.21' : (versions[on] ?? OLD), {
          isReady: !down.includes(`${program} ${on}`),
        }),
      ),
    );
    const nodes = THREE.map((name, at) => kubeadmNode(name, at + 1, { version: versions[name] ?? OLD }));
    const cwd = repository({
      variables: `etcd_deployment_type: kubeadm\n${variables}`,
      files: { 'inventory/prod/hosts.ini': '[kube_control_plane]\ncp[1:3]\n[etcd]\ncp[1:3]\n[kube_node]\ncp[1:3]\n' },
    });
    write(cwd, { 'now.json': list([...objects, ...nodes, ...pods, kubeadmConfig()]) });
    return (await judge(cwd, ['preflight', ...flags, '--snapshot', 'now.json'])).blockers;
  }

  test.each([
    [[], {}, []],
    [['etcd cp3'], {}, ['control-plane-has-no-spare', 'control-plane-not-ready']],
    [['etcd cp1'], {}, ['control-plane-not-ready']],
    [['kube-apiserver cp1', 'etcd cp1'], { cp1: NEW }, []],
    [['etcd cp2'], { cp1: NEW }, ['control-plane-has-no-spare']],
  ])('with %j down and %j upgraded', async (down, versions, expected) => {
    expect(await blockers({ down, versions })).toEqual(expected);
  });

  test('a flag that was added to one manifest by hand is found, and its value is not kept', async () => {
    const objects = [staticPod('kube-apiserver', 'cp2', OLD, { flags: ['--encryption-provider-config=/hunter2'] })];
    expect(await blockers({ objects })).toEqual(['setting-drifted']);
    expect(await blockers({ objects, variables: 'kube_encrypt_secret_data: true\n' })).toEqual([]);
    const cwd = repository({ files: { 'now.json': list(objects) } });
    expect((await run(cwd, 'snapshot --snapshot now.json')).stdout).toMatch(
      /^(?!.*hunter2).*encryption-provider-config/s,
    );
  });

  test.each([
    ['', ['field-dropped']],
    ['kubelet_feature_gates: [GitRepoVolumeDriver=true]\n', []],
  ])('a gitRepo volume on the way to 1.33, with "%s"', async (variables, expected) => {
    const objects = [pod('site-0', 'cp1', { spec: { volumes: [{ name: 'pages', gitRepo: {} }] } })];
    const flags = ['--from-tag', 'v2.28.1', '--from', NEW, '--to-tag', 'v2.29.1', '--to', '1.33.7'];
    const found = await blockers({ objects, variables, run: flags, versions: { cp1: NEW, cp2: NEW, cp3: NEW } });
    expect(found.filter((code) => code === 'field-dropped')).toEqual(expected);
  });
});

describe("the hosts' answers settle what a plan asks to check on the nodes", () => {
  const routed = { ansible_distribution: 'Ubuntu', ansible_distribution_version: '24.04' };
  const withRoute = (name, more = []) =>
    answer(name, more, { facts: { ...routed, ansible_default_ipv6: { address: 'fd00::1' } } });
  const healthy = ['cp', 'w2'].map((name) => withRoute(name));

  test.each([
    [
      'containerd-loses-gpu-operator-runtime',
      'node_labels: { nvidia.com/gpu: "true" }',
      withRoute('w1', ['sign nvidia-runtime']),
    ],
    ['dual-stack-node-without-ipv6-route', 'enable_dual_stack_networks: true', answer('w1')],
    ['cgroup-v1-refused', '', withRoute('w1', ['cgroup tmpfs'])],
    ['containerd-needs-newer-glibc', '', withRoute('w1', ['libc glibc 2.31'])],
  ])('%s', async (code, variables, odd) => {
    const told = async (w1, files = FILES) => {
      const { findings, json } = await judge(staged([...healthy, w1], { variables }), ['path', ...files]);
      const has = (items) => items.filter((each) => each.code === code).map(({ message }) => message);
      return [has(findings)[0], has(json.notChecked).length > 0];
    };
    expect(await told(odd, [])).toEqual([undefined, true]);
    expect(await told(withRoute('w1'))).toEqual([undefined, false]);
    expect(await told(odd)).toEqual([expect.stringContaining('(w1)'), false]);
  });
});

test('a hazard of most nodes is a finding until the hosts show that it is not theirs', async () => {
  const variables = 'enable_nodelocaldns: false\nresolvconf_mode: host_resolvconf\n';
  const has = async (changed, files = FILES) =>
    (await judge(staged(changed, { variables }), ['path', ...files])).codes.includes(
      'nodes-resolve-through-pod-network',
    );
  expect([await has([], []), await has([]), await has([answer('w1', ['sign systemd-resolved'])])]).toEqual([
    true,
    false,
    true,
  ]);
});
