import { posix } from 'node:path';
import { type Option, relocateArguments, rewriteOptions, valuesOf, withoutOptions } from '../../ansible/arguments.js';
import { withRealBooleans } from '../../inventory/switches.js';
import { notAnOption } from '../../model/shell.js';
import { keepsFacts } from '../../run/ansible-environment.js';
import { INVENTORY, type PlaybookCall, playbookCall, withEnvironment, withNewGroupNames } from '../../run/command.js';
import { KUBESPRAY_DIR, playbookFolder } from '../../run/playbook-folder.js';
import { inContainer } from './container.js';
import { groupsFile } from './groups-file.js';
import { CLONE, type Kubespray } from './kubespray.js';
import type { RunContext } from './request.js';
import { type Command, command, type Word } from './runbook.js';

function withHostsFile(words: readonly Word[]): Word[] {
  return words.map((word) => (word === INVENTORY ? { variable: 'INVENTORY' } : word));
}

/** A run's `ansible-playbook` commands. Each has the inventory and the user's arguments, from Kubespray's folder. */
export class Ansible {
  /** The upgrade playbook, as this pin style names it. */
  readonly upgrade: string;
  /** Undefined for a release that has none. */
  readonly facts: string | undefined;
  readonly inventory: readonly string[];
  /** From the repository's own commands, kplan.yaml and the command line. */
  readonly userArgs: readonly string[];
  /** Spells a path from the working folder for these commands. */
  readonly path: (path: string) => string;
  readonly #context: RunContext;
  readonly #kubespray: Kubespray;
  readonly #call: PlaybookCall;

  constructor(context: RunContext, kubespray: Kubespray) {
    const { view, run, after, invocation, options } = context;
    const { facts } = run.release.playbooks;
    this.#context = context;
    this.#kubespray = kubespray;
    this.#call = playbookCall(view, after, invocation, context.before);
    this.path = playbookFolder(view, invocation).fromFolder;
    this.upgrade = this.#call.playbook;
    this.facts = facts !== undefined && kubespray.collections ? 'kubernetes_sigs.kubespray.facts' : facts;
    this.inventory = this.#call.inventory;
    const given = relocateArguments(
      withRealBooleans(withNewGroupNames(options.ansibleArgs, after), run.release),
      this.path,
    );
    this.userArgs = [...withoutRepeats(this.#call.args, given), ...given];
  }

  /** `without` are the user's options that would defeat this playbook. */
  play(playbook: string, args: readonly string[] = [], without: readonly Option[] = []): Command {
    const { cwd } = this.#call;
    const { image } = this.#kubespray;
    const all = [...withoutOptions(this.userArgs, without), ...args];
    const groups = valuesOf(all, '--limit').length > 0 ? groupsFile(this.#context) : undefined;
    const inventory = [...this.inventory, ...(groups ? ['-i', this.path(groups.path)] : [])];
    const argv = ['ansible-playbook', ...inventory, '--become', playbook, ...all];
    const environment = this.#environment();
    return image === undefined
      ? command(withHostsFile([...withEnvironment(environment), ...argv]), {
          cwd: cwd === '.' ? undefined : cwd === KUBESPRAY_DIR ? CLONE : notAnOption(cwd),
        })
      : command(withHostsFile(inContainer(this.#context, image, environment, argv)));
  }

  #environment(): Record<string, string> {
    const { invocation, options, runFolder, view, after } = this.#context;
    const { collections } = this.#kubespray;
    const absolute = (path: string): string => posix.resolve(invocation.cwd, path);
    // Batches share facts through a cache.
    const hasCache = keepsFacts(view, after, this.#call.environment.ANSIBLE_CONFIG !== undefined);
    const cache = {
      ANSIBLE_CACHE_PLUGIN: 'jsonfile',
      ANSIBLE_CACHE_PLUGIN_CONNECTION: `${absolute(runFolder)}/facts`,
      ANSIBLE_CACHE_PLUGIN_TIMEOUT: '86400',
    };
    return {
      ...this.#call.environment,
      ...(collections && { ANSIBLE_COLLECTIONS_PATH: absolute(collections) }),
      ...(options.batchSize !== undefined && !hasCache && cache),
    };
  }
}

/** The plan was told of the `-e` after `--`, and so its command has them too. */
function withoutRepeats(planned: readonly string[], given: readonly string[]): string[] {
  const repeated = valuesOf(given, '--extra-vars');
  return rewriteOptions(planned, (option, value) =>
    option === '--extra-vars' && repeated.includes(value) ? undefined : value,
  );
}
