import { run, settings } from '@oclif/core';
import { packageRoot } from '../model/package-root.js';
import { reportFailure } from './failure.js';

export { COMMANDS } from './index.js';

export async function main(argv: string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? undefined : 2));
  }
  settings.enableAutoTranspile = false;
  try {
    await run(argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv, {
      root: packageRoot,
      userPlugins: false,
      devPlugins: false,
    });
  } catch (error) {
    reportFailure(error, argv);
  }
}
