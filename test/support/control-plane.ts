import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { packageRoot } from '../../src/model/package-root.js';
import { read, write } from './files.js';

/** By token. `admin` and `deployer` may do anything; the others only what a test grants them. */
const USERS = {
  admin: 'admin,admin,system:masters',
  deployer: 'deployer,deployer,system:masters',
  controllers: 'system:kube-controller-manager,controllers,system:masters',
  reader: 'reader,reader,readers',
  restricted: 'restricted,restricted,restricted',
};

export const TOOLS = process.env.KPLAN_TOOLS ?? join(packageRoot, '.tools');

/** The folder with a minor's programs, as `.ci/install-kubernetes` lays them out. Undefined if they are missing. */
export function kubernetesPrograms(minor = '1.31') {
  const folder = join(TOOLS, `kubernetes-${minor}`, 'bin');
  return existsSync(join(folder, 'kube-apiserver')) ? folder : undefined;
}

export async function until(what: string, check: () => unknown, seconds = 120) {
  const deadline = Date.now() + seconds * 1000;
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(300);
  }
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function writeCredentials(folder: string, port: number, days: number) {
  const request = `req -x509 -newkey rsa:2048 -nodes -days ${days} -subj /CN=kube-apiserver -addext subjectAltName=IP:127.0.0.1`;
  execFileSync('openssl', `${request} -keyout tls.key -out tls.crt`.split(' '), { cwd: folder, stdio: 'pipe' });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': join(folder, 'tls.crt') };
  const tokens = Object.entries(USERS).map(([user, identity]) => {
    const token = randomBytes(16).toString('hex');
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user } }],
      clusters: [{ name: 'test', cluster }],
      users: [{ name: user, user: { token } }],
    };
    write(folder, { [`${user}.kubeconfig`]: JSON.stringify(kubeconfig) });
    return `${token},${identity}\n`;
  });
  write(folder, {
    'tokens.csv': tokens.join(''),
    'accounts.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    'audit.yaml': 'apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n',
  });
}

/**
 * A real etcd and kube-apiserver on free loopback ports; `controllers` adds the controller manager and the scheduler.
 * Nothing runs containers: a test creates Nodes with their status, and finishes the deletion of pods itself.
 */
export async function startControlPlane({
  programs = kubernetesPrograms(),
  controllers = false,
  certificateDays = 365,
} = {}) {
  if (!programs) throw new Error('The Kubernetes programs are missing. Run .ci/install-kubernetes.');
  const folder = mkdtempSync(join(tmpdir(), 'kplan-control-plane-'));
  const [port, etcdPort, peerPort] = await freePorts(3);
  const [etcd, peer] = [etcdPort, peerPort].map((number) => `http://127.0.0.1:${number}`);
  const running = new Map<string, ChildProcess>();
  const kubeconfigOf = (user: keyof typeof USERS) => join(folder, `${user}.kubeconfig`);
  const killAll = () => running.forEach((child) => child.kill('SIGKILL'));

  function start(from: string, name: string, flags: Record<string, string | number>) {
    const log = openSync(join(folder, `${name}.log`), 'a');
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    running.set(name, spawn(join(from, name), args, { cwd: folder, env: {}, stdio: ['ignore', log, log] }));
    closeSync(log);
  }

  async function end(name: string) {
    const child = running.get(name);
    running.delete(name);
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  /** As the administrator. Rejects, with `stdout` and `stderr`, when kubectl fails. */
  async function kubectl(args: string[], input?: string) {
    const own = ['--kubeconfig', kubeconfigOf('admin'), '--cache-dir', join(folder, 'cache')];
    const call = promisify(execFile)(join(programs, 'kubectl'), [...own, ...args], { env: {}, maxBuffer: 1 << 28 });
    call.child.stdin.on('error', () => {}).end(input);
    return (await call).stdout;
  }

  async function startApiServer(from: string) {
    start(from, 'kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'cert-dir': folder,
      'tls-cert-file': 'tls.crt',
      'tls-private-key-file': 'tls.key',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': `https://127.0.0.1:${port}`,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-cluster-ip-range': '192.0.2.0/24',
      'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
      'audit-policy-file': 'audit.yaml',
      'audit-log-path': join(folder, 'audit.log'),
    });
    await until('the API server', () => {
      if (running.get('kube-apiserver').exitCode !== null) throw new Error(read(folder, 'kube-apiserver.log'));
      return kubectl(['get', '--raw', '/readyz']).catch(() => false);
    });
  }

  async function stop() {
    await Promise.all([...running.keys()].map(end));
    process.off('exit', killAll);
    rmSync(folder, { recursive: true, force: true });
  }

  process.on('exit', killAll);
  try {
    writeCredentials(folder, port, certificateDays);
    start(programs, 'etcd', {
      'data-dir': 'etcd',
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    });
    await startApiServer(programs);
  } catch (error) {
    await stop();
    throw error;
  }
  if (controllers) {
    const shared = { kubeconfig: kubeconfigOf('controllers'), 'secure-port': 0, 'leader-elect': 'false' };
    start(programs, 'kube-scheduler', shared);
    start(programs, 'kube-controller-manager', {
      ...shared,
      controllers: 'disruption,deployment,replicaset,statefulset,daemonset,job,endpointslice,resourcequota',
      'flex-volume-plugin-dir': join(folder, 'flex'),
      'kube-api-qps': 200,
      'kube-api-burst': 400,
    });
  }

  return {
    folder,
    /** The folder that holds kubectl, for PATH. */
    programs,
    /** For a program that calls kubectl: this one comes first, and has no home to find another cluster in. */
    environment: { PATH: `${programs}${delimiter}${process.env.PATH}`, HOME: folder },
    /** The administrator's. */
    kubeconfig: kubeconfigOf('admin'),
    kubeconfigOf,
    auditLog: join(folder, 'audit.log'),
    kubectl,
    create: (items: object[]) =>
      kubectl(['create', '--validate=false', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items })),
    /** An upgrade in place: another API server on the same data. */
    async restart(from: string) {
      await end('kube-apiserver');
      await startApiServer(from);
    },
    stopEtcd: () => end('etcd'),
    stop,
  };
}
