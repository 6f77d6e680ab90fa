import { posix } from 'node:path';
import type { Finding } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { concealed, definitionOf, type Definition } from './definition.js';
import { parseOnce, readAnsibleText, walkFolder } from './files.js';
import { LIMITS, overLimit } from './limits.js';
import { parseYaml } from './yaml.js';

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** Variables that Ansible loads together. */
export interface VarsFile {
  /** Absent for `-e` on the command line. */
  file?: string;
  /** The path by which Ansible reaches it, which differs from `file` behind a link. */
  path?: string;
  definitions: readonly Definition[];
  /** A vault that no password opened. */
  unread?: boolean;
  findings: readonly Finding[];
}

/** A `group_vars` or `host_vars` folder. */
export class VarsFolder {
  readonly path: string;
  readonly #tree: FileTree;
  readonly #kind: 'group' | 'host';
  readonly #passwords: readonly string[];
  readonly #names: ReadonlySet<string>;
  readonly #loaded = new Map<string, VarsFile[]>();

  constructor(tree: FileTree, parent: string, kind: 'group' | 'host', passwords: readonly string[]) {
    this.path = posix.join(parent, `${kind}_vars`);
    this.#tree = tree;
    this.#kind = kind;
    this.#passwords = passwords;
    this.#names = new Set(tree.kind(this.path) === 'directory' ? tree.list(this.path) : []);
  }

  get isEmpty(): boolean {
    return this.#names.size === 0;
  }

  /** The one file or folder that Ansible takes for a name: the first that exists hides the others. */
  entryFor(name: string): string | undefined {
    return EXTENSIONS.filter((extension) => this.#names.has(name + extension))
      .map((extension) => posix.join(this.path, name + extension))
      .find((path) => this.#tree.kind(path) !== 'missing');
  }

  filesFor(name: string): VarsFile[] {
    let files = this.#loaded.get(name);
    if (!files) {
      const entry = this.entryFor(name);
      const paths = entry === undefined ? [] : this.#pathsIn(entry);
      files = paths.map((path) => readVarsFile(this.#tree, path, { kind: this.#kind, name }, this.#passwords));
      this.#loaded.set(name, files);
    }
    return files;
  }

  #pathsIn(entry: string): string[] {
    if (this.#tree.kind(entry) === 'file') return [entry];
    return walkFolder(this.#tree, entry, (name, kind) => {
      const extension = posix.extname(name);
      return !/^\.|~$/.test(name) && (kind === 'file' ? EXTENSIONS.includes(extension) : extension === '');
    });
  }
}

export function readVarsFile(
  tree: FileTree,
  path: string,
  scope: Definition['scope'],
  passwords: readonly string[],
): VarsFile {
  const file = tree.realPath(path);
  const bytes = tree.read(path);
  return parseOnce(bytes, `${scope.kind} ${passwords.length} ${path}`, () => {
    const content = readAnsibleText(bytes, file, passwords);
    if (!content) return { file, path, definitions: [], unread: true, findings: [] };
    const { value, entries } = parseYaml(content.text, file);
    if (value && !(value instanceof Map) && !(Array.isArray(value) && value.length === 0)) {
      const remedy = 'Write each variable as "name: value", with a space after the colon';
      throw new KplanError('invalid-yaml', `${file} is not a map of variables. ${remedy}; Ansible refuses it too.`);
    }
    if (entries.length > LIMITS.variablesInFile) throw overLimit(file, 'sets more than 20,000 variables');
    const definitions = entries.map((entry) => definitionOf(entry, file, scope));
    return {
      file,
      path,
      definitions: content.secret ? definitions.map(concealed) : definitions,
      findings: content.findings,
    };
  });
}
