import { Command, Flags } from '@oclif/core';
import { chosenFormat, formatFlags } from '../flags.js';
import { answer, progress, terminal } from '../output.js';

export class CatalogSync extends Command {
  static override summary = 'Add the Kubespray tags that the catalog lacks, and refresh vulnerabilities and dates.';
  static override description =
    'They are kept in $KPLAN_DATA_DIR, else in $XDG_DATA_HOME/kplan or ~/.local/share/kplan.';
  static override examples = [
    'kplan catalog sync',
    'kplan catalog sync --save',
    'kplan catalog sync --repo ../kubespray',
    'kplan catalog sync --advisories',
    'kplan catalog sync --osv ../vulndb --end-of-life ../endoflife.date',
  ];
  static override flags = {
    repo: Flags.string({ helpValue: 'PATH_OR_URL', description: 'A Kubespray repository. Defaults to upstream.' }),
    all: Flags.boolean({ description: 'Read the known tags again too, and report any that differ.' }),
    save: Flags.boolean({
      description: 'Also write the tags to .kplan-catalog/ in this repository, for colleagues and CI.',
    }),
    advisories: Flags.boolean({
      description: "Refresh vulnerabilities and ends of life too, from OSV's and endoflife.date's public addresses.",
    }),
    osv: Flags.string({ helpValue: 'PATH_OR_URL', description: 'Refresh vulnerabilities from these OSV records.' }),
    'end-of-life': Flags.string({
      helpValue: 'PATH_OR_URL',
      description: "Refresh ends of life from this copy of endoflife.date's data.",
    }),
    ...formatFlags('table', 'json'),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(CatalogSync);
    const format = chosenFormat(flags);
    const { sync } = await import('../../features/catalog/sync.js');
    const result = await sync({ ...flags, repository: flags.repo, endOfLife: flags['end-of-life'], progress });
    const { syncForTerminal } = await import('../../features/catalog/render.js');
    await answer(result, format, { table: () => syncForTerminal(result, terminal()) });
  }
}
