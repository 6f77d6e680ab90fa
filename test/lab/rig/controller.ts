import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { addressOf, ANSIBLE_BIN, BIN, CHECKOUT, COLLECTIONS, KIT, REPOSITORY, WORK } from '../layout.js';
import { JOURNAL } from './journal.js';
import type { Network } from './network.js';
import { Process } from './process.js';

export const FACT_CACHE = join(WORK, 'fact-cache');
export const KUBECONFIG = join(WORK, 'kubeconfig');
export const CONTROLLER_KEY = join(WORK, 'key');

const PROGRAMS = { PATH: `${BIN}:${ANSIBLE_BIN}:/usr/sbin:/usr/bin:/sbin:/bin`, ANSIBLE_COLLECTIONS_PATH: COLLECTIONS };

/** An emulated kernel can lock up. Without this, ssh would wait for that node until the test's time is over. */
const KEEP_ALIVE = ['ServerAliveInterval=30', 'ServerAliveCountMax=10'].map((option) => `-o${option}`);

/** Nothing comes from the environment of whoever runs the lab. */
const ENVIRONMENT = {
  ...PROGRAMS,
  LANG: 'C.UTF-8',
  HOME: WORK,
  TMPDIR: join(WORK, 'tmp'),
  KUBECONFIG,
  PYTHON: join(KIT, 'controller/python'),
  PYTHONPYCACHEPREFIX: join(WORK, 'pycache'),
  LAB_JOURNAL: JOURNAL,
  ANSIBLE_CACHE_PLUGIN_CONNECTION: FACT_CACHE,
  ANSIBLE_CALLBACK_PLUGINS: join(KIT, 'controller/callbacks'),
  ANSIBLE_HOST_KEY_CHECKING: 'false',
  ANSIBLE_PIPELINING: 'true',
  ANSIBLE_PRIVATE_KEY_FILE: CONTROLLER_KEY,
  ANSIBLE_SSH_CONTROL_PATH_DIR: '/dev/shm/ssh',
  ANSIBLE_SSH_EXTRA_ARGS: KEEP_ALIVE.join(' '),
};

const SSH_OPTIONS = [
  'BatchMode=yes',
  'ConnectTimeout=120',
  'StrictHostKeyChecking=no',
  'UserKnownHostsFile=/dev/null',
  'LogLevel=ERROR',
].map((option) => `-o${option}`);

/** The operator's machine. It runs as nobody in the lab's network, and can write only its own folder. */
export class Controller {
  constructor(protected readonly network: Network) {}

  start(command: readonly string[], { cwd = REPOSITORY, title = command.join(' '), isQuiet = false } = {}): Process {
    const environment = Object.entries(ENVIRONMENT).map(([name, value]) => `${name}=${value}`);
    const confined = [join(KIT, 'controller/confine'), WORK, 'env', '-i', ...environment, ...command];
    return new Process(this.network.spawn(confined, cwd), title, isQuiet);
  }

  /** Gives the standard output, and throws if the command fails. */
  run(...command: string[]): Promise<string> {
    return this.start(command).succeeds();
  }

  /** Starts a Bash script on a node, as root. Its output may hold the node's keys, and so stays out of the log. */
  startOn(node: string, script: string): Process {
    const ssh = [
      'ssh',
      '-F',
      '/dev/null',
      '-i',
      CONTROLLER_KEY,
      ...SSH_OPTIONS,
      ...KEEP_ALIVE,
      `root@${addressOf(node)}`,
    ];
    const remote = `bash -ec '${script.replaceAll("'", String.raw`'\''`)}'`;
    return this.start([...ssh, remote], { title: `${node}: ${script}`, isQuiet: true });
  }

  runOn(node: string, script: string): Promise<string> {
    return this.startOn(node, script).succeeds();
  }
}

/** A rehearsal needs no node, so it gets no network at all. */
export function startOffline(command: readonly string[]): Process {
  const sandbox = process.env.KPLAN_SANDBOX ?? join(CHECKOUT, '.ci/sandbox');
  return new Process(spawn(sandbox, [WORK, ...command], { cwd: REPOSITORY, env: PROGRAMS }), command.join(' '));
}
