import { posix } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { finding } from '../../findings/finding.js';
import { attempt, KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { concealed } from '../definition.js';
import { type AnsibleText, type InventoryFiles, parseFile, readAnsibleText, walkFolder } from '../files.js';
import { toText } from '../value.js';
import { parseYaml } from '../yaml.js';
import { readGenerator } from './generator.js';
import type { HostsFile, Statement } from './hosts-file.js';
import { parseIni } from './ini.js';
import { isPlaybook, isTemplateName, mayBeHostsFile } from './likeness.js';
import { readListing } from './listing.js';
import { readYamlHosts } from './yaml-hosts.js';

// Ansible's defaults together with Kubespray's ansible.cfg.
const IGNORED =
  /^\.|^(host_vars|group_vars|vars_plugins)$|artifacts|credentials|(~|\.(orig|bak|cfg|retry|py[co]|swp|rpm|md|txt|rst|creds|gpg))$/;
const CODE = /^(?:roles|playbooks|collections|ansible_collections|node_modules|venv|kubespray)$/;
const DYNAMIC_REMEDY =
  'Pass --run-ansible-inventory if you trust it, or save `ansible-inventory --list` and give that file to -i.';

/** The hosts files of one `-i`, in the order in which Ansible merges them. */
export function readSource(inventory: InventoryFiles, source: string): HostsFile[] {
  const { tree, request } = inventory;
  const listing = request.listings?.get(source);
  if (listing !== undefined)
    return [{ file: source, statements: readListing(listing, source) ?? [], findings: [], listed: true }];
  const kind = tree.kind(source);
  if (kind === 'missing') {
    throw new KplanError('no-inventory', `${source} does not exist. Give -i a hosts file or its folder.`);
  }
  if (kind === 'file') return [readIfStatic(inventory, source, source, () => readHostsFile(inventory, source))];
  const all = filesOfFolder(tree, source);
  // Where the hosts file is generated or not committed, the folder's other files must not stand in for it.
  const likely = new Set(all.filter((file) => mayBeHostsFile(tree, file, isNested(file, source))));
  const read = (file: string): HostsFile => {
    if (likely.has(file))
      return readIfStatic(inventory, file, source, () =>
        file.endsWith('.ini') ? readHostsFile(inventory, file) : readInFolder(inventory, file),
      );
    const other = attempt(() => readInFolder(inventory, file), 'dynamic-inventory', 'encrypted-inventory');
    return other instanceof KplanError ? skipped(file, 'it is not an inventory') : other;
  };
  const found = readFolder([...likely], read);
  return likely.size < all.length && found.some(hasHosts) ? readFolder(all, read) : found;
}

function isNested(file: string, folder: string): boolean {
  return posix.relative(folder, file).includes('/');
}

/** What Ansible would read in a folder, apart from the folders that hold code. */
function filesOfFolder(tree: FileTree, folder: string): string[] {
  return walkFolder(
    tree,
    folder,
    (name, kind) => kind !== 'missing' && !IGNORED.test(name) && !(kind === 'directory' && CODE.test(name)),
  );
}

/** Where a script or a plugin gives the hosts, or a file that may hold them is encrypted, `group_vars` still give a plan. */
function readIfStatic({ tree }: InventoryFiles, file: string, source: string, read: () => HostsFile): HostsFile {
  const isNamed = file === source;
  const folder = isNamed ? posix.dirname(file) : source;
  const found = attempt(read, 'dynamic-inventory', 'encrypted-inventory');
  if (!(found instanceof KplanError)) return found;
  const needsPassword =
    found.code === 'encrypted-inventory' && (isNamed || /host|invent|\.ini$/i.test(posix.basename(file)));
  if (needsPassword || tree.kind(posix.join(folder, 'group_vars')) !== 'directory') throw found;
  return { file, statements: [], findings: [], unread: found.message };
}

/**
 * What `-i` may be given for a source. Ansible runs every program that it finds in a folder, so one that holds anything else
 * gives way to its hosts files. Undefined where none lies beside its `group_vars`. With `isListed`, Ansible reads them and kplan does not. */
export function safeSources(
  inventory: InventoryFiles,
  source: string,
  isListed: boolean = inventory.request.listings?.has(source) === true,
): string[] | undefined {
  const { tree } = inventory;
  if (tree.kind(source) !== 'directory') return [source];
  const all = filesOfFolder(tree, source);
  const read = new Map(isListed ? [] : readSource(inventory, source).map((each) => [tree.realPath(each.file), each]));
  const own = all.filter((file) => {
    const { statements = [], unread } = read.get(tree.realPath(file)) ?? {};
    return isListed
      ? mayBeHostsFile(tree, file, isNested(file, source))
      : statements.length > 0 || unread !== undefined;
  });
  const isIdle = (file: string): boolean =>
    file.endsWith('.ini') || !/^\s*[^\s#-]|^#!/m.test(legacyHookDecode(tree.read(file)));
  if (!tree.list(source).some((name) => CODE.test(name)) && all.every((file) => own.includes(file) || isIdle(file)))
    return [source];
  return own.some((file) => !isNested(file, source)) ? own : undefined;
}

function readFolder(files: readonly string[], read: (file: string) => HostsFile): HostsFile[] {
  const ini = files.filter((file) => file.endsWith('.ini'));
  const others = files.filter((file) => !file.endsWith('.ini')).map(read);
  // Whether Ansible reads these depends on its version. Where they alone hold hosts, they are what the user means.
  if (!others.some(hasHosts)) return [...others, ...ini.map(read)];
  return [...others, ...ini.map((file) => skipped(file, "Kubespray's ansible.cfg ignores .ini files in a folder"))];
}

function hasHosts({ statements }: HostsFile): boolean {
  return statements.some((statement) => statement.kind === 'host');
}

function skipped(file: string, why: string, severity: 'info' | 'warning' = 'info'): HostsFile {
  const message = `This file was not read as a hosts file: ${why}.`;
  return { file, statements: [], findings: [finding('hosts-file-skipped', { severity, file, message })] };
}

/** Ansible warns and goes on when a file in a folder is no inventory at all, such as a kubeadm patch. */
function readInFolder(inventory: InventoryFiles, file: string): HostsFile {
  const read = attempt(() => readHostsFile(inventory, file), 'invalid-inventory', 'invalid-yaml', 'binary-file');
  if (!(read instanceof KplanError)) return read;
  const text = legacyHookDecode(inventory.tree.read(file));
  const namesHosts = /kube[-_](node|master|control)|\betcd\b|\bhosts:|^.GITCRYPT/.test(text);
  if (namesHosts && !isPlaybook(text) && !isTemplateName(file) && !/\.tf(?:vars)?$/.test(file)) throw read;
  return skipped(file, 'it is not an inventory', 'warning');
}

function readHostsFile(inventory: InventoryFiles, path: string): HostsFile {
  return parseFile(inventory, path, 'hosts', (bytes, file) => {
    const content = readAnsibleText(bytes, file, inventory);
    if (!content) {
      const remedy = 'Pass the right --vault-password-file.';
      throw new KplanError('encrypted-inventory', `${file} is encrypted, and it holds the hosts. ${remedy}`);
    }
    if (content.text.startsWith('#!') && (inventory.tree.isExecutable(path) || /^#!\s*\//.test(content.text))) {
      throw new KplanError('dynamic-inventory', `${file} is a script, which kplan does not run. ${DYNAMIC_REMEDY}`);
    }
    const { statements, ...rest } = parseHosts(content, getBOMEncoding(bytes), file, posix.extname(path));
    return { file, statements: content.secret ? statements.map(conceal) : statements, ...rest };
  });
}

function conceal(statement: Statement): Statement {
  if (statement.kind === 'variable') return { kind: 'variable', definition: concealed(statement.definition) };
  return statement.kind === 'group' ? { ...statement, written: undefined } : statement;
}

function parseHosts(
  { text, findings }: AnsibleText,
  byteOrderMark: string | null,
  file: string,
  extension: string,
): Omit<HostsFile, 'file'> {
  const listed = readListing(text, file);
  if (listed) return { statements: listed, findings, listed: true };
  // Ansible tries YAML before INI where the extension allows it; the first line tells which of the two would hold.
  const firstLine = /^[ \t]*([^\s#].*)/m.exec(text)?.[1] ?? '';
  const looksLikeIni = /^\[[^\s:\]]+(:\w+)?\]|^;/.test(firstLine) || !/^(---|%YAML|[{[-])|:(\s|$)/.test(firstLine);
  if (['', '.yml', '.yaml', '.json'].includes(extension) && !looksLikeIni) {
    return { statements: parseYamlHosts(text, file), findings };
  }
  const marked = finding('ansible-misreads-file', {
    file,
    line: 1,
    message: 'This INI file starts with a byte order mark, so Ansible finds no hosts in it and still exits 0.',
    remedy: 'Save it as UTF-8 without a BOM. kplan reads it as if you had.',
  });
  // Ansible's INI reader, unlike its YAML reader, takes bytes that are not UTF-8.
  const problems = byteOrderMark === null ? [] : byteOrderMark === 'utf-8' ? [marked] : findings;
  return { statements: parseIni(text, file), findings: problems };
}

function parseYamlHosts(text: string, file: string): Statement[] {
  const { value, entries } = parseYaml(text, file);
  if (value !== null && !(value instanceof Map)) {
    throw new KplanError('invalid-inventory', `${file} is not an inventory: it must be a map of groups.`);
  }
  const plugin = value?.get('plugin');
  if (!plugin) return readYamlHosts(entries, file);
  if (/^(ansible\.(builtin|legacy)\.)?generator$/.test(toText(plugin))) return readGenerator(entries, file);
  throw new KplanError(
    'dynamic-inventory',
    `${file} sets up an inventory plugin, which kplan does not run. ${DYNAMIC_REMEDY}`,
  );
}
