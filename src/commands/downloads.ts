import { Command, Flags } from '@oclif/core';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, printAside, statusOf, terminal, unmasked } from './output.js';

export class ListDownloads extends Command {
  static override summary = 'List the files and images that each run fetches, for a mirror.';
  static override description =
    'Needs a clone of Kubespray, and no Ansible. It contacts nothing without --check, and then exits 1 when the mirror lacks an item or does not answer.';
  static override examples = [
    { description: 'For every run of the plan', command: 'kplan downloads --cluster prod --kubespray ../kubespray' },
    {
      description: 'A script that copies what is new',
      command: 'kplan downloads --new-only --format script > copy.sh',
    },
    { description: 'Is the mirror ready?', command: 'kplan downloads --check --ca-file mirror-ca.pem' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('table', 'json', 'files', 'images', 'script'),
    'new-only': Flags.boolean({ description: 'Leave out what the cluster has from the run before.' }),
    check: Flags.boolean({ description: 'Ask the mirror for each item.' }),
    'ca-file': Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      dependsOn: ['check'],
      helpValue: 'FILE',
      description: "The certificate of the mirror's authority.",
    }),
    timeout: Flags.integer({ min: 1, max: 3600, default: 15, helpValue: 'SECONDS', description: 'For each request.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ListDownloads);
    const format = chosenFormat(flags) ?? 'table';
    const { openWorkspace } = await import('./workspace.js');
    const { listDownloads } = await import('../features/downloads/downloads.js');
    const { downloadsForTerminal, plainList, reportForTerminal } = await import('../features/downloads/render.js');
    const { downloadsScript } = await import('../features/downloads/script.js');
    const check = flags.check ? { timeoutSeconds: flags.timeout, caFiles: flags['ca-file'] ?? [] } : undefined;
    const { result, needs } = await listDownloads(await openWorkspace(flags), { newOnly: flags['new-only'], check });
    await answer(
      result,
      format,
      {
        table: () => downloadsForTerminal(result, flags.verbose, terminal()),
        files: () => plainList(result, 'files').join('\n'),
        images: () => plainList(result, 'images').join('\n'),
        script: () => unmasked(downloadsScript(needs)),
      },
      statusOf(result),
    );
    if (format !== 'json' && format !== 'table')
      reportForTerminal(result, flags.verbose, terminal()).flat().forEach(printAside);
  }
}
