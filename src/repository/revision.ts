import { vaultFilesIn } from '../ansible/arguments.js';
import type { Definition } from '../ansible/definition.js';
import { maskArguments, secretsInArguments } from '../ansible/masking.js';
import { secretsOf } from '../ansible/secrets.js';
import { toJson } from '../ansible/value.js';
import type { OpenCatalog } from '../catalog/release.js';
import { Cache } from '../model/cache.js';
import { KplanError } from '../model/errors.js';
import type { Secrets } from '../model/secrets.js';
import { type AnsibleConfig, expandPath } from './ansible-config.js';
import type { Cluster, ClusterView } from './cluster.js';
import { missingInventory } from './discovery/hosts-files.js';
import type { Layout } from './discovery/layout.js';
import { findReleaseHints } from './discovery/notes.js';
import { findPlaybookFolders } from './discovery/playbook-folders.js';
import type { Files } from './files/files.js';
import { folderOf, fromRoot, isWithin, parentOf, type Place, under } from './files/paths.js';
import { findWords, wordsOfOwnCode } from './find-words.js';
import { Ownership } from './ownership.js';
import { agreeOnRelease, type PinReading, withOwnPin } from './pins/agreement.js';
import type { FolderPin } from './pins/folder-pins.js';
import { type IdentifiedPin, identifyPin } from './pins/identify.js';
import { findCommandPath } from './scripts/command-paths.js';
import { type CommandVariables, doubtsAboutFiles, readCommandVariables } from './scripts/command-variables.js';
import type { ScriptCommand } from './scripts/playbook-commands.js';
import { type Passwords, readFoundPasswords } from './vault-passwords.js';

/** What the command line adds to every cluster. */
export interface Given {
  catalog: OpenCatalog;
  extraVars: readonly string[];
  vaultPasswords: readonly string[];
  /** `--kubespray`: a clone that may hold a commit whose objects the repository lacks. */
  kubespray?: string;
  secrets?: Secrets;
}

/** What a cluster's view depends on. */
export interface Inputs {
  /** Files and folders whose whole content counts. */
  paths: string[];
  /** What it takes from files that serve other ends too: scripts, requirements, kplan.yaml, ansible.cfg. */
  settings: string;
}

function setsKubeVersion(variable: string | Definition): boolean {
  return typeof variable === 'string' ? /\bkube_version["']? *[=:]/.test(variable) : variable.name === 'kube_version';
}

/** Those of the arguments. An inventory tells of its own as it is read. */
function noteSecrets(
  { cluster, pins, accessArgs = [], inventory: { secrets, extraVars, vaultPasswords } }: ClusterView,
  { cwd }: Place,
): void {
  const args = [
    ...accessArgs,
    ...cluster.ansibleArgs,
    ...extraVars.flatMap((each) => (typeof each === 'string' ? ['-e', each] : [])),
  ];
  secrets?.add([
    ...vaultPasswords,
    ...secretsInArguments(args),
    ...secretsOf(extraVars.filter((each) => typeof each !== 'string')),
  ]);
  const places = pins.flatMap(({ file, image }) => [file, image]);
  secrets?.allow([cwd, cluster.name, cluster.context, ...cluster.inventory, ...places, ...maskArguments(args)]);
}

/** The work tree or one commit, read as clusters. */
export class Revision {
  readonly layout: Layout;
  readonly files: Files;
  readonly ownership: Ownership;
  readonly #given: Given;
  readonly #cache = new Cache();
  readonly #identified = new Map<string, Promise<IdentifiedPin>>();
  readonly #passwords = new Map<string, Passwords>();
  readonly #variables = new Map<readonly ScriptCommand[], CommandVariables>();

  /** `unlisted` is a cluster that `-i` names and that the repository does not know. */
  constructor(layout: Layout, files: Files, given: Given, unlisted?: Cluster) {
    this.layout = layout;
    this.files = files;
    this.#given = given;
    this.ownership = new Ownership(layout, files, [...layout.clusters, ...(unlisted ? [unlisted] : [])], given.catalog);
  }

  /** `isEarlier` is for HEAD or a merge base, where a damaged pin must not stop the change that fixes it. */
  async view(cluster: Cluster, isEarlier: boolean = false): Promise<ClusterView> {
    const { layout } = this;
    const { tree } = layout;
    const missing = cluster.inventory.find((source) => tree.kind(source) === 'missing');
    if (missing !== undefined) {
      const configured = layout.configured(cluster.name);
      throw missingInventory(missing, configured ? `${layout.config.file}:${configured.line}` : '-i');
    }
    const empty = this.submodulesOf(cluster).find(
      (path) => tree.kind(path) !== 'directory' || tree.list(path).length === 0,
    );
    if (empty !== undefined) {
      const cause = `${empty} is a submodule with variables of ${cluster.name}, and its files are not here.`;
      throw new KplanError(
        'inventory-in-submodule',
        `${cause} Run \`git submodule update --init\`, and use the work tree.`,
      );
    }
    const found = await this.ownership.pinsOf(cluster);
    for (const { damage } of isEarlier ? [] : found) if (damage) throw damage;
    const pinned = await this.#readPins(cluster, found);
    const passed = this.#passedTo(cluster);
    const overriding = this.#overridingOf(cluster);
    const isOverridden = overriding.some(setsKubeVersion);
    const doubts = doubtsAboutFiles(passed, overriding);
    const settings = this.#ansibleConfigOf(cluster);
    const vault = this.#readPasswords([
      ...settings.vaultPasswordFiles,
      ...vaultFilesIn([...passed.accessArgs, ...cluster.ansibleArgs]),
    ]);
    const kubesprayFolder = pinned.pins.find((pin) => pin.folder !== undefined)?.folder;
    const playbooks = findPlaybookFolders(tree, kubesprayFolder, this.#callerFolders(cluster), cluster.inventory);
    const reports = [layout.found.get(cluster.name), pinned, isOverridden ? undefined : passed, playbooks, vault];
    const view: ClusterView = {
      cluster,
      tree,
      inventory: {
        sources: cluster.inventory,
        playbookFolders: playbooks.folders,
        extraVars: [...passed.extraVars, ...overriding],
        hashBehaviour: settings.hashBehaviour,
        vaultPasswords: [...this.#given.vaultPasswords, ...vault.passwords],
        environment: layout.options.environment,
        secrets: this.#given.secrets,
      },
      ...pinned,
      versionProblem: isOverridden ? undefined : passed.versionProblem,
      versionDoubt: passed.versionDoubt ?? doubts.versionDoubt ?? layout.found.get(cluster.name)?.versionDoubt,
      commandVersions: passed.versions,
      accessArgs: passed.accessArgs,
      ansibleConfig: settings,

      findReleaseHints: () => this.#cache.get(layout, 'hints', () => findReleaseHints(layout)),
      isOwnWord: (word) => this.#cache.get(layout, ' own words', () => wordsOfOwnCode(layout)).has(word),
      findWords: (words) => this.#cache.get(layout, words.join(), () => findWords(layout, words)),
      findings: reports.flatMap((report) => report?.findings ?? []),
      notChecked: [...passed.notChecked, ...doubts.notChecked],
    };
    noteSecrets(view, layout.place);
    return view;
  }

  /** Far cheaper than a view: no release and no inventory is read. */
  async inputsOf(cluster: Cluster): Promise<Inputs> {
    const { tree } = this.layout;
    const found = await this.ownership.pinsOf(cluster);
    const pins = found.map(({ pin }) => pin);
    const copies = pins.flatMap(({ kind, folder }) => (kind === 'submodule' ? [] : (folder ?? [])));
    const passed = this.#passedTo(cluster);
    const variables = [...passed.extraVars, ...this.#overridingOf(cluster)];
    const inEach = (folders: readonly string[], names: readonly string[]): string[] =>
      folders.flatMap((folder) => names.map((name) => under(tree, folder, name)));
    const folders = cluster.inventory.map((source) => folderOf(tree, source));
    return {
      paths: [
        ...cluster.inventory,
        ...found.flatMap(({ pin, damage }) => (damage ? pin.file : [])),
        ...inEach([...folders, ...copies], ['group_vars', 'host_vars']),
        ...inEach(copies, ['roles', 'playbooks']),
        ...variables.flatMap((each) => (typeof each === 'string' && each.startsWith('@') ? each.slice(1) : [])),
      ],
      settings: JSON.stringify([
        [
          cluster.inventory,
          cluster.addons?.map(({ name, version }) => [name, version]),
          cluster.architectures,
          cluster.os,
          cluster.ansibleArgs,
          this.#ansibleConfigOf(cluster).hashBehaviour,
        ],
        // A fork's own commit changes with every commit to it; its roles tell whether the release does.
        pins.map(({ kind, ref, file }) => [kind, file, kind === 'checkout' ? '' : ref]),
        variables.map((each) => (typeof each === 'string' ? each : [each.name, toJson(each.value)])),
        (passed.versionProblem ?? passed.versionDoubt)?.replace(/:\d+/g, ''),
        passed.missingFiles.map(({ path }) => path),
      ]),
    };
  }

  /** The submodules that hold a cluster's hosts or variables. */
  submodulesOf({ inventory }: Cluster): string[] {
    const { tree, place, gitlinks } = this.files;
    if (gitlinks.size === 0) return [];
    const folders = inventory.flatMap((source) =>
      ['group_vars', 'host_vars'].map((name) => under(tree, folderOf(tree, source), name)),
    );
    const keys = folders.flatMap((folder) => fromRoot(folder, place) ?? []);
    const holding = [...gitlinks.keys()].filter((path) =>
      keys.some((key) => isWithin(key, path) || isWithin(path, key)),
    );
    return holding.map((path) => under(tree, place.root, path));
  }

  #passedTo(cluster: Cluster): CommandVariables {
    const commands = this.ownership.commandsOf(cluster);
    const passed = this.#variables.get(commands) ?? readCommandVariables(commands, this.layout);
    this.#variables.set(commands, passed);
    return passed;
  }

  #overridingOf({ name }: Cluster): (string | Definition)[] {
    return [...(this.layout.configured(name)?.extraVars ?? []), ...this.#given.extraVars];
  }

  #ansibleConfigOf({ inventory: [source] }: Cluster): AnsibleConfig {
    return this.layout.ansibleConfig(source && folderOf(this.layout.tree, source));
  }

  async #readPins({ name }: Cluster, found: readonly FolderPin[]): Promise<PinReading> {
    const { config } = this.layout;
    const own = this.layout.configured(name)?.pin;
    const general = own && config.pin ? [{ pin: config.pin, uses: [] }] : [];
    const identified = await Promise.all([...found, ...general].map((each) => this.#identify(each)));
    if (!own || identified.length === 1) return agreeOnRelease(identified);
    const users = await Promise.all(identified.map(({ pin }) => this.ownership.usersOf(pin)));
    const isFollowed = users.some(({ following }) => following.length > 0);
    const shared = identified.filter(({ pin }, at) => pin === config.pin || users[at]!.all.length > 1);
    return withOwnPin(name, own, identified, shared, isFollowed);
  }

  #identify(found: FolderPin): Promise<IdentifiedPin> {
    let identified = this.#identified.get(found.pin.id);
    if (!identified) {
      const readable = { ...found, gitFolder: found.gitFolder ?? this.#given.kubespray };
      identified = identifyPin(readable, this.files, this.#given.catalog, this.ownership.isOwnFork(found));
      this.#identified.set(found.pin.id, identified);
    }
    return identified;
  }

  #readPasswords(files: readonly string[]): Passwords {
    const { environment } = this.layout.options;
    const wanted =
      environment && this.#given.vaultPasswords.length === 0 ? files.map((file) => expandPath(file, environment)) : [];
    const passwords =
      this.#passwords.get(wanted.join()) ?? readFoundPasswords([...new Set(wanted)], this.files.place.cwd);
    this.#passwords.set(wanted.join(), passwords);
    return passwords;
  }

  #callerFolders(cluster: Cluster): string[] {
    return this.ownership
      .commandsOf(cluster)
      .flatMap((command) => command.playbooks.flatMap((path) => findCommandPath(path, command, this.layout) ?? []))
      .map((playbook) => parentOf(this.layout.tree, playbook));
  }
}
