import { Flags, Args, Command } from '@oclif/core';
import { chosenFormat, formatFlags } from '../flags.js';
import { answer, terminal } from '../output.js';

export class CatalogImport extends Command {
  static override summary = 'Add what `kplan catalog export` wrote.';
  static override description = 'A damaged file imports nothing. Data that is older than the one in use is skipped.';
  static override examples = ['kplan catalog import kplan-catalog.json'];
  static override args = {
    file: Args.string({ required: true, ignoreStdin: true, description: 'The exported file.' }),
  };
  static override flags = {
    save: Flags.boolean({
      description: 'Also write the releases to .kplan-catalog/ in this repository, for colleagues and CI.',
    }),
    ...formatFlags('table', 'json'),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(CatalogImport);
    const format = chosenFormat(flags);
    const result = (await import('../../features/catalog/carry.js')).importCatalog(args.file, flags.save);
    const { importForTerminal } = await import('../../features/catalog/render.js');
    await answer(result, format, { table: () => importForTerminal(result, terminal()) });
  }
}
