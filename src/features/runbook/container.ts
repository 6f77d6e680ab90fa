import { posix } from 'node:path';
import { relocateArguments, valuesOf } from '../../ansible/arguments.js';
import { surely } from '../../ansible/reading.js';
import { isTrue, toText } from '../../ansible/value.js';
import type { Environment } from '../../repository/ansible-config.js';
import { isWithin } from '../../repository/files/paths.js';
import { relocateSetting } from '../../run/ansible-environment.js';
import { IMAGE_FOLDER } from '../../run/playbook-folder.js';
import type { RunContext } from './request.js';
import type { Word } from './runbook.js';
import { SSH_CONFIG } from './ssh-files.js';

const ASKS = /^(-[bvCD]*[kKJ]|--ask-|--step$)|(^|[@=])prompt$/;
const CONFIRMATIONS = ['upgrade_node_confirm', 'upgrade_node_post_upgrade_confirm'];

/** `--mount` takes a line of CSV. */
function bind(path: string): string[] {
  const field = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return ['--mount', ['type=bind', `source=${path}`, `target=${path}`].map(field).join(',')];
}

/** ssh refuses a configuration in root's home that another user owns, and reads the system's whoever owns it. */
function fromHome(path: string): Word[] {
  const target = path === SSH_CONFIG ? '/etc/ssh/ssh_config' : `/root/${path}`;
  return ['--volume', { variable: 'HOME', suffix: `/${path}:${target}:ro` }];
}

const AGENT = '/run/ssh-agent';
const KEY_VARIABLES = ['ansible_ssh_private_key_file', 'ansible_private_key_file'];
/** The settings whose files Ansible reads. It makes those of the others itself. */
const READ_FROM_DISK = /_(?:CONFIG|FILE|LIST|ARGS|PLUGINS)$/;

/** Every path that the arguments, the settings and the inventory's keys name. */
function pathsNamed({ after, knowledge }: RunContext, environment: Environment, args: readonly string[]): string[] {
  const inventories = valuesOf(args, '--inventory');
  const paths = new Set<string>();
  const note = (path: string): string => {
    // An inventory's variables lie beside its hosts file.
    paths.add(inventories.includes(path) && posix.extname(path) !== '' ? posix.dirname(path) : path);
    return path;
  };
  relocateArguments(args, note);
  for (const [name, value = ''] of Object.entries(environment))
    if (READ_FROM_DISK.test(name)) relocateSetting(knowledge.ansibleSettings, name, value, note);
  for (const reading of KEY_VARIABLES.flatMap((name) => after.read(name, after.clusterHosts)))
    if (reading.status === 'known' && !reading.secret) note(toText(reading.value));
  return [...paths];
}

/** The repository and those paths, at the same places as outside, and what ssh needs. */
function mounts({ root, sshFiles }: RunContext, paths: readonly string[]): Word[] {
  const outside = paths.filter((path) => posix.isAbsolute(path) && !isWithin(path, root));
  const atHome = paths.flatMap((path) => (path.startsWith('~/') ? path.slice(2) : []));
  return [
    ...[root, ...outside].flatMap(bind),
    ...[...new Set([...atHome, ...sshFiles])].flatMap(fromHome),
    { option: '--volume', variable: 'SSH_AUTH_SOCK', suffix: `:${AGENT}` },
  ];
}

/** The variables that the inventory reads with `lookup('env')`. */
function lookedUp({ after }: RunContext): string[] {
  const templates = after
    .templates()
    .map(({ value }) => toText(value))
    .join(' ');
  const names = [...templates.matchAll(/\(\s*\\?["'](?:ansible\.builtin\.)?env\\?["']\s*,\s*\\?["'](\w+)/g)].map(
    ([, name = '']) => name,
  );
  return [...new Set(names)].filter((name) => name !== 'PATH' && name !== 'HOME');
}

function asksQuestions({ options, after }: RunContext, args: readonly string[]): boolean {
  const confirms = CONFIRMATIONS.flatMap((name) => after.read(name)).some((reading) => surely(reading, isTrue));
  return options.confirm === true || confirms || args.some((argument) => ASKS.test(argument));
}

export function inContainer(
  context: RunContext,
  image: Word,
  environment: Environment,
  argv: readonly string[],
): Word[] {
  const settings = Object.entries({ ...environment, SSH_AUTH_SOCK: AGENT }).map(([name, value]) => `${name}=${value}`);
  return [
    'docker',
    'run',
    '--rm',
    ...(asksQuestions(context, argv) ? ['--interactive', '--tty'] : []),
    ...mounts(context, pathsNamed(context, environment, argv)),
    ...[...settings, ...lookedUp(context)].flatMap((each) => ['--env', each]),
    '--workdir',
    IMAGE_FOLDER,
    image,
    ...argv,
  ];
}
