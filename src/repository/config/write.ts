import { posix } from 'node:path';
import { isMap, isNode, isScalar, isSeq, type Pair, stringify, type YAMLMap } from 'yaml';
import { pick } from '../../model/collections.js';
import { attempt, BAD_CONTENT, KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { afterLine, CannotEdit, insertLines, lineStart, removeLines, type Splice } from '../../model/splice.js';
import { withLineFeeds } from '../../model/text.js';
import type { Cluster } from '../cluster.js';
import { ConfigDocument } from './document.js';
import { loadConfig } from './load.js';

/** What kplan writes of a cluster. Paths are the file tree's. */
export interface ListedCluster {
  name: string;
  inventory: readonly string[];
  kubespray?: string;
  architectures?: readonly string[];
  /** What `-e` gets. */
  extraVars?: readonly string[];
  /** Written as they are, below its keys. */
  comments?: readonly string[];
}

/** Quoted where a reader could take it for something else than text. */
function scalar(text: string): string {
  return /^[A-Za-z_.][\w./-]*$/.test(text) && stringify(text, { version: '1.1' }) === `${text}\n`
    ? text
    : JSON.stringify(text);
}

function fromConfig(file: string, path: string): string {
  return posix.isAbsolute(path) ? path : posix.relative(posix.dirname(file), path) || '.';
}

function extraVarsFromConfig(file: string, extraVars: readonly string[]): string[] {
  return extraVars.map((text) => (text.startsWith('@') ? `@${fromConfig(file, text.slice(1))}` : text));
}

/** The `clusters` key of the kplan.yaml at `file`. */
export function clusterLines(clusters: readonly ListedCluster[], file: string): string[] {
  return [
    'clusters:',
    ...clusters.flatMap(({ name, inventory, kubespray, architectures, extraVars, comments = [] }) => [
      `  - name: ${scalar(name)}`,
      `    inventory: [${inventory.map((source) => scalar(fromConfig(file, source))).join(', ')}]`,
      ...(kubespray === undefined ? [] : [`    kubespray: ${scalar(kubespray)}`]),
      ...(architectures?.length ? [`    arch: [${architectures.join(', ')}]`] : []),
      ...(extraVars?.length ? [`    extraVars: [${extraVarsFromConfig(file, extraVars).map(scalar).join(', ')}]`] : []),
      ...comments.map((comment) => `    # ${comment.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]+/g, ' ')}`),
    ]),
  ];
}

function pairNamed(map: YAMLMap, key: string): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.source === key);
}

function rangeOf(node: unknown): [start: number, end: number] {
  const [start = 0, end = 0] = isNode(node) ? (node.range ?? []) : [];
  return [start, end];
}

function pinSplice(text: string, entry: YAMLMap, tag: string | undefined): Splice {
  const pair = pairNamed(entry, 'kubespray');
  const [[keyStart], [start, end]] = [rangeOf(pair?.key), rangeOf(pair?.value)];
  if (pair && tag !== undefined) return { start, end, text: start === end ? ` ${scalar(tag)}` : scalar(tag) };
  if (tag === undefined) {
    const next = entry.items[entry.items.indexOf(pair!) + 1];
    if (!entry.flow && text.slice(lineStart(text, keyStart), keyStart).trim() === '')
      return removeLines(text, { start: keyStart, end });
    return next
      ? { start: keyStart, end: rangeOf(next.key)[0], text: '' }
      : { start: rangeOf(entry.items.at(-2)?.value)[1], end, text: '' };
  }
  const beside = pairNamed(entry, 'name') ?? entry.items[0];
  const [[column], [, valueEnd]] = [rangeOf(beside?.key), rangeOf(beside?.value)];
  if (entry.flow) return { start: valueEnd, end: valueEnd, text: `, kubespray: ${scalar(tag)}` };
  const indent = ' '.repeat(column - lineStart(text, column));
  return insertLines(text, afterLine(text, valueEnd), [`${indent}kubespray: ${scalar(tag)}`]);
}

/** Reads the file again, since an anchor could carry the edit to other clusters. */
function confirmPins(tree: Overlay, file: string, expected: readonly (string | undefined)[]): Overlay {
  const config = attempt(() => loadConfig(tree, file), ...BAD_CONTENT);
  const refs = config instanceof KplanError ? [] : config.clusters.map(({ pin }) => pin?.ref);
  if (refs.length === expected.length && refs.every((ref, at) => ref === expected[at])) return tree;
  throw new CannotEdit('it is written in a way that kplan cannot edit, as with an anchor');
}

/** Gives listed clusters their own `kubespray:`, or takes it away where the tag is undefined. */
export function withOwnPins(tree: Overlay, file: string, tags: ReadonlyMap<string, string | undefined>): Overlay {
  const real = tree.realPath(file);
  const text = withLineFeeds(tree.text(real));
  const document = new ConfigDocument(text, file);
  const { clusters } = loadConfig(tree, file);
  const splices = clusters.flatMap(({ cluster: { name } }, at) => {
    if (!tags.has(name)) return [];
    const entry = document.nodeAt(['clusters', at]);
    if (!isMap(entry) || (tags.get(name) === undefined && !pairNamed(entry, 'kubespray')))
      throw new CannotEdit(`the pin of ${name} comes from an anchor`);
    return pinSplice(text, entry, tags.get(name));
  });
  const expected = clusters.map(({ cluster: { name }, pin }) => (tags.has(name) ? tags.get(name) : pin?.ref));
  return confirmPins(tree.withSplices(real, splices), file, expected);
}

/** Lists the clusters in a kplan.yaml that lists none, or that does not exist yet. */
export function withClusters(tree: Overlay, file: string, clusters: readonly ListedCluster[]): Overlay {
  const real = tree.realPath(file);
  const text = tree.text(real);
  const lines = [...(text.trim() === '' ? ['version: 1'] : []), ...clusterLines(clusters, file)];
  const listed = tree.withSplices(real, [insertLines(text, text.length, lines)]);
  return confirmPins(
    listed,
    file,
    clusters.map(({ kubespray }) => kubespray),
  );
}

/** What a rebuilt cluster takes over from the entry of the old one. The rest is about the old machines. */
const INHERITED = ['target', 'owner', 'wave', 'timezone', 'windows', 'freezes', 'notice', 'duration'];

/** Lists a cluster that replaces a listed one, after the last. */
export function withRebuiltCluster(tree: Overlay, file: string, cluster: Cluster, kubespray: string): Overlay {
  const real = tree.realPath(file);
  const text = withLineFeeds(tree.text(real));
  const document = new ConfigDocument(text, file);
  const { clusters } = loadConfig(tree, file);
  const { name, replaces, inventory, architectures: arch = [], extraVars, ansibleArgs } = cluster;
  const old = document.writtenCluster(clusters.findIndex((each) => each.cluster.name === replaces));
  const fields = Object.entries({
    name,
    inventory: inventory.map((source) => fromConfig(file, source)),
    kubespray,
    replaces,
    arch,
    extraVars: extraVarsFromConfig(file, extraVars),
    ansibleArgs,
    ...pick(old, ...INHERITED),
  }).filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0));
  const list = document.nodeAt(['clusters']);
  if (!isSeq(list)) throw new CannotEdit('its clusters are not a list');
  const [[start], [, end]] = [rangeOf(list), rangeOf(list.items.at(-1))];
  const flow = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
    if (typeof value === 'string') return /^\d\w*$/.test(value) ? value : scalar(value);
    return `{ ${Object.entries(value as object)
      .map(([key, item]) => `${key}: ${flow(item)}`)
      .join(', ')} }`;
  };
  const indent = ' '.repeat(start - lineStart(text, start));
  const lines = fields.map(([key, value], at) => `${indent}${at === 0 ? '-' : ' '} ${key}: ${flow(value)}`);
  const splice = list.flow
    ? { start: end, end, text: `, ${JSON.stringify(Object.fromEntries(fields))}` }
    : insertLines(text, afterLine(text, text.slice(0, end).trimEnd().length), lines);
  return confirmPins(tree.withSplices(real, [splice]), file, [...clusters.map(({ pin }) => pin?.ref), kubespray]);
}
