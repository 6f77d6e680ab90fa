import { Args, Command } from '@oclif/core';
import { chosenFormat, formatFlags } from '../flags.js';
import { answer } from '../output.js';

export class CatalogExport extends Command {
  static override summary = 'Write synced releases, vulnerabilities and dates to one file.';
  static override description = 'For a machine with no network, where `kplan catalog import` reads it.';
  static override examples = ['kplan catalog export kplan-catalog.json'];
  static override args = {
    file: Args.string({ required: true, ignoreStdin: true, description: 'The file to write.' }),
  };
  static override flags = formatFlags('table', 'json');

  async run(): Promise<void> {
    const { args, flags } = await this.parse(CatalogExport);
    const format = chosenFormat(flags);
    const result = (await import('../../features/catalog/carry.js')).exportCatalog(args.file);
    const { exportForTerminal } = await import('../../features/catalog/render.js');
    await answer(result, format, { table: () => exportForTerminal(result) });
  }
}
