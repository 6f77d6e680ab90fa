import { Config, type Interfaces, Plugin, run, settings } from '@oclif/core';
import { packageRoot, readPackageFile } from '../model/package-root.js';
import { reportFailure } from './failure.js';
import { COMMANDS } from './index.js';
import { startOutput } from './output.js';
import { RootHelp } from './root-help.js';
import { guardStreams } from './streams.js';

export { COMMANDS };

/** oclif describes and sorts every command that it is given, and that sort is slow the first time. */
function commandsFor([name = '']: readonly string[]): typeof COMMANDS {
  if (!Object.hasOwn(COMMANDS, name) || name === 'completion') return COMMANDS;
  return Object.fromEntries(Object.entries(COMMANDS).filter(([id]) => id === name || id.startsWith(`${name}:`)));
}

/** oclif gets the commands from memory, because the single executable has no file to load them from. */
async function loadConfig(argv: readonly string[]): Promise<Config> {
  const pjson = JSON.parse(readPackageFile('package.json')) as Interfaces.PJSON;
  const plugin = new Plugin({ root: packageRoot, pjson, isRoot: true, ignoreManifest: true });
  Object.assign(plugin, { commandCache: commandsFor(argv) });
  await plugin.load();
  const config = new Config({
    root: packageRoot,
    plugins: new Map([[plugin.name, plugin]]),
    userPlugins: false,
    devPlugins: false,
  });
  await config.load();
  return config;
}

export async function main(argv: string[]): Promise<void> {
  guardStreams();
  settings.enableAutoTranspile = false;
  try {
    startOutput(argv);
    const config = await loadConfig(argv);
    if (/^(?:help|--help|-h|)$/.test(argv.join(' '))) await new RootHelp(config).showHelp([]);
    else await run(argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv, config);
  } catch (error) {
    reportFailure(error, argv);
  }
}
