import { shellWord } from '../../../model/shell.js';
import { phraseFor, runtimeLog, type Rule } from './cause.js';
import { silentRuntime } from './waits.js';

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
      /No [Pp]ackage (?:matching )?'?([\w.+:=~*-]+)'? (?:is available|available|found)|Unable to locate package (\S+)|Version '([^']+)' for '[^']+' was not found|no available installation candidate for (\S+)|Package '(\S+)' has no installation candidate|(?:filtering|No match) for argument: (\S+)/,
    say: ([, ...names], { host }) => ({
      message: `No package repository of ${host} has ${names.find(Boolean)}.`,
      remedy: 'Check its repositories, and that this release supports its operating system.',
      onNode: ['cat /etc/os-release'],
    }),
  },
  {
    code: 'package-not-installed',
    error:
      /Failed to update apt cache|apt cache update failed|Failed to download metadata for repo|Cannot find a valid baseurl|[EW]: ?Failed to fetch |does not have a Release file|NO_PUBKEY|Failure talking to yum|Failed to download packages|Conflicting values set for option Signed-By|Failed to validate GPG signature|Unknown error occurred.*repomd|Cannot retrieve (?:repository metadata|metalink)|apt-get \S*update.* failed/,
    say: (_, { host }) => ({
      message: `The package manager of ${host} cannot use one of its repositories.`,
      remedy:
        'Run its update there (apt-get update, dnf makecache), and correct or remove the repository that it names.',
    }),
  },
  {
    code: 'package-not-installed',
    error:
      /unmet dependencies|held broken packages|Depsolve Error|Held packages were changed|Packages were downgraded|Sub-process \S*dpkg returned an error|Transaction (?:check|test) error|was supposed to be installed but is not|have pending transactions|^Error: Package: |conflicts with \S+ provided by/im,
    say: (_, { host }) => ({
      message: `The package manager of ${host} cannot install the packages beside those that it has.`,
      remedy: 'Resolve the conflict that the error names, on the node.',
    }),
  },
  {
    code: 'node-python-unfit',
    error:
      /python[\d.]*: (?:command )?not found|python[\d.]*: No such file|you probably need to set the interpreter|module interpreter '[^']+' was not found|future feature annotations is not defined|requires (?:a minimum of )?Python[\w .]* (?:or newer on the target|version)|Could not import the (?:dnf|libdnf5) python module|python3?-apt must be installed|python bindings \(libselinux-python\)|Failed to import the required Python library \((?!netaddr|jmespath)/,
    say: (_, { host }) => ({
      message: `${host} has no Python that this Ansible and this task can use.`,
      remedy: 'Install a newer Python with its package bindings there, or correct ansible_python_interpreter.',
      onNode: ['ls /usr/bin/python* /usr/libexec/platform-python*'],
    }),
  },
  {
    code: 'service-not-started',
    error: /Unit (?:file )?(\S+) is masked/,
    say: ([, unit = ''], { host }) => ({
      message: `${unit} is masked on ${host}, as a removed package may leave it.`,
      remedy: `Run \`systemctl unmask -- ${shellWord(unit)}\` there.`,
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
    code: 'program-unfit',
    error: /client version ([\d.]+) is too (new|old)/,
    say: ([, version, age], { host }) => ({
      message: `A Docker client on ${host} speaks the API ${version}, which is too ${age} for the daemon there.`,
      remedy: 'Choose versions of Docker, its command line and cri-dockerd that suit each other.',
      onNode: ['docker version'],
    }),
  },
  {
    code: 'service-not-started',
    error:
      /container runtime is not running|unknown service runtime\.v1|cannot access containerd socket|Cannot connect to the Docker daemon|(?:containerd|crio|cri-dockerd)\.sock\b.{0,40}(?:no such file|connection refused|deadline exceeded|timeout)/,
    say: (_, asked) => silentRuntime(asked),
  },
  {
    code: 'pod-not-removed',
    task: /Remove .*container|Restart kube-|Delete .*containers|remove all cri|^$/i,
    error: /StopPodSandbox|RemovePodSandbox|(?:stopping|removing) the pod sandbox/,
    say: (_, asked) => ({
      message: `The container runtime of ${asked.host} could not remove a pod${
        phraseFor(asked.stop.text.errors, [
          [/failed to destroy network/, ': the network plugin failed to take its network down'],
          [/DeadlineExceeded|deadline exceeded/, ' in time'],
          [/NotFound/, ', which had gone in the meantime'],
        ]) ?? ''
      }.`,
      onNode: ['crictl pods', runtimeLog(asked)],
      isSymptom: true,
    }),
  },
  {
    code: 'kernel-unfit',
    error: /modprobe: (?:FATAL: Module (\S+) not found|ERROR: could not insert '([^']+)')/,
    say: ([, ...names], { host }) => ({
      message: `The kernel of ${host} cannot load the module ${names.find(Boolean)}.`,
      remedy:
        'Install the modules of the kernel that runs, or reboot if it was updated. A container needs them from its host.',
      onNode: ['uname -r', 'ls /lib/modules'],
    }),
  },
  {
    code: 'kernel-unfit',
    error: /sysctl: (?:cannot stat (\S+):|(?:permission denied on|setting) key \\*["']([\w./-]+))/,
    say: ([, missing, refused], { host }) => ({
      message: `The kernel of ${host} ${missing ? `has no ${missing}` : `refuses the value of ${refused}`}.`,
      remedy: missing
        ? 'Load the module that has it, or take the line out. The task reloads the whole file, so the line may be an old one.'
        : 'Correct the value. A container cannot change most sysctls.',
      onNode: ['uname -r', 'cat /etc/sysctl.conf /etc/sysctl.d/*.conf'],
    }),
  },
  {
    code: 'program-unfit',
    error:
      /Exec format error|line 1: .<(?:html|!DOCTYPE|\?xml)|cannot execute binary file|version .(GLIBC_[\d.]+). not found|error while loading shared libraries: ([\w.+-]+)|undefined symbol: (\w+)/i,
    say: ([, ...names], { host }) => {
      const lacking = names.find(Boolean);
      return {
        message: lacking
          ? `A program needs ${lacking}, which the libraries of ${host} do not have.`
          : `A program on ${host} is for another architecture, or is no program at all.`,
        remedy: lacking
          ? 'Update that library or the operating system, or choose a version of the program that suits it.'
          : 'Check its download address, and image_arch.',
        onNode: ['uname -m', 'cat /etc/os-release'],
      };
    },
  },
  {
    code: 'out-of-memory',
    error: /Cannot allocate memory|^MemoryError|runtime: out of memory/m,
    say: (_, { host }) => ({ message: `${host} has run out of memory.`, onNode: ['free -m'] }),
  },
];
