import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { startControlPlane, until } from '../support/control-plane.js';
import { read, write } from '../support/files.js';
import { kplanAsync } from '../support/kplan.js';

import {
  COREFILE,
  corefile,
  kubeadmConfig,
  kubeadmNode,
  PROGRAMS,
  SOCKET,
  spreadDeployment,
  staticPod,
} from './kubeadm-objects.js';
import { playKubelets } from './kubelets.js';
import { containers } from './objects.js';

// One healthy cluster, read with the manual's role. Each test breaks one thing, and mends it when it ends.

const CONTROL_PLANE = ['cp1', 'cp2', 'cp3'];
const NODES = [...CONTROL_PLANE, 'w1', 'w2'];
const VARIABLES = 'inventory/group_vars/all.yml';
const RUN = ['--to-tag', 'v2.28.1', '--to', '1.32.8'];
const ADMISSION = 'admissionregistration.k8s.io/v1';

let plane, stopKubelets, version, cwd;

const kubectl = (line) => plane.kubectl(line.split(' '));
const patch = (what, change, ...more) =>
  plane.kubectl(['patch', ...what.split(' '), '--type=merge', '-p', JSON.stringify(change), ...more]);
const asList = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
// No garbage collector runs here, so a Deployment's parts are deleted by their label.
async function remove(items) {
  await plane.kubectl(['delete', '--ignore-not-found', '-f', '-'], asList(items));
  for (const { metadata } of items.filter(({ kind }) => kind === 'Deployment'))
    for (const kinds of ['replicasets', 'pods']) await kubectl(`delete ${kinds} -l app=${metadata.name}`);
  if (items.some(({ kind }) => kind === 'Service')) await kubectl('delete endpointslices --all');
}
const replace = (item) => plane.kubectl(['replace', '-f', '-'], JSON.stringify(item));
const isRolledOut = (name, namespace) => kubectl(`rollout status deployment/${name} -n ${namespace}`);
const podsReady = () => kubectl('wait pods --all -n kube-system --for=condition=Ready');

async function add(...items) {
  onTestFinished(() => remove(items.toReversed()));
  await plane.create(items);
}

async function setReady(pod, isReady) {
  const set = (status) =>
    patch(`pod ${pod} -n kube-system`, { status: { conditions: [{ type: 'Ready', status }] } }, '--subresource=status');
  onTestFinished(() => set('True'));
  await set(isReady ? 'True' : 'False');
}

function setVariables(text) {
  write(cwd, { [VARIABLES]: `kube_version: v${version}\n${text}` });
  onTestFinished(() => write(cwd, { [VARIABLES]: `kube_version: v${version}\n` }));
}

async function ask(...args) {
  const { stdout } = await kplanAsync(cwd, [...args, '--json', '--kubeconfig', plane.kubeconfigOf('reader')], {
    env: plane.environment,
  });
  return JSON.parse(stdout);
}

const alertsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'info');
const brief = (result) => alertsOf(result).map(({ severity, code }) => `${severity} ${code}`);
const preflight = () => ask('preflight', ...RUN);
const textOf = (result) =>
  alertsOf(result)
    .map(({ message }) => message)
    .join('\n');

/** Whether the real API server admits what kubeadm would create. */
async function admitsPod() {
  return kubectl('run test -n kube-system --image=pause --restart=Never --dry-run=server').then(
    () => true,
    () => false,
  );
}

beforeAll(async () => {
  plane = await startControlPlane({ controllers: true });
  version = JSON.parse(await kubectl('get --raw /version')).gitVersion.slice(1);
  const hosts = (names) => names.map((name) => `${name} ip=198.51.100.${NODES.indexOf(name) + 1}\n`).join('');
  cwd = join(plane.folder, 'repository');
  write(cwd, {
    'kplan.yaml': 'clusters:\n  - {name: prod, inventory: [inventory/hosts.ini], kubespray: v2.27.1}\n',
    'inventory/hosts.ini': `[kube_control_plane]\n${hosts(CONTROL_PLANE)}[etcd:children]\nkube_control_plane\n[kube_node]\n${hosts(['w1', 'w2'])}`,
    [VARIABLES]: `kube_version: v${version}\n`,
  });
  await plane.create([
    ...NODES.map((name, at) => kubeadmNode(name, at + 1, { version })),
    ...CONTROL_PLANE.flatMap((on) => PROGRAMS.map((program) => staticPod(program, on, version))),
    kubeadmConfig(),
    corefile(),
    spreadDeployment('coredns', 'kube-system', 'example.invalid/coredns:v1.11.3', {
      labels: { 'k8s-app': 'kube-dns' },
    }),
  ]);
  stopKubelets = playKubelets(plane);
  await plane.kubectl(['apply', '-f', '-'], /```yaml\n(.*?)```/s.exec(read(packageRoot, 'docs/preflight.md'))[1]);
  await kubectl('create clusterrolebinding kplan --clusterrole=kplan --group=readers');
  await isRolledOut('coredns', 'kube-system');
  await podsReady();
});

afterAll(async () => {
  await stopKubelets?.();
  await plane?.stop();
});

test('the healthy cluster gets no warning, and shows when its certificate expires', async () => {
  const [before, after, status] = [await preflight(), await ask('verify'), await ask('status', '--live')];
  expect([before, after, status.clusters[0]].map(brief)).toEqual([[], [], []]);
  expect([before.verdict, after.verdict]).toEqual(['pass', 'pass']);
  expect(before.notChecked.filter(({ code }) => code === 'cluster-not-read')).toEqual([]);
  expect(before.certificates).toMatchObject([{ kind: 'control-plane', source: 'served', renewedBy: 'run' }]);
  expect((Date.parse(before.certificates[0].ends) - Date.now()) / 86_400_000).toBeCloseTo(365, 0);
});

describe('health', () => {
  test('a scheduler that is not ready blocks everywhere', async () => {
    await setReady('kube-scheduler-cp2', false);
    const results = [await preflight(), await ask('verify'), (await ask('status', '--live')).clusters[0]];
    expect(results.map(brief)).toEqual(results.map(() => ['blocker control-plane-not-ready']));
    expect(textOf(results[0])).toContain('kube-scheduler on cp2 (not ready)');
  });

  test('the only API server that works is not taken out', async () => {
    for (const on of ['cp2', 'cp3']) await setReady(`kube-apiserver-${on}`, false);
    expect(textOf(await preflight())).toContain('Taking cp1 out leaves no API server.');
  });

  test('verify --wait passes once the pod is ready', async () => {
    await setReady('kube-scheduler-cp1', false);
    expect((await ask('verify', '--wait', '1s')).verdict).toBe('fail');
    const seen = read(plane.folder, 'audit.log').length;
    const waiting = ask('verify', '--wait', '3m');
    await until('a first reading', () =>
      read(plane.folder, 'audit.log').slice(seen).includes('/limitranges?limit=2000'),
    );
    await setReady('kube-scheduler-cp1', true);
    expect((await waiting).verdict).toBe('pass');
  });

  test('DNS with a pod that is not ready warns, and with no ready pod blocks', async () => {
    const [first, second] = (
      await kubectl('get pods -n kube-system -l k8s-app=kube-dns -o jsonpath={..metadata.name}')
    ).split(' ');
    await setReady(first, false);
    expect(brief(await preflight())).toContain('warning component-not-ready');
    await setReady(second, false);
    expect(brief(await preflight())).toEqual(['blocker component-not-ready']);
  });

  test('a node under disk pressure blocks', async () => {
    const set = (...more) =>
      patch(
        'node w1',
        { status: { conditions: [{ type: 'Ready', status: 'True' }, ...more] } },
        '--subresource=status',
      );
    onTestFinished(() => set({ type: 'DiskPressure', status: 'False' }));
    await set({ type: 'DiskPressure', status: 'True' });
    expect([await preflight(), await ask('verify')].map(brief).flat()).toEqual(
      Array(2).fill('blocker node-under-pressure'),
    );
  });

  test('a node that was cordoned since the snapshot blocks', async () => {
    await ask('snapshot', '--output', '../before.json');
    onTestFinished(() => kubectl('uncordon w2'));
    await kubectl('cordon w2');
    expect(brief(await ask('preflight', ...RUN, '--before', '../before.json'))).toEqual(['blocker node-left-cordoned']);
  });
});

describe('what kubeadm asks', () => {
  test('its ConfigMap', async () => {
    onTestFinished(() => plane.create([kubeadmConfig()]));
    await remove([kubeadmConfig()]);
    expect(brief(await preflight())).toEqual(['blocker kubeadm-lacks-input']);
  });

  test("its annotation of a control-plane node, and not a worker's", async () => {
    for (const name of ['w1', 'cp2']) onTestFinished(() => kubectl(`annotate node ${name} ${SOCKET}=unix:///x`));
    await kubectl(`annotate node w1 ${SOCKET}-`);
    expect(brief(await preflight())).toEqual([]);
    await kubectl(`annotate node cp2 ${SOCKET}-`);
    expect(textOf(await preflight())).toMatch(/cri-socket, which is missing on cp2\./);
  });

  test('a Corefile that it can migrate, unless its own CoreDNS runs or the check is ignored', async () => {
    const setImage = async (tag) => {
      await kubectl(`set image deployment/coredns -n kube-system coredns=example.invalid/coredns:${tag}`);
      await isRolledOut('coredns', 'kube-system');
    };
    const refusals = async () =>
      alertsOf(await preflight()).filter(({ code }) => code === 'kubeadm-cannot-migrate-dns');
    onTestFinished(() => Promise.all([replace(corefile()), setImage('v1.11.3')]));
    await replace(corefile(COREFILE.replace('errors', 'template IN A example.test {\n rcode NXDOMAIN\n }')));
    expect(await refusals()).toEqual([]);
    await setImage('v1.11.1');
    expect(await refusals()).toMatchObject([
      { severity: 'blocker', message: expect.stringContaining('know template in') },
    ]);
    setVariables('kubeadm_ignore_preflight_errors: [CoreDNSUnsupportedPlugins]\n');
    expect(await refusals()).toEqual([]);
    await setImage('v1.12.1');
    expect(await refusals()).toMatchObject([
      { message: expect.stringContaining('1.12.1 is newer than its own 1.11.3') },
    ]);
  });

  const quota = (spec) => ({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'tight', namespace: 'kube-system' },
    spec,
  });
  const defaults = {
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata: { name: 'usual', namespace: 'kube-system' },
    spec: { limits: [{ type: 'Container', default: { memory: '1Mi' } }] },
  };
  const critical = {
    matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['system-node-critical'] }],
  };

  test.each([
    ['a quota with room', [quota({ hard: { pods: '100' } })], true],
    ['a quota that is used up', [quota({ hard: { pods: '3' } })], false],
    ['a quota that demands limits', [quota({ hard: { 'limits.memory': '9Gi' } })], false],
    ['the same with a default', [defaults, quota({ hard: { 'limits.memory': '9Gi' } })], true],
    ['a quota for other pods', [quota({ hard: { pods: '0' }, scopeSelector: critical })], true],
  ])('its Job under %s, as the API server decides', async (_, objects, isAdmitted) => {
    await add(...objects);
    await until('the count', () => kubectl('get quota tight -n kube-system -o jsonpath={.status.used}'));
    await until('the same answer', async () => (await admitsPod()) === isAdmitted, 20);
    expect(brief(await preflight())).toEqual(isAdmitted ? [] : ['blocker kubeadm-job-refused']);
  });

  test.each([
    ['baseline', true],
    ['restricted', false],
  ])('its Job under the Pod Security level %s', async (level, isAdmitted) => {
    onTestFinished(() => kubectl('label namespace kube-system pod-security.kubernetes.io/enforce-'));
    await kubectl(`label namespace kube-system pod-security.kubernetes.io/enforce=${level}`);
    await until('the same answer', async () => (await admitsPod()) === isAdmitted, 20);
    expect(brief(await preflight())).toEqual(isAdmitted ? [] : ['blocker kubeadm-job-refused']);
  });

  const outside = {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system'] }],
  };

  test.each([
    ['denies', { validationActions: ['Deny'] }, false],
    ['only warns', { validationActions: ['Warn'] }, true],
    ['exempts kube-system', { validationActions: ['Deny'], matchResources: { namespaceSelector: outside } }, true],
  ])('its Job under a policy that %s', async (_, binding, isAdmitted) => {
    const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const metadata = { name: 'no-pods' };
    await add(
      {
        apiVersion: ADMISSION,
        kind: 'ValidatingAdmissionPolicy',
        metadata,
        spec: { matchConstraints: { resourceRules }, validations: [{ expression: 'false' }] },
      },
      {
        apiVersion: ADMISSION,
        kind: 'ValidatingAdmissionPolicyBinding',
        metadata,
        spec: { policyName: 'no-pods', ...binding },
      },
    );
    await until('the same answer', async () => (await admitsPod()) === isAdmitted, 20);
    expect(brief(await preflight())).toEqual(isAdmitted ? [] : ['warning kubeadm-job-refused']);
  });
});

describe('what the API server calls', () => {
  const service = { namespace: 'default', name: 'guard' };
  const SERVICE = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: service,
    spec: { selector: { app: 'guard' }, ports: [{ port: 443 }] },
  };

  // No request of these tests matches, so the API server never calls it.
  function webhook(more = {}) {
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const usual = {
      name: 'guard.example.test',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service },
      rules,
    };
    return {
      apiVersion: ADMISSION,
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: 'guard' },
      webhooks: [{ ...usual, ...more }],
    };
  }

  async function addBackends(replicas) {
    await add(SERVICE, spreadDeployment('guard', 'default', 'example.invalid/guard:1', { replicas }));
    const slices = 'get endpointslices -l kubernetes.io/service-name=guard -o jsonpath={..conditions.ready}';
    await until('the endpoints', async () => (await kubectl(slices)) === Array(replicas).fill('true').join(' '));
  }

  const calls = async () => brief(await preflight()).filter((each) => !each.endsWith('single-replica'));

  test('a webhook with backends on two nodes is no finding', async () => {
    await addBackends(2);
    await add(webhook());
    expect(await calls()).toEqual([]);
  });

  test.each([
    ['no Service', [], {}, ['blocker webhook-down']],
    ['no pod', [SERVICE], {}, ['blocker webhook-down']],
    ['no pod, that fails open', [SERVICE], { failurePolicy: 'Ignore' }, []],
    [
      'a name outside the cluster',
      [{ ...SERVICE, spec: { type: 'ExternalName', externalName: 'guard.invalid' } }],
      {},
      [],
    ],
  ])('a webhook with %s', async (_, objects, more, expected) => {
    await add(...objects, webhook(more));
    expect(await calls()).toEqual(expected);
  });

  const own = { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['default'] }] };

  test.each([
    ['blocks where it would refuse its own replacement', {}, 'blocker'],
    ['warns where it leaves its namespace out', { namespaceSelector: own }, 'warning'],
  ])("the drain of a webhook's only backend %s", async (_, more, severity) => {
    await addBackends(1);
    await add(webhook(more));
    expect(await calls()).toEqual([`${severity} backend-evicted`]);
  });

  test('an aggregated API without a backend warns', async () => {
    const spec = {
      group: 'example.test',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      insecureSkipTLSVerify: true,
      service,
    };
    onTestFinished(() => kubectl('delete apiservice v1.example.test'));
    await plane.create([
      { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata: { name: 'v1.example.test' }, spec },
    ]);
    expect(await calls()).toEqual(['warning aggregated-api-down']);
  });
});

test('a volume type that a later run drops is named', async () => {
  const deployment = spreadDeployment('site', 'default', containers()[0].image);
  deployment.spec.template.spec.volumes = [{ name: 'pages', gitRepo: { repository: 'https://example.invalid/pages' } }];
  await add(deployment);
  await isRolledOut('site', 'default');
  expect(brief(await preflight())).toEqual([]);
  expect(textOf(await ask('preflight', '--to-tag', 'v2.29.1'))).toMatch(
    /From 1\.33, .* gitRepo .*: Deployment default\/site\./,
  );
});

describe('drift', () => {
  const networking = { dnsDomain: 'cluster.local', serviceSubnet: '10.96.0.0/12', podSubnet: '10.233.64.0/18' };
  const flag = (name, value) => ({ apiServer: { extraArgs: [{ name, value }] } });

  test.each([
    ['a range', { networking }, 'blocker', 'kube_service_addresses: 10.96.0.0/12'],
    ['a name', { clusterName: 'other' }, 'warning', 'cluster_name: other\ndns_domain: cluster.local'],
    [
      'an endpoint',
      { controlPlaneEndpoint: 'api.example.test:6443' },
      'warning',
      'loadbalancer_apiserver: {address: 198.51.100.9, port: 6443}\napiserver_loadbalancer_domain_name: api.example.test',
    ],
    [
      "a flag's value",
      flag('service-node-port-range', '80-32767'),
      'warning',
      'kube_apiserver_node_port_range: 80-32767',
    ],
    [
      'a flag of its own',
      flag('max-requests-inflight', '900'),
      'warning',
      'kube_kubeadm_apiserver_extra_args: {max-requests-inflight: 900}',
    ],
    ['encryption', flag('encryption-provider-config', '/etc/x.yaml'), 'blocker', 'kube_encrypt_secret_data: true'],
  ])('%s in kubeadm-config is found, until the inventory has it too', async (_, change, severity, variables) => {
    const drift = async () => brief(await preflight()).filter((each) => each.endsWith('setting-drifted'));
    onTestFinished(() => replace(kubeadmConfig()));
    await replace(kubeadmConfig(change));
    expect(await drift()).toEqual([`${severity} setting-drifted`]);
    setVariables(`${variables}\n`);
    expect(await drift()).toEqual([]);
  });

  test("a node's address that is not the host's ip", async () => {
    const set = (address) =>
      patch('node w1', { status: { addresses: [{ type: 'InternalIP', address }] } }, '--subresource=status');
    onTestFinished(() => set('198.51.100.4'));
    await set('198.51.100.44');
    expect(textOf(await preflight())).toContain('w1 has 198.51.100.44, not 198.51.100.4.');
  });
});

test('the mended cluster is healthy again, and its snapshot gives the same answer', async () => {
  const live = await preflight();
  expect(brief(live)).toEqual([]);
  await ask('snapshot', '--output', '../saved.json');
  const saved = JSON.parse(
    (await kplanAsync(cwd, ['preflight', ...RUN, '--json', '--snapshot', '../saved.json'])).stdout,
  );
  expect({ ...saved, observed: live.observed }).toEqual(live);
});

test('a serving certificate that ends in two days warns before a run that renews it, and blocks after', async () => {
  const short = await startControlPlane({ certificateDays: 2 });
  onTestFinished(short.stop);
  const expiry = async (...args) => {
    const { stdout } = await kplanAsync(cwd, [...args, '--json', '--kubeconfig', short.kubeconfig], {
      env: short.environment,
    });
    return brief(JSON.parse(stdout)).filter((each) => each.endsWith('certificate-expires'));
  };
  expect(await expiry('preflight', ...RUN)).toEqual(['warning certificate-expires']);
  expect(await expiry('verify')).toEqual(['blocker certificate-expires']);
});
