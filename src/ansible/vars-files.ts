import { posix } from 'node:path';
import type { Finding } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { concealed, type Definition, definitionOf } from './definition.js';
import { type InventoryFiles, parseFile, readAnsibleText, walkFolder } from './files.js';
import { LIMITS, tooMany } from '../model/limits.js';
import { secretsOf } from './secrets.js';
import { parseYaml } from './yaml.js';

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** Variables that Ansible loads together. */
export interface VarsFile {
  /** Absent for `-e` on the command line. */
  file?: string;
  /** The path by which Ansible reaches it, which differs from `file` behind a link. */
  path?: string;
  definitions: readonly Definition[];
  /** Why its variables are not known: no password opened it, or it is a link to nothing. */
  unread?: 'encrypted' | 'a broken link';
  findings: readonly Finding[];
}

/** What a folder holds. A plan reads its inventory again after each edit, and most edits leave this as it is. */
interface Listing {
  names: ReadonlySet<string>;
  brokenLink: VarsFile[];
}

function listingOf(tree: FileTree, folder: string): Listing {
  const [found, parent] = [tree.kind(folder), posix.dirname(folder)];
  const isListed =
    found === 'missing' && tree.kind(parent) === 'directory' && tree.list(parent).includes(posix.basename(folder));
  return {
    names: new Set(found === 'directory' ? tree.list(folder) : []),
    brokenLink: isListed ? [brokenLink(folder)] : [],
  };
}

/** A `group_vars` or `host_vars` folder. */
export class VarsFolder {
  readonly path: string;
  readonly #files: InventoryFiles;
  readonly #kind: 'group' | 'host';
  readonly #listing: Listing;
  readonly #loaded = new Map<string, VarsFile[]>();

  constructor(files: InventoryFiles, parent: string, kind: 'group' | 'host') {
    const { tree, cache } = files;
    this.path = posix.join(parent, `${kind}_vars`);
    this.#files = files;
    this.#kind = kind;
    this.#listing = cache.get(tree.layout ?? tree, `listing ${this.path}`, () => listingOf(tree, this.path));
  }

  get isEmpty(): boolean {
    return this.#listing.names.size + this.#listing.brokenLink.length === 0;
  }

  /** The one file or folder that Ansible takes for a name: the first that exists hides the others. */
  entryFor(name: string): string | undefined {
    return this.#entriesFor(name).find((path) => this.#files.tree.kind(path) !== 'missing');
  }

  filesFor(name: string): VarsFile[] {
    let files = this.#loaded.get(name);
    if (!files) {
      const scope = { kind: this.#kind, name };
      files = this.#pathsFor(name).map(({ path, isBroken }) =>
        isBroken ? brokenLink(path) : readVarsFile(this.#files, path, scope),
      );
      this.#loaded.set(name, (files = this.#listing.brokenLink.concat(files)));
    }
    return files;
  }

  #pathsFor(name: string): { path: string; isBroken: boolean }[] {
    return this.#files.cache.get(this.#listing, name, () => {
      const entry = this.entryFor(name);
      const found = entry === undefined ? this.#entriesFor(name) : this.#pathsIn(entry);
      return found.map((path) => ({ path, isBroken: this.#files.tree.kind(path) === 'missing' }));
    });
  }

  #entriesFor(name: string): string[] {
    return EXTENSIONS.filter((extension) => this.#listing.names.has(name + extension)).map((extension) =>
      posix.join(this.path, name + extension),
    );
  }

  #pathsIn(entry: string): string[] {
    if (this.#files.tree.kind(entry) === 'file') return [entry];
    return walkFolder(this.#files.tree, entry, (name, kind) => {
      const extension = posix.extname(name);
      return !/^\.|~$/.test(name) && (kind === 'directory' ? extension === '' : EXTENSIONS.includes(extension));
    });
  }
}

/** Ansible skips it here, but its target may well exist where the playbook is run. */
function brokenLink(path: string): VarsFile {
  return { file: path, path, definitions: [], unread: 'a broken link', findings: [] };
}

export function readVarsFile(files: InventoryFiles, path: string, scope: Definition['scope']): VarsFile {
  return parseFile(files, path, scope.kind, (bytes, file): VarsFile => {
    const content = readAnsibleText(bytes, file, files);
    if (!content) return { file, path, definitions: [], unread: 'encrypted', findings: [] };
    const { value, entries } = parseYaml(content.text, file);
    if (value && !(value instanceof Map) && !(Array.isArray(value) && value.length === 0)) {
      const remedy = 'Write each variable as "name: value", with a space after the colon';
      throw new KplanError('invalid-yaml', `${file} is not a map of variables. ${remedy}; Ansible refuses it too.`);
    }
    if (entries.length > LIMITS.variablesInFile) throw tooMany(file, LIMITS.variablesInFile, 'variables');
    const written = entries.map((entry) => definitionOf(entry, file, scope));
    const definitions = content.secret ? written.map(concealed) : written;
    files.request.secrets?.add(secretsOf(definitions));
    return { file, path, definitions, findings: content.findings };
  });
}
