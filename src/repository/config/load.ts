import { isMap, isScalar, isSeq, type Node } from 'yaml';
import { parseArguments } from '../../ansible/arguments.js';
import type { Definition } from '../../ansible/definition.js';
import { toJson } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import { pick } from '../../model/collections.js';
import type { FileTree } from '../../model/file-tree.js';
import { withLineFeeds } from '../../model/text.js';
import type { Addon, Freeze, Pin, Window } from '../cluster.js';
import { parentOf, readText, under } from '../files/paths.js';
import { definitionsOf, valuesOfOption } from '../scripts/extra-vars.js';
import { Traced } from '../scripts/traced.js';
import { splitWords } from '../scripts/words.js';
import type { Config, ConfiguredCluster } from './config.js';
import { ConfigDocument, type KeyPath } from './document.js';
import type { WrittenCluster, WrittenConfig, WrittenWindows } from './schema.js';

function traceScalar({ text }: ConfigDocument, node: Node | undefined): Traced {
  if (!isScalar(node)) return Traced.EMPTY;
  const value = String(node.value);
  const [start = 0, end = 0] = node.range ?? [];
  const at = text.slice(start, end).indexOf(value);
  return at === -1 ? Traced.untraced(value) : Traced.of(text, start + at, start + at + value.length);
}

function traceItems(document: ConfigDocument, path: KeyPath): Traced[] {
  const node = document.nodeAt(path);
  if (isSeq(node)) return node.items.map((_, at) => traceScalar(document, document.nodeAt([...path, at])));
  return isScalar(node) && node.value !== '' ? [traceScalar(document, node)] : [];
}

function pinAt(document: ConfigDocument, path: KeyPath): Pin | undefined {
  const ref = traceScalar(document, document.nodeAt(path));
  if (ref.text === '') return undefined;
  const { file } = document;
  const written = ref.span();
  const line = written ? document.lineAt(written.start) : document.lineOf(path);
  return {
    kind: 'config',
    ref: ref.text,
    id: `${file}@${written?.start ?? line}`,
    description: `${file}:${line}`,
    file,
    line,
    written,
  };
}

/** `extraVars` as a map: what `-e` gets for it, and its definitions. */
function readVariableMap(document: ConfigDocument, node: Node): { argument: string; definitions: Definition[] } {
  const [start = 0, end = 0] = node.range ?? [];
  const indent = ' '.repeat(start - document.text.lastIndexOf('\n', start) - 1);
  const map = Traced.join([Traced.untraced(indent), Traced.of(document.text, start, end)]);
  const argument = JSON.stringify(toJson(parseYaml(map.text, `extraVars in ${document.file}`).value));
  return { argument, definitions: definitionsOf(map, document, document.lineAt(start), 'yaml') };
}

function readWindows(written: WrittenWindows | undefined): Window[] | undefined {
  return written?.map(({ days = [1, 2, 3, 4, 5, 6, 7], start, ...rest }) => ({
    days: days.toSorted((a, b) => a - b),
    start: start % 1440,
    ...rest,
  }));
}

function readAddons(document: ConfigDocument, path: KeyPath, written: WrittenCluster['addons']): Addon[] | undefined {
  const isList = written && isSeq(document.nodeAt(path));
  return written?.map((addon, at) => ({
    ...addon,
    file: document.file,
    line: document.lineOf([...path, isList ? at : addon.name]),
  }));
}

function readCluster(document: ConfigDocument, tree: FileTree, written: WrittenCluster, at: number): ConfiguredCluster {
  const path = ['clusters', at];
  const line = document.lineOf(path);
  const folder = parentOf(tree, document.file);
  const rebase = (argument: string): string =>
    argument.replace(/^@(.+)/, (_, file: string) => `@${under(tree, folder, file)}`);
  const definitions = (argument: Traced): (string | Definition)[] =>
    argument.text.startsWith('@') ? [rebase(argument.text)] : definitionsOf(argument, document, line);
  const variables = document.nodeAt([...path, 'extraVars']);
  const map = isMap(variables) ? readVariableMap(document, variables) : undefined;
  const listed = traceItems(document, [...path, 'extraVars']);
  const items = traceItems(document, [...path, 'ansibleArgs']);
  // `--limit web` as one item is two arguments, as it is on a command line. An option's value stays whole.
  const values = new Set(
    parseArguments(items.map(({ text }) => text)).flatMap(({ words, last }) => (words.length > 1 ? last : [])),
  );
  const ansibleArgs = items.flatMap((item, at) =>
    /^-[\w-]+ /.test(item.text) && !values.has(at) ? splitWords(item) : item,
  );
  return {
    cluster: {
      ...pick(written, 'name', 'os', 'target', 'context', 'owner', 'wave', 'timezone', 'nextRun'),
      ...pick(written, 'notice', 'freezes', 'replaces'),
      duration: written.duration && { ...written.duration, isOwn: true },
      inventory: written.inventory.map((source) => under(tree, folder, source)),
      extraVars: map ? [map.argument] : listed.map((argument) => rebase(argument.text)),
      ansibleArgs: ansibleArgs.map((argument) => argument.text),
      architectures: written.arch,
      addons: readAddons(document, [...path, 'addons'], written.addons),
      windows: readWindows(written.windows),
    },
    line,
    pin: pinAt(document, [...path, 'kubespray']),
    extraVars: [
      ...(map?.definitions ?? []),
      ...[...listed, ...valuesOfOption(ansibleArgs, '--extra-vars')].flatMap(definitions),
    ],
  };
}

function refuseContradictions(document: ConfigDocument, { clusters = [], schedule }: WrittenConfig): void {
  const refuseBackwards = (path: KeyPath, freezes: readonly Freeze[] = []): void =>
    freezes.forEach(({ from, to }, at) => {
      if (to < from)
        throw document.mistake([...path, 'freezes', at, 'to'], `(${to}) is before from (${from}). Fix one of them.`);
    });
  const names = new Set<string>();
  clusters.forEach(({ name, inventory, freezes }, at) => {
    if (names.has(name))
      throw document.mistake(['clusters', at, 'name'], `"${name}" is taken. Give each cluster its own.`);
    if (inventory.length === 0) throw document.mistake(['clusters', at, 'inventory'], 'is empty. Name a hosts file.');
    refuseBackwards(['clusters', at], freezes);
    names.add(name);
  });
  clusters.forEach(({ name, replaces }, at) => {
    if (replaces !== undefined && (replaces === name || !names.has(replaces)))
      throw document.mistake(
        ['clusters', at, 'replaces'],
        `names "${replaces}", which is no other cluster here. Correct it, or remove it if that cluster is gone.`,
      );
  });
  refuseBackwards(['schedule'], schedule?.freezes);
}

export function loadConfig(tree: FileTree, file: string): Config {
  const document = new ConfigDocument(withLineFeeds(readText(tree, file)), file);
  const written = document.validate();
  refuseContradictions(document, written);
  const { clusters = [], waivers = [], schedule = {}, duration } = written;
  return {
    file,
    clusters: clusters.map((cluster, at) => readCluster(document, tree, cluster, at)),
    pin: pinAt(document, ['kubespray']),
    waivers: waivers.map((waiver, at) => ({ ...waiver, line: document.lineOf(['waivers', at]) })),
    schedule: { ...schedule, windows: readWindows(schedule.windows) },
    duration,
    os: written.os,
    addons: readAddons(document, ['addons'], written.addons),
  };
}
