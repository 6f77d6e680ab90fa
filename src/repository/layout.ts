import { resolve } from 'node:path';
import { readAnsibleConfig, type AnsibleConfig, type Environment } from './ansible-config.js';
import type { Cluster } from './cluster.js';
import { NO_CONFIG, type Config } from './config/config.js';
import { discoverInventories, nameClusters, type FoundCluster } from './discovery.js';
import { resolveSources, type Sources } from './hosts-files.js';
import {
  folderOf,
  fromRoot,
  isWithin,
  lineage,
  parentOf,
  sniffText,
  under,
  type Place,
  type RepositoryTree,
} from './paths.js';
import { findCommandPath, type CommandContext } from './scripts/command-paths.js';
import { runsKubespray } from './scripts/command-variables.js';
import { findPlaybookCommands, type PlaybookCommand } from './scripts/playbook-commands.js';
import { Script } from './scripts/script.js';
import { surveyRepository, type Survey } from './survey.js';

export interface LayoutOptions {
  inGit: boolean;
  /** Where the search for kplan.yaml and ansible.cfg starts: an absolute folder. */
  start: string;
  /** Empty for a tree that is not trusted. */
  environment: Environment;
}

const LARGEST_SCRIPT = 1024 * 1024;

function nearest(files: readonly string[], folder: string, tree: RepositoryTree, place: Place): string | undefined {
  const byFolder = new Map(files.map((file) => [fromRoot(parentOf(tree, file), place), file]));
  return lineage(fromRoot(folder, place) ?? '')
    .map((key) => byFolder.get(key))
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
  #scripts?: Script[];
  #commands?: PlaybookCommand[];
  #found?: Map<string, FoundCluster>;

  /** `instead` stands in for the tree's own kplan.yaml. */
  static async read(tree: RepositoryTree, place: Place, options: LayoutOptions, instead?: Config): Promise<Layout> {
    const survey = surveyRepository(tree, place, options.inGit);
    if (instead) return new Layout(tree, place, survey, instead, options);
    const [first, second] = options.inGit ? survey.kplanConfigs : [];
    // The only one in a git repository holds from every folder, so that a cluster has one name.
    const file = nearest(survey.kplanConfigs, options.start, tree, place) ?? (second === undefined ? first : undefined);
    const config = file === undefined ? NO_CONFIG : (await import('./config/load.js')).loadConfig(tree, file);
    return new Layout(tree, place, survey, config, options);
  }

  private constructor(tree: RepositoryTree, place: Place, survey: Survey, config: Config, options: LayoutOptions) {
    this.tree = tree;
    this.place = place;
    this.survey = survey;
    this.config = config;
    this.options = options;
  }

  get kubesprayFolders(): readonly string[] {
    return this.survey.kubesprayFolders;
  }

  /** Those that can hold a pin or a playbook command. */
  get scripts(): readonly Script[] {
    if (!this.#scripts) this.tree.prefetch([...this.survey.scripts, ...this.survey.requirements]);
    this.#scripts ??= this.survey.scripts.flatMap((file) => {
      const text = this.tree.isLink(file) ? '' : sniffText(this.tree, file);
      return text.length <= LARGEST_SCRIPT && /kubespray|ansible-playbook/i.test(text) ? new Script(text, file) : [];
    });
    return this.#scripts;
  }

  /** Those that install or upgrade with Kubespray. */
  get commands(): readonly PlaybookCommand[] {
    this.#commands ??= this.scripts.flatMap(findPlaybookCommands).filter((command) => runsKubespray(command, this));
    return this.#commands;
  }

  /** By name: kplan.yaml's clusters, or where it lists none, those that are discovered. */
  get found(): ReadonlyMap<string, FoundCluster> {
    if (!this.#found) {
      const configured = this.config.clusters.map(({ cluster }): FoundCluster => {
        const { inventory, findings } = resolveSources(this.tree, cluster.inventory);
        return { cluster: { ...cluster, inventory }, findings };
      });
      const all = configured.length > 0 ? configured : this.discover();
      for (const { cluster } of all) if (this.config.duration) cluster.duration ??= this.config.duration;
      this.#found = new Map(all.map((each) => [each.cluster.name, each]));
    }
    return this.#found;
  }

  get clusters(): Cluster[] {
    return [...this.found.values()].map(({ cluster }) => cluster);
  }

  /** The clusters that the files show, whatever kplan.yaml lists. */
  discover(): FoundCluster[] {
    const { tree, place } = this;
    let found = discoverInventories(this.survey, tree, place);
    const ofCommands = this.commands.map((command) =>
      command.usualInventories.map((path) => findCommandPath(path, command, this)),
    );
    const ofSettings = this.survey.ansibleConfigs.map((file) => readAnsibleConfig(tree, file, {}).inventory);
    for (const named of new Map([...ofSettings, ...ofCommands].map((paths) => [paths.join('\n'), paths])).values()) {
      const isThere = (path: string | undefined): path is string =>
        path !== undefined && fromRoot(path, place) !== undefined && tree.kind(path) !== 'missing';
      if (named.length > 0 && named.every(isThere)) found = this.#heed(found, named, ofSettings.includes(named));
    }
    return nameClusters(found, tree, place);
  }

  /** The settings that hold for a folder: ANSIBLE_CONFIG, else the nearest ansible.cfg, else the user's own. */
  ansibleConfig(folder: string = this.options.start): AnsibleConfig {
    const { tree, place, survey } = this;
    const { environment, start } = this.options;
    const isFile = (path: string | undefined): boolean => path !== undefined && tree.kind(path) === 'file';
    const named = environment.ANSIBLE_CONFIG
      ? [environment.ANSIBLE_CONFIG, `${environment.ANSIBLE_CONFIG}/ansible.cfg`]
      : [];
    const home = environment.HOME ? [`${environment.HOME}/.ansible.cfg`] : [];
    const found =
      named.find(isFile) ??
      nearest(survey.ansibleConfigs, folder, tree, place) ??
      nearest(survey.ansibleConfigs, start, tree, place) ??
      home.find(isFile);
    const file = found === undefined ? undefined : tree.locate(found);
    const config = this.#ansibleConfigs.get(file) ?? readAnsibleConfig(tree, file, environment);
    this.#ansibleConfigs.set(file, config);
    return config;
  }

  /** The clusters that read exactly these sources, or else all of them and more. */
  clustersWith(sources: readonly string[]): Cluster[] {
    const real = (paths: readonly string[]): string[] => paths.map((path) => this.tree.realPath(path));
    const wanted = real(sources);
    const reading = this.clusters.filter(({ inventory }) => wanted.every((path) => real(inventory).includes(path)));
    const exact = reading.filter(({ inventory }) => inventory.length === wanted.length);
    return exact.length > 0 ? exact : reading;
  }

  /** Lets a playbook command or ansible.cfg settle which files make up an inventory. */
  #heed(found: Sources[], named: readonly string[], mayAdd: boolean): Sources[] {
    const { tree, place } = this;
    const { inventory } = resolveSources(tree, named);
    const absolute = (path: string): string => resolve(place.cwd, tree.realPath(path));
    const [sources, folders] = [inventory.map(absolute), inventory.map((source) => absolute(folderOf(tree, source)))];
    const sourceOf = (each: Sources): string => absolute(each.inventory.at(-1) ?? '.');
    const beside = found.filter((each) => folders.includes(absolute(folderOf(tree, each.inventory.at(-1) ?? '.'))));
    if (inventory.length > 1) {
      const parts = found.filter((each) => each.inventory.length === 1 && sources.includes(sourceOf(each)));
      return parts.length === 0
        ? found
        : [...found.filter((each) => !parts.includes(each)), { inventory, findings: [] }];
    }
    const isUndecided = beside.length === 1 && beside[0]?.findings.some(({ severity }) => severity === 'warning');
    if (isUndecided) return found.map((each) => (each === beside[0] ? { inventory, findings: [] } : each));
    const holdsOthers = found.some((each) => isWithin(sourceOf(each), sources[0] ?? ''));
    const hasVariables = tree.kind(under(tree, folderOf(tree, inventory[0] ?? '.'), 'group_vars')) === 'directory';
    const isNew = mayAdd && found.length === 0 && !holdsOthers && (hasVariables || this.commands.length > 0);
    return isNew ? [{ inventory, findings: [] }] : found;
  }
}
