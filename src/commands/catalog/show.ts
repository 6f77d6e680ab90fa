import { Args, Command } from '@oclif/core';
import { chosenFormat, formatFlags, kubesprayFlag } from '../flags.js';
import { answer, terminal } from '../output.js';

export class CatalogShow extends Command {
  static override summary = 'Show what a Kubespray release accepts and installs.';
  static override examples = [
    'kplan catalog show v2.28.1',
    'kplan catalog show 2.31 --json',
    'kplan catalog show HEAD --kubespray ../kubespray',
  ];
  static override args = {
    ref: Args.string({
      required: true,
      ignoreStdin: true,
      description: 'A tag, a line, master, a commit or release branch; with --kubespray, any of its refs.',
    }),
  };
  static override flags = { ...kubesprayFlag, ...formatFlags('table', 'json') };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(CatalogShow);
    const { loadRelease } = await import('../../catalog/open.js');
    const { openRepositoryCatalog } = await import('../../workspace/open-catalog.js');
    const { describeRelease } = await import('../../features/catalog/describe.js');
    const catalog = await openRepositoryCatalog();
    const knowledge = (await import('../../workspace/load-knowledge.js')).loadKnowledge(catalog);
    const release = describeRelease(await loadRelease(catalog, args.ref, flags.kubespray), knowledge);
    const { releaseForTerminal } = await import('../../features/catalog/render.js');
    await answer(release, chosenFormat(flags), {
      table: () => releaseForTerminal(release, knowledge.components, terminal()),
    });
  }
}
