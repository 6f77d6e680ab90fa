import { shellWord } from '../../../model/shell.js';
import { phraseFor, runtimeLog, type Rule } from './cause.js';

const CONNECTION: readonly [RegExp, string][] = [
  [/Could not resolve hostname|Name or service not known/, 'its name does not resolve'],
  [/Connection refused/, 'nothing listens on its SSH port'],
  [/No route to host|Network is unreachable/, 'there is no route to it'],
  [/timed out|Timeout/i, 'it does not answer'],
  [/closed|reset by peer|Broken pipe|Data could not be sent/i, 'the connection was lost'],
];

/** The connection, the disk and the login come first, because any task fails for them. */
export const ACCESS_RULES: readonly Rule[] = [
  {
    code: 'disk-full',
    error:
      /No space left on device|Disk quota exceeded|don't have enough free space|more space (?:needed )?on the \S+ filesystem/i,
    say: (_, { host }) => ({
      message: `A disk of ${host} is full, or has no inodes left.`,
      remedy: 'Free some space. Old downloads are in /tmp/releases, and old etcd backups in /var/backups.',
      onNode: ['df -h', 'df -i'],
    }),
  },
  {
    code: 'login-refused',
    error:
      /Permission denied \((?:publickey|password|gssapi|keyboard)|Invalid\/incorrect (?:username\/)?password|Too many authentication failures|Host key verification failed|you must install the sshpass|Failed to authenticate/,
    say: ([shown], { host }) => ({
      message: `Ansible could not log in to ${host} over SSH.`,
      remedy: shown.startsWith('Host key')
        ? 'Check its host key, and correct known_hosts.'
        : shown.includes('sshpass')
          ? 'Install sshpass on the controller, or log in with a key.'
          : 'Check the user and the key: ansible_user, --user and --private-key.',
    }),
  },
  {
    code: 'login-refused',
    error:
      /(?:Missing|Incorrect) sudo password|sudo: a password is required|is not in the sudoers file|waiting for privilege escalation prompt/,
    say: ([shown], { host, stop }) => ({
      message: `Ansible could not become root on ${host === 'localhost' ? 'the controller' : host}.`,
      remedy: shown.startsWith('waiting')
        ? 'sudo did not answer in time. Check the load, and that the host resolves its own name.'
        : `Pass --ask-become-pass, or allow sudo without a password${stop.ranOn === 'localhost' ? ' on the controller' : ''}.`,
    }),
  },
  {
    code: 'host-unreachable',
    error: /^/,
    say: (_, { stop, host }) => {
      if (!stop.isUnreachable) return undefined;
      const why = phraseFor(stop.text.all, CONNECTION);
      const noFolder = /Failed to create temporary directory/.test(stop.text.all);
      return {
        message: noFolder
          ? `Ansible could not make its temporary folder on ${host}.`
          : `Ansible could not reach ${host}${why ? `: ${why}` : ''}.`,
        remedy: noFolder
          ? "Check that the login works, and that the user's home can be written and is not full."
          : 'Check that it is up, its ansible_host, and that you can log in with ssh.',
        onNode: ['uptime', noFolder ? 'df -h ~' : 'journalctl -p err --no-pager -n 50'],
      };
    },
  },
];

export const NODE_RULES: readonly Rule[] = [
  {
    code: 'package-lock-held',
    error:
      /(?:Could not get|Unable to acquire the dpkg frontend|Failed to) lock|Unable to lock (?:the admin|directory)|lockfile is held by another|holding the yum lock|System management is locked|dpkg frontend (?:lock )?(?:is|was) locked|dpkg was interrupted/,
    say: ([shown], { host, stop }) => {
      if (shown.includes('interrupted'))
        return {
          message: `An earlier package run on ${host} was cut off.`,
          remedy: 'Run `dpkg --configure -a` there.',
        };
      const holder = /held by process (\d+(?: \([\w.-]+\))?)/.exec(stop.text.errors)?.[1];
      return {
        message: `${holder ? `Process ${holder}` : 'Another process'} holds the package manager's lock on ${host}.`,
        remedy: 'Let it finish, and pause automatic updates for the run. Do not delete the lock.',
        onNode: ["ps -eo pid,etime,args | grep -E 'apt|dpkg|unattended|dnf|yum|zypper'"],
      };
    },
  },
  {
    code: 'package-not-installed',
    error:
      /No package (?:matching )?'?([\w.+:=~*-]+)'? (?:is available|available|found)|Unable to locate package (\S+)|Version '([^']+)' for '[^']+' was not found|no available installation candidate for (\S+)|Package '(\S+)' has no installation candidate/,
    say: ([, ...names], { host }) => ({
      message: `No package repository of ${host} has ${names.find(Boolean)}.`,
      remedy: 'Check its repositories, and that this release supports its operating system.',
      onNode: ['cat /etc/os-release'],
    }),
  },
  {
    code: 'package-not-installed',
    error:
      /Failed to update apt cache|apt cache update failed|Failed to download metadata for repo|Cannot find a valid baseurl|Failed to fetch \S+|does not have a Release file|NO_PUBKEY|Failure talking to yum|Failed to download packages|Conflicting values set for option Signed-By|Failed to validate GPG signature/,
    say: (_, { host }) => ({
      message: `The package manager of ${host} cannot use one of its repositories.`,
      remedy:
        'Run its update there (apt-get update, dnf makecache), and correct or remove the repository that it names.',
    }),
  },
  {
    code: 'package-not-installed',
    error:
      /unmet dependencies|held broken packages|Depsolve Error|Held packages were changed|Packages were downgraded|Sub-process \S*dpkg returned an error/i,
    say: (_, { host }) => ({
      message: `The package manager of ${host} cannot install the packages beside those that it has.`,
      remedy: 'Resolve the conflict that the error names, on the node.',
    }),
  },
  {
    code: 'node-python-unfit',
    error:
      /python[\d.]*: (?:command )?not found|python[\d.]*: No such file|you probably need to set the interpreter|module interpreter '[^']+' was not found|future feature annotations is not defined|requires (?:a minimum of )?Python[\w .]* (?:or newer on the target|version)|Could not import the (?:dnf|libdnf5) python module|python3?-apt must be installed|libselinux-python/,
    say: (_, { host }) => ({
      message: `${host} has no Python that this Ansible and this task can use.`,
      remedy: 'Install a newer Python with its package bindings there, or correct ansible_python_interpreter.',
      onNode: ['ls /usr/bin/python* /usr/libexec/platform-python*'],
    }),
  },
  {
    code: 'service-not-started',
    error:
      /Unable to (?:re)?(?:start|load) service ([\w@.-]+)|Job for ([\w@.-]+?)\.service failed|Could not find the requested service ([\w@.-]+)/,
    say: ([shown, ...names], { host }) => {
      const name = names.find(Boolean)!.replace(/\.service$/, '');
      const isMissing = shown.startsWith('Could not find');
      return {
        message: isMissing
          ? `${host} has no service ${name}.`
          : `The service ${name} does not start on ${host}. This log does not show why.`,
        onNode: [
          `systemctl status --no-pager -- ${shellWord(name)}`,
          `journalctl --unit=${shellWord(name)} --no-pager -n 50`,
        ],
        isSymptom: true,
      };
    },
  },
  {
    code: 'service-not-started',
    error:
      /container runtime is not running|unknown service runtime\.v1|cannot access containerd socket|Cannot connect to the Docker daemon|(?:containerd|crio|cri-dockerd)\.sock\b.{0,40}(?:no such file|connection refused|deadline exceeded|timeout)/,
    say: (_, asked) => ({
      message: `The container runtime of ${asked.host} does not answer. This log does not show why.`,
      onNode: [runtimeLog(asked), 'crictl info'],
      isSymptom: true,
    }),
  },
];

/** Many deeper causes end in these words, so they come last. */
export const FILE_RULES: readonly Rule[] = [
  {
    code: 'program-missing',
    error:
      /([\w./-]+): command not found|sh: (?:line )?\d+: ([\w./-]+): (?:not found|No such file)|No such file or directory: b?'([\w./-]*bin\/[\w.-]+|[\w-]+)'|Failed to find required executable \\*"?([\w.-]+)|"([\w.-]+)\\*": executable file not found/,
    say: ([, ...names], { host, stop }) => {
      const name = names.find(Boolean)!;
      const isEtcdInDocker = name.endsWith('docker') && stop.task.role?.startsWith('etcd');
      return {
        message: `${host} has no program ${name}.`,
        remedy: isEtcdInDocker
          ? 'etcd_deployment_type: docker needs Docker. With another container_manager, a new cluster takes host.'
          : 'If Kubespray installs it, the task for that was skipped, as by --tags. Otherwise install it.',
        isSymptom: true,
      };
    },
  },
  {
    code: 'permission-denied',
    error:
      /Read-only file system|Permission denied|Operation not permitted|are you root|you need to be root|superuser privileges|Interactive authentication required|Destination \S+ not writable/i,
    say: ([shown], { host }) => ({
      message: `The task ${/read-only/i.test(shown) ? 'writes to a file system that is read-only' : 'lacks a permission'} on ${host}.`,
      remedy: /read-only/i.test(shown)
        ? undefined
        : 'Check that the playbook runs with --become, and the owner of what the error names.',
      isSymptom: true,
    }),
  },
  {
    code: 'file-missing',
    error:
      /(?:Source|Path|Destination directory|file \()\s?'?([^\s')]+)[')]? (?:does not exist|not found|is absent)|Could not find or access '([^']+)'|file not found: (\S+)|(?:stat|open|access|cat:) '?(\/[^\s':]+)'?: no such file/i,
    say: ([shown, ...names], { host }) => ({
      message: `${names.find(Boolean)} is missing ${shown.startsWith('Could not find') ? 'on the controller' : `on ${host}`}. This log does not show why.`,
      remedy: names.some((name) => name?.endsWith('/admin.conf'))
        ? 'kubeadm writes it when it sets a control-plane node up, so this host is not one yet.'
        : 'If an earlier task makes it, that task was skipped or ran on another host, as under --tags or --limit.',
      isSymptom: true,
    }),
  },
];
