import { aboutFile } from '../../model/errors.js';
import { readAnsibleConfig, type AnsibleConfig, type Environment } from '../ansible-config.js';
import type { Cluster } from '../cluster.js';
import { NO_CONFIG, type Config, type ConfiguredCluster } from '../config/config.js';
import {
  folderOf,
  fromRoot,
  orElse,
  parentOf,
  type Place,
  type RepositoryTree,
  sniffText,
  withParents,
} from '../files/paths.js';
import type { CommandContext } from '../scripts/command-paths.js';
import { runsKubespray } from '../scripts/command-variables.js';
import { commandOfWrapper, findPlaybookCommands, type ScriptCommand } from '../scripts/playbook-commands.js';
import { Script } from '../scripts/script.js';
import { findWrappers, type Wrapper } from '../scripts/wrappers.js';
import { discoverInventories, type FoundCluster, nameClusters, withParentLayers } from './discovery.js';
import { withoutGeneratedFiles } from './hosts-files.js';
import { applyHints, hintOf } from './inventory-hints.js';
import { findNotedCommands } from './notes.js';
import { surveyRepository, type Survey } from './survey.js';

export interface LayoutOptions {
  inGit: boolean;
  /** Where the search for kplan.yaml and ansible.cfg starts: an absolute folder. */
  start: string;
  /** Absent for a tree that is not trusted: nothing outside the repository is then read on its word. */
  environment?: Environment;
}

const LARGEST_SCRIPT = 1024 * 1024;
const RUNBOOK = /^#!.*\n# Written by kplan runbook/;

function byFolder(files: readonly string[], tree: RepositoryTree, place: Place): Map<string | undefined, string> {
  return new Map(files.map((file) => [fromRoot(parentOf(tree, file), place), file]));
}

function nearest(files: ReadonlyMap<string | undefined, string>, folder: string, place: Place): string | undefined {
  return withParents(fromRoot(folder, place) ?? '')
    .map((key) => files.get(key))
    .find(Boolean);
}

/** What one version of a repository holds: its settings, its clusters and its scripts. Each is read once. */
export class Layout implements CommandContext {
  readonly tree: RepositoryTree;
  readonly place: Place;
  readonly survey: Survey;
  readonly config: Config;
  readonly options: LayoutOptions;
  readonly #ansibleConfigs = new Map<string | undefined, AnsibleConfig>();
  readonly #configured: Map<string, ConfiguredCluster>;
  readonly #ansibleFiles: Map<string | undefined, string>;
  #scripts?: Script[];
  #commands?: ScriptCommand[];
  #found?: Map<string, FoundCluster>;

  static async read(tree: RepositoryTree, place: Place, options: LayoutOptions): Promise<Layout> {
    const survey = surveyRepository(tree, place, options.inGit);
    const [first, second] = options.inGit ? survey.kplanConfigs : [];
    // The only one in a git repository holds from every folder, so that a cluster has one name.
    const file =
      nearest(byFolder(survey.kplanConfigs, tree, place), options.start, place) ??
      (second === undefined ? first : undefined);
    if (file === undefined) return new Layout(tree, place, survey, NO_CONFIG, options);
    const { loadConfig } = await import('../config/load.js');
    return new Layout(
      tree,
      place,
      survey,
      aboutFile(file, () => loadConfig(tree, file)),
      options,
    );
  }

  private constructor(tree: RepositoryTree, place: Place, survey: Survey, config: Config, options: LayoutOptions) {
    this.tree = tree;
    this.place = place;
    this.survey = survey;
    this.config = config;
    this.options = options;
    this.#ansibleFiles = byFolder(survey.ansibleConfigs, tree, place);
    this.#configured = new Map(config.clusters.map((each) => [each.cluster.name, each]));
  }

  configured(name: string): ConfiguredCluster | undefined {
    return this.#configured.get(name);
  }

  get kubesprayFolders(): readonly string[] {
    return this.survey.kubesprayFolders;
  }

  /** Those that can hold a pin or a playbook command. */
  get scripts(): readonly Script[] {
    if (!this.#scripts) this.tree.prefetch([...this.survey.scripts, ...this.survey.requirements]);
    this.#scripts ??= this.survey.scripts.flatMap((file) => {
      const text = this.tree.isLink(file) ? '' : sniffText(this.tree, file);
      // A runbook names every release of a plan, and is no pin.
      if (RUNBOOK.test(text)) return [];
      return text.length <= LARGEST_SCRIPT && /kubespray|ansible-playbook/i.test(text) ? new Script(text, file) : [];
    });
    return this.#scripts;
  }

  /** Those that install or upgrade with Kubespray. */
  get commands(): readonly ScriptCommand[] {
    if (this.#commands) return this.#commands;
    const scripted = this.scripts.flatMap(findPlaybookCommands).filter((command) => runsKubespray(command, this));
    this.#commands = scripted.length > 0 ? scripted : this.#wrappers().map(commandOfWrapper);
    return this.#commands;
  }

  /** By name: kplan.yaml's clusters, or where it lists none, those that are discovered. */
  get found(): ReadonlyMap<string, FoundCluster> {
    if (!this.#found) {
      const configured = this.config.clusters.map(({ cluster }): FoundCluster => {
        const { inventory, findings } = withoutGeneratedFiles(
          this.tree,
          cluster.inventory,
          this.tree.locate(this.place.root),
        );
        return { cluster: { ...cluster, inventory }, findings };
      });
      const all = configured.length > 0 ? configured : this.discover();
      for (const { cluster } of all) if (this.config.duration) cluster.duration ??= this.config.duration;
      for (const { cluster } of all)
        if (this.config.addons) cluster.addons = [...this.config.addons, ...(cluster.addons ?? [])];
      for (const { cluster } of all) if (this.config.os) cluster.os ??= this.config.os;
      this.#found = new Map(all.map((each) => [each.cluster.name, each]));
    }
    return this.#found;
  }

  get clusters(): Cluster[] {
    return [...this.found.values()].map(({ cluster }) => cluster);
  }

  /** The clusters that the files show, whatever kplan.yaml lists. */
  discover(): FoundCluster[] {
    const { tree, place, survey } = this;
    const hints = [
      ...survey.ansibleConfigs.map((file) => readAnsibleConfig(tree, file, {}).inventory),
      ...this.commands.map((command) => hintOf(command, this)),
    ];
    const found = applyHints(discoverInventories(survey, tree, place), hints, tree, place);
    // A note may add a layer below a cluster that nothing else says more about.
    const single = new Set(
      found.flatMap(({ inventory }) =>
        inventory.length === 1 ? [inventory[0], folderOf(tree, inventory[0] ?? '.')] : [],
      ),
    );
    const noted = hints.flat().length > 0 ? [] : findNotedCommands(this).map((command) => hintOf(command, this));
    const layers = noted.filter(
      (paths) => single.has(paths.at(-1)) && paths.filter((path) => single.has(path)).length === 1,
    );
    return nameClusters(withParentLayers(applyHints(found, layers, tree, place), survey, tree, place), tree, place);
  }

  /** Near the top, or near what pins Kubespray. */
  #wrappers(): Wrapper[] {
    const { tree, place, survey } = this;
    const near = [...survey.requirements, ...survey.ansibleConfigs, ...survey.kubesprayFolders].map((path) =>
      parentOf(tree, path),
    );
    const folders = [tree.locate(place.root), ...near].filter(
      (folder) => fromRoot(folder, place) !== undefined && !survey.kubesprayFolders.includes(folder),
    );
    return findWrappers(tree, folders);
  }

  /** The settings that hold for a folder: ANSIBLE_CONFIG, else the nearest ansible.cfg, else the user's own. */
  ansibleConfig(folder: string = this.options.start): AnsibleConfig {
    const { tree, place } = this;
    const { environment = {}, start } = this.options;
    const isFile = (path: string | undefined): boolean => path !== undefined && tree.kind(path) === 'file';
    const named = environment.ANSIBLE_CONFIG
      ? [environment.ANSIBLE_CONFIG, `${environment.ANSIBLE_CONFIG}/ansible.cfg`]
      : [];
    const home = environment.HOME ? [`${environment.HOME}/.ansible.cfg`] : [];
    const found =
      named.find(isFile) ??
      nearest(this.#ansibleFiles, folder, place) ??
      nearest(this.#ansibleFiles, start, place) ??
      // Like Ansible, kplan skips a home folder that it may not enter, as under another user id in a container.
      home.find((path) => orElse(() => isFile(path) && tree.read(path).length > 0, false));
    const file = found === undefined ? undefined : tree.locate(found);
    const config = this.#ansibleConfigs.get(file) ?? readAnsibleConfig(tree, file, environment);
    this.#ansibleConfigs.set(file, config);
    return config;
  }

  /** The clusters that read exactly these sources, or else all of them and more. */
  clustersWith(sources: readonly string[]): Cluster[] {
    const { tree } = this;
    const readersBy = (keyOf: (path: string) => string): Cluster[] => {
      const wanted = sources.map(keyOf);
      return this.clusters.filter(({ inventory }) =>
        wanted.every((key) => inventory.some((path) => keyOf(path) === key)),
      );
    };
    // Ansible takes the variables beside a linked hosts file, and not those beside its target.
    const beside = readersBy((path) => `${tree.realPath(folderOf(tree, path))}\n${tree.realPath(path)}`);
    const reading = beside.length > 0 ? beside : readersBy((path) => tree.realPath(path));
    const exact = reading.filter(({ inventory }) => inventory.length === sources.length);
    return exact.length > 0 ? exact : reading;
  }
}
