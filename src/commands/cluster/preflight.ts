import { Command, Flags } from '@oclif/core';
import { chosenFormat, formatFlags } from '../flags.js';
import { answerAsGate } from '../output.js';
import { askingFlags, nodesFlag, splitArguments } from './flags.js';

export class Preflight extends Command {
  static override summary = 'Ask a cluster whether it can take its next run: health, drains, removed APIs and drift.';
  static override description =
    'Only reads, through kubectl. Exits 1 when the run has a blocker, and 2 when too little could be read.';
  static override examples = [
    { description: 'The pending run, else the next', command: 'kplan preflight --cluster prod --context prod' },
    { description: 'With no inventory', command: 'kplan preflight --from-tag v2.28.1 --serial 1' },
    {
      description: 'With your manifests and an audit log',
      command: 'kplan preflight --manifests deploy/ --audit-log audit.log.gz',
    },
    {
      description: 'From a file, for a dashboard',
      command: 'kplan preflight --snapshot before.json --format prometheus',
    },
  ];
  static override flags = {
    ...askingFlags,
    ...nodesFlag,
    serial: Flags.string({ helpValue: 'N|N%', description: "Workers drained at once. Kubespray's default is 20%." }),
    manifests: Flags.string({
      multiple: true,
      helpValue: 'PATH',
      description: 'Manifests, templates or playbooks to search for removed APIs; a folder, or - for stdin.',
    }),
    'audit-log': Flags.string({
      multiple: true,
      helpValue: 'FILE',
      description: "The API server's audit log, to name the clients of removed APIs. It may be gzipped.",
    }),
    before: Flags.string({
      helpValue: 'FILE',
      description: 'A snapshot from before a half-done run, to tell which nodes it cordoned.',
    }),
    strict: Flags.boolean({ description: 'Exit 1, not 2, where the drains could not be checked.' }),
    ...formatFlags('terminal', 'markdown', 'json', 'prometheus'),
  };

  async run(): Promise<void> {
    const [own, ansibleArgs] = splitArguments(this.argv);
    const { flags } = await this.parse(Preflight, own);
    const format = chosenFormat(flags);
    const { askPreflight, preflightForPrometheus, summaryRenderers, requestFromFlags, summarizePreflight } =
      await import('./asking.js');
    const { serial, manifests, 'audit-log': auditLogs, before, verbose } = flags;
    const result = await askPreflight(await requestFromFlags(flags, ansibleArgs), {
      serial,
      manifests,
      auditLogs,
      before,
    });
    const isUnread = result.notChecked.some(
      ({ code, affectsVerdict }) => code === 'cluster-not-read' && affectsVerdict,
    );
    const renderers = {
      ...summaryRenderers(() => summarizePreflight(result, verbose), verbose),
      prometheus: preflightForPrometheus,
    };
    await answerAsGate(result, format, renderers, flags.strict && isUnread ? 1 : 2);
  }
}
