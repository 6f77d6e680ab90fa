import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NODES, REPOSITORY, WORK } from './layout.js';
import { put, waitUntil } from './programs.js';
import type { Lab } from './rig/lab.js';
import { waitUntilSettled } from './steps/cluster.js';
import { alertsOf, ask, initialise, rehearse, TARGET } from './steps/kplan.js';
import { HOSTS } from './steps/operator.js';
import { recordSnapshot } from './steps/recordings.js';
import { startLab } from './steps/start.js';

/** Each file and folder that a program could leave or change, with its time. Kubernetes and the journal write elsewhere. */
const FILES =
  "find /etc /root /home /usr/local /opt/cni /tmp /var/backups /var/lib/dpkg /var/cache/apt -mindepth 1 -printf '%p %s %T@\\n' | sort";

/** It has one replica on purpose, which is rightly warned of. */
async function withoutWorkload(lab: Lab): Promise<void> {
  await waitUntilSettled(lab);
  await lab.run('kubectl', 'delete', 'deployment', 'web', '--cascade=foreground');
}

/** The last drain has left both replicas on the other node, which is rightly warned of too. */
async function spreadDns(lab: Lab): Promise<void> {
  const dns = (...args: string[]): Promise<string> => lab.run('kubectl', '--namespace=kube-system', ...args);
  const [first] = (await dns('get', 'pods', '--selector=k8s-app=kube-dns', '--output=name')).split('\n');
  await dns('delete', first!);
  await dns('rollout', 'status', 'deployment/coredns', '--timeout=300s');
}

async function handEdits(snapshot: string): Promise<string[]> {
  const { findings } = await rehearse('--snapshot', snapshot);
  return findings
    .filter(({ code }) => code === 'file-edited-by-hand')
    .map(({ message }) => message.replace(/ is not .*/, ''));
}

test('before the run, the healthy cluster gets no warning, and each fault is found', async () => {
  const lab = await startLab('installed');
  await initialise(lab);
  await withoutWorkload(lab);
  const files = (): Promise<string[]> => Promise.all(NODES.map((node) => lab.runOn(node, FILES)));
  const untouched = await files();
  const healthy = await recordSnapshot(lab, 'healthy-before', '--nodes');
  expect.soft(await files()).toEqual(untouched);
  expect.soft(alertsOf(await ask(lab, 'preflight', '--snapshot', healthy, ...TARGET))).toEqual([]);

  await lab.runOn('node2', 'echo "maxOpenFiles: 500000" >>/etc/kubernetes/kubelet-config.yaml');
  await lab.runOn('node2', 'fallocate --length $(( $(df --output=avail -k / | tail -1) - 300000 ))K /var/filler');
  await lab.runOn(
    'node1',
    `cd /etc/kubernetes
     openssl req -new -key ssl/front-proxy-client.key -subj /CN=front-proxy-client |
       openssl x509 -req -CA ssl/front-proxy-ca.crt -CAkey ssl/front-proxy-ca.key -days 2 -out /tmp/short.crt
     mv /tmp/short.crt ssl/front-proxy-client.crt
     mv manifests/kube-scheduler.yaml /root`,
  );
  await waitUntil(
    'the scheduler is gone',
    async () => !(await lab.run('kubectl', 'get', 'pods', '-A')).includes('kube-scheduler'),
  );
  const faulty = await recordSnapshot(lab, 'four-faults', '--nodes');
  await lab.stopNodes();

  const found = await ask(lab, 'preflight', '--snapshot', faulty, ...TARGET);
  expect
    .soft(alertsOf(found))
    .toEqual(
      expect.arrayContaining([
        'blocker disk-too-full',
        'warning certificate-expires',
        'blocker control-plane-not-ready',
      ]),
    );
  expect(await handEdits(faulty)).toEqual(['/etc/kubernetes/kubelet-config.yaml on node2']);
});

test('after the run, it gets none either, and the record has the dates of its certificates', async () => {
  const lab = await startLab('upgraded');
  await withoutWorkload(lab);
  await spreadDns(lab);
  const healthy = await recordSnapshot(lab, 'healthy-after', '--nodes');
  expect.soft(alertsOf(await ask(lab, 'verify', '--snapshot', healthy, '--record'))).toEqual([]);
  expect
    .soft(readFileSync(join(REPOSITORY, '.kplan-state.yaml'), 'utf8'))
    .toMatch(/certificates:\s+authority: \S+\s+control-plane: /);
  expect.soft(alertsOf(await ask(lab, 'preflight', '--snapshot', healthy, ...TARGET))).toEqual([]);

  const playbook = join(WORK, 'traffic.yml');
  put(playbook, await lab.run('kplan', 'runbook', '--format', 'traffic-playbook'));
  await lab.runOn('node2', 'iptables -t raw -I PREROUTING -p udp -s 10.233.64.0/24 -j DROP');
  const { status, output } = await lab.start([
    'ansible-playbook',
    '-i',
    HOSTS,
    playbook,
    '-e',
    'kplan_traffic_retries=1',
  ]).ended;
  expect.soft([status, output.match(/\w+ to the pod at \S+ fails/g)?.[0]?.slice(0, 3)]).toEqual([2, 'UDP']);
  expect.soft(await lab.run('kubectl', 'get', 'pods', '-A')).not.toContain('kplan-traffic');
  await lab.stopNodes();
  expect(await handEdits(healthy)).toEqual([]);
});
