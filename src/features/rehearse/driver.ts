import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { KplanError, messageOf } from '../../model/errors.js';
import { parseJson } from '../../model/json.js';
import { packageFolder } from '../../model/package-root.js';
import type { Step } from '../../model/progress.js';
import { OWN_TO_A_HOST } from './host-kinds.js';

// The other side of these types is driver/report.py.

export interface Failure {
  level: 'certain' | 'likely' | 'unknown' | 'controller' | 'window';
  kind: 'assert' | 'error' | 'invalid' | 'driver';
  place: string;
  task: string;
  message: string;
  afterDrain: boolean;
  reads: string[];
  conditionReads: string[];
  hosts: string[];
}

export interface RenderedFile {
  host: string;
  path: string;
  place: string;
  /** In one spelling, whatever its quoting and order were. */
  content: string;
  reads: string[];
  restarts: string[];
  isCertain: boolean;
  text: string | null;
}

export interface Fetcher {
  host: string;
  /** The hosts that it stands for do not fetch: the task is delegated, or runs once. */
  isAlone: boolean;
}

export interface DriverReport {
  ansible: string;
  /** Followers whose variables lead to other tasks than their leader's. With any, the report is not whole. */
  strays: string[];
  /** What a guard stopped, in words that follow "does not". */
  refused: string[];
  /** The lookups that were not run. */
  stoodIn: string[];
  /** Values from the environment and from files. */
  lookedUp: string[];
  readsToml: boolean;
  evaluated: number;
  unknown: number;
  failures: Failure[];
  files: RenderedFile[];
  fetchedFiles: (Fetcher & { url: string; checksum: string })[];
  pulledImages: (Fetcher & { name: string })[];
}

export interface DriverRequest {
  /** The only folder that it may write. */
  private: string;
  kubespray: string;
  arguments: string[];
  vaultPasswords: readonly string[];
  passiveHosts: string[];
  droppedHosts: string[];
  leaders: Record<string, string>;
  facts: Record<string, object>;
  hashBehaviour: string;
  allowsBrokenConditionals: boolean;
}

export function findOnPath(name: string, folders: string = process.env.PATH ?? ''): string | undefined {
  return folders
    .split(delimiter)
    .flatMap((folder) => (folder ? resolve(folder, name) : []))
    .find((path) => existsSync(path));
}

/** ansible-playbook, and the Python that has it. `folder` is from `--ansible`. */
export async function findAnsible(folder: string | undefined): Promise<{ program: string; python: string }> {
  const program = findOnPath('ansible-playbook', folder && [folder, join(folder, 'bin')].join(delimiter));
  const missing = (cause: string): KplanError =>
    new KplanError(
      'missing-program',
      `${cause} Install the release's requirements.txt, and pass --ansible the folder with ansible-playbook.`,
    );
  if (!program)
    throw missing(
      `A rehearsal needs Ansible, and there is no ansible-playbook ${folder ? `in ${folder}` : 'on PATH'}.`,
    );
  const named = /^#!\s*(\/\S*python[\d.]*)\s/.exec(readFileSync(program, 'utf8'))?.[1];
  if (named) return { program, python: named };
  // A shim or a wrapper hides it.
  const asked = promisify(execFile)(program, ['--version'], { cwd: '/' });
  const { stdout } = await asked.catch((error: unknown) => {
    throw missing(`${program} --version failed: ${messageOf(error)}`);
  });
  const python = /python version = .*\((\/[^()]+)\)$/m.exec(stdout)?.[1];
  if (!python) throw missing(`${program} does not say which Python it uses.`);
  return { program, python };
}

/** Never from an ansible.cfg, which could name the repository's own code. */
export function collectionFolders(): string[] {
  const given = process.env.ANSIBLE_COLLECTIONS_PATH ?? process.env.ANSIBLE_COLLECTIONS_PATHS;
  return (
    given?.split(delimiter).map((folder) => resolve(folder)) ?? [
      join(homedir(), '.ansible/collections'),
      '/usr/share/ansible/collections',
    ]
  );
}

function environmentFor(request: DriverRequest, driver: string): NodeJS.ProcessEnv {
  const temporary = join(request.private, 'tmp');
  mkdirSync(temporary, { recursive: true });
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^_?ANSIBLE_/.test(name))),
    LC_ALL: 'C.UTF-8',
    TMPDIR: temporary,
    PYTHONHASHSEED: '0',
    ANSIBLE_HOME: temporary,
    ANSIBLE_LOCAL_TEMP: temporary,
    // With none of Kubespray's own settings, the facts stay in memory and no log or plugin is opened.
    ANSIBLE_CONFIG: join(driver, 'ansible.cfg'),
    ANSIBLE_ROLES_PATH: join(request.kubespray, 'roles'),
    ANSIBLE_LIBRARY: ['library', 'plugins/modules'].map((name) => join(request.kubespray, name)).join(delimiter),
    ANSIBLE_COLLECTIONS_PATH: collectionFolders().join(delimiter),
    ANSIBLE_HASH_BEHAVIOUR: request.hashBehaviour,
    ANSIBLE_ALLOW_BROKEN_CONDITIONALS: String(request.allowsBrokenConditionals),
  };
}

/** The report, or why there is none, in words that follow "because". */
export async function runDriver(
  python: string,
  request: DriverRequest,
  onPlay: (name: string, step: Step) => void,
  signal: AbortSignal,
): Promise<DriverReport | { error: string }> {
  const driver = packageFolder('driver', request.private);
  const child = spawn(python, ['-B', join(driver, 'rehearse.py')], {
    cwd: request.private,
    env: environmentFor(request, driver),
    stdio: ['pipe', 'pipe', process.env.KPLAN_DEBUG ? 'inherit' : 'ignore'],
    signal,
    killSignal: 'SIGKILL',
  });
  const ended = once(child, 'close').then(
    ([status, killedBy]) => `Python ended with ${String(killedBy ?? `status ${status}`)}`,
    messageOf,
  );
  const input = { ...request, collections: collectionFolders(), ownToAHost: OWN_TO_A_HOST.source };
  // A driver that has died is reported by how it ended.
  child.stdin?.on('error', () => {}).end(JSON.stringify(input));
  const copies = join(request.private, 'files');
  let result: DriverReport | { error: string } | undefined;
  for await (const line of createInterface({ input: child.stdout! })) {
    // Paths are shown as they are on this machine, and are then alike on both sides.
    const text = line.replaceAll(copies, '').replaceAll(`${request.kubespray.replace(copies, '')}/`, '');
    const { play, step, report, error } = (parseJson(text) ?? {}) as {
      play?: string;
      step?: Step;
      report?: DriverReport;
      error?: string;
    };
    if (play !== undefined) onPlay(play, step!);
    result = report ?? (error === undefined ? result : { error });
  }
  const how = await ended;
  if (!result || 'error' in result || result.strays.length === 0) return result ?? { error: how };
  const { strays } = result;
  const leaders = Object.fromEntries(Object.entries(request.leaders).filter(([host]) => !strays.includes(host)));
  return runDriver(python, { ...request, leaders }, onPlay, signal);
}
