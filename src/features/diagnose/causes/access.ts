import { phraseFor, type Rule } from './cause.js';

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
      /No space left on device|\[Errno 28\]|Disk quota exceeded|don't have enough free space|more space (?:needed )?on the \S+ filesystem/i,
    say: (_, { host }) => ({
      message: `A disk of ${host} is full, or has no inodes left.`,
      remedy: 'Free some space. Old downloads are in /tmp/releases, and old etcd backups in /var/backups.',
      onNode: ['df -h', 'df -i'],
    }),
  },
  {
    code: 'login-refused',
    error:
      /Permission denied \((?:publickey|password|gssapi|keyboard)|Invalid\/incorrect (?:username\/)?password|Too many authentication failures|Host key verification failed|you must install the sshpass|^Failed to authenticate:/m,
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
  {
    code: 'host-unreachable',
    task: /not pingable/,
    error: /100% packet loss|Network is unreachable/,
    say: (_, { host }) => ({
      message: `${host} gets no answer to a ping of its access_ip.`,
      remedy: 'Correct access_ip or ip. Where a firewall drops pings on purpose, set ping_access_ip: false.',
      onNode: ['ip -brief address'],
    }),
  },
];
