import { shellWord } from '../../../model/shell.js';
import type { Rule } from './cause.js';

/** Many deeper causes end in these words, so they come last. */
export const FILE_RULES: readonly Rule[] = [
  {
    code: 'program-missing',
    error:
      /([\w./-]+): command not found|sh: (?:line )?\d+: ([\w./-]+): (?:not found|No such file)|No such file or directory: b?'([\w./-]*bin\/[\w.-]+|[\w-]+)'|Failed to find required executable \\*"?([\w.-]+)|"([\w.-]+)\\*": executable file not found|fork\/exec (\S+): no such file|^\[Errno 2\] [^:\n]*$/m,
    say: ([, ...names], { host, stop }) => {
      // Python 2 does not name the program, and words the error in the node's language.
      const name = names.find(Boolean) ?? /^[\w./-]+(?= |$)/.exec(stop.text.command)?.[0];
      if (name === undefined) return undefined;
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
      /Read-only file system|\[Errno (?:13|30)\]|Permission denied|Operation not permitted|are you root|you need to be root|superuser privileges|Interactive authentication required|Destination \S+ not writable/i,
    say: ([shown], { host }) => ({
      message: `The task ${/read-only|30/i.test(shown) ? 'writes to a file system that is read-only' : 'lacks a permission'} on ${host}.`,
      remedy: /read-only|30/i.test(shown)
        ? undefined
        : 'Check that the playbook runs with --become, and the owner of what the error names.',
      isSymptom: true,
    }),
  },
  {
    code: 'file-missing',
    error:
      /(?:Source|Path|Destination directory|file \()\s?'?([^\s')]+)[')]? (?:does not exist|not found|is absent)|Could not find or access '([^']+)'|file not found: (\S+)|(\/[^\s':"]{1,300})['"]?: no such file|No such file or directory: [bu]?'(\/[^']+)'|tar: (\S+): Cannot stat|Error while linking: \[Errno 2\]/i,
    say: ([shown, ...names], { host }) => ({
      message: `${names.find(Boolean) ?? 'The file to link to'} is missing ${shown.startsWith('Could not find') ? 'on the controller' : `on ${host}`}. This log does not show why.`,
      remedy: names.some((name) => /\/(?:admin\.conf|\.kube\/config)$/.test(name ?? ''))
        ? 'It is written when a control-plane node is set up, so that has not finished on this host.'
        : 'If an earlier task makes it, that task was skipped or ran on another host, as under --check, --tags or --limit. A reboot empties /tmp.',
      isSymptom: true,
    }),
  },
  {
    code: 'file-in-the-way',
    error:
      /refusing to convert (?:from|between) \w+ (?:to|and) \w*link for ([^\s"]+)|the directory (\S+) is not empty, refusing|(\/\S+) already exists as a/,
    say: ([, ...names], { host }) => {
      const path = names.find(Boolean)!;
      return {
        message: `${path} exists on ${host}, and is not the kind of file that Kubespray makes there.`,
        remedy: path.endsWith('/kubernetes/pki')
          ? 'kubeadm by itself makes that folder, so the host may belong to another cluster. Its keys may be in use: do not delete it unseen.'
          : 'Find out what made it, and move it away.',
        onNode: [`ls -ld -- ${shellWord(path)}`],
      };
    },
  },
  {
    code: 'file-in-the-way',
    error: /Text file busy|Device or resource busy/i,
    say: ([shown], { host }) => ({
      message: `A file that the task replaces on ${host} is ${/^Text/i.test(shown) ? 'a program that is running' : 'mounted or in use'}.`,
      remedy: 'Stop or unmount what uses the file that the error names.',
    }),
  },
  {
    code: 'archive-not-unpacked',
    error:
      /Failed to find handler for \\*"([^"\\]+)|not in gzip format|Unexpected EOF in archive|gzip: .*unexpected end of file/,
    say: ([shown, path], { host, stop }) => {
      const isDamaged = !shown.startsWith('Failed') || /gzip format|not a tar|Unexpected EOF/i.test(stop.text.errors);
      return {
        message: `${host} cannot unpack ${path ?? 'an archive'}: ${isDamaged ? 'the file is damaged, or is no archive' : 'it lacks GNU tar or unzip, or the file is damaged'}.`,
        remedy: `${isDamaged ? '' : 'Install them. '}Delete a damaged file, also from the download cache, so that it is fetched again.`,
        isSymptom: !isDamaged,
      };
    },
  },
  {
    code: 'account-missing',
    error: /(?:chown|chgrp) failed: failed to look up (user|group) (\S+)/,
    say: ([, kind, name], { host }) => ({
      message: `${host} has no ${kind} ${name}, which is to own a file.`,
      remedy:
        'Kubespray adds its own accounts early in the playbook, so --tags may have skipped that. Otherwise add it.',
      isSymptom: true,
    }),
  },
];
