import type { Rule } from './cause.js';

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
