import { Command, Flags } from '@oclif/core';
import { toText } from '../ansible/value.js';
import { chosenFormat, clusterFlags, findingFlags, formatFlags, startFlags } from './flags.js';
import { answer, secrets, statusOf, terminal } from './output.js';

export class Inspect extends Command {
  static override summary = 'Show what was read: groups, the pin, and which line gives a variable its value.';
  static override description =
    "Gives the work tree's values as the release would see them, without role defaults. A secret is shown only where --var names it.";
  static override examples = [
    { description: 'The groups, the pin and the versions', command: 'kplan inspect --cluster prod' },
    { description: 'Why a variable has its value', command: 'kplan inspect --cluster prod --var helm_version' },
  ];
  static override flags = {
    ...clusterFlags,
    ...startFlags,
    verbose: findingFlags.verbose,
    ...formatFlags('terminal', 'json'),
    var: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      helpValue: 'NAME',
      description: 'A variable to show.',
    }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Inspect);
    const format = chosenFormat(flags);
    const { openWorkspace } = await import('./workspace.js');
    const { inspect } = await import('../features/inspect/inspect.js');
    const { inspectionForTerminal, inspectionJson } = await import('../features/inspect/render.js');
    const workspace = await openWorkspace(flags);
    const inspection = inspect(
      await workspace.request(workspace.repository.select()),
      flags.var ?? [],
      format === 'json',
    );
    const asked = inspection.variables.filter(({ name }) => flags.var?.includes(name));
    secrets().allow(asked.map(({ value = '' }) => toText(value)));
    const renderers = {
      terminal: () => inspectionForTerminal(inspection, flags.verbose, terminal()),
      json: inspectionJson,
    };
    await answer(inspection, format, renderers, statusOf(inspection));
  }
}
