import { Command } from '@oclif/core';
import { chosenFormat, formatFlags, kubesprayFlag } from '../flags.js';
import { answer, terminal } from '../output.js';

export class CatalogList extends Command {
  static override summary = 'List the Kubespray releases that kplan knows.';
  static override examples = ['kplan catalog list', 'kplan catalog list --json'];
  static override flags = { ...kubesprayFlag, ...formatFlags('table', 'json') };

  async run(): Promise<void> {
    const { flags } = await this.parse(CatalogList);
    const { openRepositoryCatalog } = await import('../../workspace/open-catalog.js');
    const { listCatalog } = await import('../../features/catalog/describe.js');
    const catalog = await openRepositoryCatalog();
    if (flags.kubespray !== undefined) await catalog.addCheckout(flags.kubespray);
    const listing = listCatalog(catalog);
    const { listingForTerminal } = await import('../../features/catalog/render.js');
    await answer(listing, chosenFormat(flags), { table: () => listingForTerminal(listing, terminal()) });
  }
}
