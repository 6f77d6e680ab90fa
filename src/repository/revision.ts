import { resolve } from 'node:path';
import type { Definition } from '../ansible/definition.js';
import type { OpenCatalog } from '../catalog/open.js';
import type { Environment } from './ansible-config.js';
import type { Cluster, ClusterView } from './cluster.js';
import type { ConfiguredCluster } from './config/config.js';
import { missingInventory } from './hosts-files.js';
import { isKubespray } from './kubespray-folder.js';
import type { Layout } from './layout.js';
import { folderOf, fromRoot, parentOf, sniffText } from './paths.js';
import { agreeOnRelease } from './pins/agreement.js';
import { checkoutPin, findFolderPins, type Files, type FolderPin } from './pins/folder-pins.js';
import { identifyPin, type IdentifiedPin } from './pins/identify.js';
import { PinScope, type OwnedCommand } from './pins/scope.js';
import { findGalaxyPins, findScriptPins } from './pins/text-pins.js';
import { findPlaybookFolders } from './playbook-folders.js';
import { findUp } from './root.js';
import { ClusterMatcher, findCommandPath } from './scripts/command-paths.js';
import { readCommandVariables, type CommandVariables } from './scripts/command-variables.js';
import type { PlaybookCommand } from './scripts/playbook-commands.js';
import { readFoundPasswords, type Passwords } from './vault-passwords.js';

/** What the command line adds to every cluster. */
export interface Given {
  catalog: OpenCatalog;
  extraVars: readonly string[];
  vaultPasswords: readonly string[];
  /** Absent for a tree that is not trusted: nothing outside the repository is then read on its word. */
  environment?: Environment;
}

/** The work tree or one commit, read as clusters. Pins and commands are found once, however many clusters ask. */
export class Revision {
  readonly layout: Layout;
  readonly files: Files;
  readonly #given: Given;
  readonly #clusters: readonly Cluster[];
  readonly #configured: Map<string, ConfiguredCluster>;
  readonly #identified = new Map<string, Promise<IdentifiedPin>>();
  readonly #passwords = new Map<readonly string[], Passwords>();
  readonly #variables = new Map<readonly PlaybookCommand[], CommandVariables>();
  #commands?: { owned: OwnedCommand[]; shared: PlaybookCommand[]; own: Map<string, PlaybookCommand[]> };
  #scope?: Promise<PinScope>;

  /** `unlisted` is a cluster that `-i` names and that the repository does not know. */
  constructor(layout: Layout, files: Files, given: Given, unlisted?: Cluster) {
    this.layout = layout;
    this.files = files;
    this.#given = given;
    this.#clusters = unlisted ? [...layout.clusters, unlisted] : layout.clusters;
    this.#configured = new Map(layout.config.clusters.map((each) => [each.cluster.name, each]));
  }

  configured(name: string): ConfiguredCluster | undefined {
    return this.#configured.get(name);
  }

  commandsOf({ name }: Cluster): readonly PlaybookCommand[] {
    const { shared, own } = this.#ownedCommands();
    return own.has(name) ? [...shared, ...(own.get(name) ?? [])] : shared;
  }

  /** Where a cluster's release is named, before it is known which release that is. */
  async pinsOf(cluster: Cluster): Promise<FolderPin[]> {
    const { layout, files } = this;
    const scoped = (await (this.#scope ??= this.#findPins())).pinsOf(cluster);
    const isFetched = scoped.some(({ pin }) => pin.kind === 'clone');
    // A script's own clone, which git does not track, follows the script.
    const pins = scoped.filter(({ pin }) => !isFetched || pin.folder === undefined || this.#isTracked(pin.folder));
    const configured = this.#configured.get(cluster.name)?.pin ?? layout.config.pin;
    if (configured) pins.push({ pin: configured, uses: [] });
    if (pins.length > 0 || !this.#given.environment) return pins;
    const starts = [...cluster.inventory.map((source) => resolve(files.place.cwd, source)), files.place.cwd];
    const around = starts.map((start) => findUp(start, (folder) => isKubespray(files.tree, folder))).find(Boolean);
    return around === undefined ? [] : [await checkoutPin(files, files.tree.locate(around))];
  }

  async view(cluster: Cluster): Promise<ClusterView> {
    const { layout } = this;
    const { tree } = layout;
    const configured = this.#configured.get(cluster.name);
    const missing = cluster.inventory.find((source) => tree.kind(source) === 'missing');
    if (missing !== undefined)
      throw missingInventory(missing, configured ? `${layout.config.file}:${configured.line}` : '-i');
    const found = await this.pinsOf(cluster);
    const pinned = agreeOnRelease(await Promise.all(found.map((each) => this.#identify(each))));
    const commands = cluster.inventory.length > 0 ? this.commandsOf(cluster) : [];
    const passed = this.#variables.get(commands) ?? readCommandVariables(commands, layout);
    this.#variables.set(commands, passed);
    const overriding = [...(configured?.extraVars ?? []), ...this.#given.extraVars];
    const isOverridden = overriding.some(setsKubeVersion);
    const settings = layout.ansibleConfig(cluster.inventory[0] && folderOf(tree, cluster.inventory[0]));
    const vault = this.#readPasswords(settings.vaultPasswordFiles);
    const kubesprayFolder = pinned.pins.find((pin) => pin.folder !== undefined)?.folder;
    const playbooks = findPlaybookFolders(tree, kubesprayFolder, this.#callerFolders(commands), cluster.inventory);
    const own = layout.found.get(cluster.name)?.findings ?? [];
    return {
      cluster,
      tree,
      inventory: {
        sources: cluster.inventory,
        playbookFolders: playbooks.folders,
        extraVars: [...passed.extraVars, ...overriding],
        hashBehaviour: settings.hashBehaviour,
        vaultPasswords: [...this.#given.vaultPasswords, ...vault.passwords],
        environment: this.#given.environment,
      },
      ...pinned,
      versionProblem: isOverridden ? undefined : passed.versionProblem,
      commandVersions: passed.versions,
      findings: [
        ...own,
        ...pinned.findings,
        ...(isOverridden ? [] : passed.findings),
        ...playbooks.findings,
        ...vault.findings,
      ],
      notChecked: [...passed.notChecked],
    };
  }

  #isTracked(path: string): boolean {
    const key = fromRoot(path, this.files.place);
    return key !== undefined && this.files.isTracked(key);
  }

  #identify(found: FolderPin): Promise<IdentifiedPin> {
    let identified = this.#identified.get(found.pin.id);
    if (!identified) {
      const isRoot = found.gitFolder === this.files.place.root;
      const isOwn =
        isRoot &&
        this.#clusters.some(({ inventory }) =>
          inventory.some((source) => this.#isTracked(folderOf(this.files.tree, source))),
        );
      identified = identifyPin(found, this.files, this.#given.catalog, isOwn);
      this.#identified.set(found.pin.id, identified);
    }
    return identified;
  }

  #readPasswords(files: readonly string[]): Passwords {
    const isWanted = this.#given.environment !== undefined && this.#given.vaultPasswords.length === 0;
    const passwords = this.#passwords.get(files) ?? readFoundPasswords(isWanted ? files : [], this.files.place.cwd);
    this.#passwords.set(files, passwords);
    return passwords;
  }

  #callerFolders(commands: readonly PlaybookCommand[]): string[] {
    const playbooks = commands.flatMap((command) =>
      command.playbooks.flatMap((path) => findCommandPath(path, command, this.layout) ?? []),
    );
    return playbooks.map((playbook) => parentOf(this.layout.tree, playbook));
  }

  #ownedCommands(): { owned: OwnedCommand[]; shared: PlaybookCommand[]; own: Map<string, PlaybookCommand[]> } {
    if (this.#commands) return this.#commands;
    let matcher: ClusterMatcher | undefined;
    const owned = this.layout.commands.map((command) => {
      matcher ??= new ClusterMatcher(this.#clusters, this.layout);
      return { command, clusters: matcher.match(command) };
    });
    const own = new Map<string, PlaybookCommand[]>();
    for (const { command, clusters } of owned) {
      for (const { name } of clusters === 'all' ? [] : clusters) own.set(name, [...(own.get(name) ?? []), command]);
    }
    const shared = owned.filter(({ clusters }) => clusters === 'all').map(({ command }) => command);
    return (this.#commands = { owned, shared, own });
  }

  async #findPins(): Promise<PinScope> {
    const { layout, files } = this;
    const texts = [
      ...layout.scripts.flatMap(findScriptPins),
      ...layout.survey.requirements.flatMap((file) => findGalaxyPins(sniffText(layout.tree, file), file)),
    ];
    const folders = await findFolderPins(files, layout.kubesprayFolders, this.#given.catalog);
    return new PinScope([...folders, ...texts], this.#clusters, this.#ownedCommands().owned, layout);
  }
}

function setsKubeVersion(variable: string | Definition): boolean {
  return typeof variable === 'string' ? /\bkube_version["']? *[=:]/.test(variable) : variable.name === 'kube_version';
}
