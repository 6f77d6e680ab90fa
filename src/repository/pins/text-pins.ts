import { isMap, isScalar, visit, type YAMLMap } from 'yaml';
import { parseYaml } from '../../ansible/yaml.js';
import { attempt, BAD_CONTENT, KplanError } from '../../model/errors.js';
import { parseWithinLimits } from '../../model/parse-yaml.js';
import { lineAt, type Span, withLineFeeds } from '../../model/text.js';
import { withoutV } from '../../model/version.js';
import type { Pin } from '../cluster.js';
import type { Source } from '../scripts/extra-vars.js';
import type { Line } from '../scripts/lines.js';
import type { Script } from '../scripts/script.js';
import { Traced, UNKNOWN } from '../scripts/traced.js';
import { splitCommands } from '../scripts/words.js';

/** A pin as it was found, before it is known whose it is and what it names. */
export interface FoundPin {
  pin: Pin;
  /** The lines of a script that use it. */
  uses: Line[];
  /** An image's digest, which decides what runs whatever the tag says. */
  hasDigest?: boolean;
  /** A repository that is not upstream's. */
  foreignUrl?: string;
  /** Its file is not valid YAML. */
  damage?: KplanError;
}

/** The `ref` of a pin whose tag is decided when the script runs. */
export const UNKNOWN_REF = '(a variable)';

const IMAGE =
  /(?<![\w./:\0-])(?<image>[\w./:\0-]{0,200}?kubespray[\w-]{0,40})(?::(?<tag>[\w\0][\w.\0-]*)(?<digest>@sha256:[\w\0]+)?|(?<bare>@sha256:\w+))(?![\w./:\0-])/dg;
const GALAXY_URL = /kubespray(?:\.git)?\/?,(?<ref>[\w./\0-]+)|kubernetes_sigs\.kubespray:=*(?<version>[\w.\0]+)/dg;
const ARCHIVE =
  /\/kubespray\/(?:archive\/(?:refs\/tags\/)?|tarball\/)(?<ref>[\w.\0-]+?)(?:\.tar\.gz|\.zip|(?![\w.\0/-]))/dg;
const REPOSITORY = /[/:]kubespray(?:\.git)?\/?$/i;
const VERSION = /^[vV]?2\.\d+\.\d+/;

/** `ref` is what can be edited: in `v${VERSION}`, the part after the `v`. */
function textPin(kind: Pin['kind'], what: string, source: Source, whole: Traced, line: number, digest?: Traced): Pin {
  const ref = !whole.span() && whole.text.startsWith('v') && whole.slice(1).span() ? whole.slice(1) : whole;
  const written = Traced.join([ref, digest ?? Traced.EMPTY]).span();
  const offset = ref.offsets.findLast((each) => each >= 0);
  const { file } = source;
  const at = offset === undefined ? line : source.lineAt(offset);
  const id = `${file}@${offset ?? `line${line}`}`;
  const description = `${what} in ${file}:${at}`;
  return { kind, ref: ref.isKnown ? ref.text : UNKNOWN_REF, id, description, file, line: at, written };
}

function imagePins(script: Script, text: Traced, line: number): Omit<FoundPin, 'uses'>[] {
  return [...text.text.matchAll(IMAGE)].flatMap((match) => {
    const image = match.groups?.image ?? '';
    const tag = text.group(match, 'tag') ?? Traced.untraced(match.groups?.bare?.slice(1, 20) ?? '');
    // An image of the user's own is tagged as they please, so only a release's number counts there.
    if (!/(?:^|\/)kubespray\/kubespray$/.test(image) && !VERSION.test(tag.text)) return [];
    const digest = text.group(match, 'digest');
    const pin = textPin('image', 'image tag', script, tag, line, digest);
    const name = image.includes(UNKNOWN) ? undefined : image.replace(/^docker:\/\//, '');
    return { pin: { ...pin, image: name }, hasDigest: digest !== undefined };
  });
}

/** `git clone --branch REF .../kubespray`, or a checkout that follows such a clone. */
function clonedRef(words: readonly Traced[], clone: { awaitsCheckout: boolean }): Traced | undefined {
  const texts = words.map((word) => word.text);
  if (!texts.some((text) => /(?:^|[@(])git$/.test(text))) return undefined;
  if (texts.includes('clone')) {
    const flag = texts.findIndex((text) => /^(?:-b|--branch(?:=.*)?)$/.test(text));
    const isKubespray = texts.some((text) => REPOSITORY.test(text));
    clone.awaitsCheckout = isKubespray && flag === -1;
    if (!isKubespray || flag === -1) return undefined;
    return texts[flag]?.includes('=') ? words[flag]?.slice('--branch='.length) : words[flag + 1];
  }
  if (!texts.includes('checkout') || !clone.awaitsCheckout) return undefined;
  clone.awaitsCheckout = false;
  const named = words.filter((_, at) => at > texts.indexOf('checkout') && !/^-[bB]$/.test(texts[at - 1] ?? ''));
  const ref = named.find(({ text }) => !text.startsWith('-'));
  return ref?.slice(/^(?:refs\/)?tags\//.exec(ref.text)?.[0].length ?? 0);
}

/** An archive is called `v2.29.1.tar.gz` or `kubespray-2.29.1.tar.gz`, and unpacks to `kubespray-2.29.1`. */
function repeatsOf(ref: Traced, { lines }: Script): Span[] {
  const version = VERSION.test(ref.text) ? withoutV(ref.text) : ref.text;
  const own = new Set(ref.offsets);
  if (!/^[\w.]{6,}$/.test(version)) return [];
  const number = version.replaceAll('.', '\\.');
  const use = new RegExp(
    `(?<=kubespray[-_]v?)${number}(?!\\.?\\d)|(?<=(?<![\\w/.-])(?:\\S*(?<!://\\S*)/)?v)${number}(?=\\.(?:tar|tgz|zip))`,
    'gi',
  );
  return lines
    .filter(({ content }) => content.text.includes(version))
    .flatMap(({ content }) =>
      [...content.text.matchAll(use)].flatMap(({ index }) => content.slice(index, index + version.length).span() ?? []),
    )
    .filter(({ start }) => !own.has(start));
}

export function findScriptPins(script: Script): FoundPin[] {
  if (!/kubespray/i.test(script.text)) return [];
  const found = new Map<string, FoundPin>();
  const clone = { awaitsCheckout: false };
  for (const line of script.lines) {
    const text = script.expand(line);
    if (!/kubespray|checkout/i.test(text.text) || /^[@-]* *(?:echo|printf) [^;&|>]*$/.test(text.text)) continue;
    const refs = (pattern: RegExp): Traced[] =>
      [...text.text.matchAll(pattern)].flatMap(
        (match) => text.group(match, 'ref') ?? text.group(match, 'version') ?? [],
      );
    const cloned = splitCommands(text).flatMap((words) => clonedRef(words, clone) ?? []);
    const pins = [
      ...imagePins(script, text, line.number),
      ...refs(GALAXY_URL).map((ref) => ({ pin: textPin('galaxy', 'collection', script, ref, line.number) })),
      ...[...cloned, ...refs(ARCHIVE)].map((ref) => ({
        pin: { ...textPin('clone', 'download', script, ref, line.number), repeats: repeatsOf(ref, script) },
      })),
    ];
    for (const each of pins) {
      if (!found.has(each.pin.id)) found.set(each.pin.id, { ...each, uses: [] });
      if (!script.onlyAssigns(line)) found.get(each.pin.id)?.uses.push(line);
    }
  }
  return [...found.values()];
}

/** The Kubespray entries of a Galaxy requirements file, or of a collection's dependencies. */
export function findGalaxyPins(written: string, file: string): FoundPin[] {
  const text = withLineFeeds(written);
  if (!/^[^#\n]*kubespray/im.test(text)) return [];
  const damage = attempt(() => parseYaml(text, file), ...BAD_CONTENT);
  if (damage instanceof KplanError) {
    const description = `collection in ${file}`;
    return [{ pin: { kind: 'galaxy', ref: UNKNOWN_REF, id: file, description, file }, uses: [], damage }];
  }
  const document = parseWithinLimits(text, file, { schema: 'failsafe', uniqueKeys: false });
  const source: Source = { file, lineAt: (offset) => lineAt(text, offset) };
  const trace = (node: unknown): Traced | undefined =>
    isScalar(node) && node.range ? Traced.of(text, node.range[0], node.range[1]).unquote() : undefined;
  const found: FoundPin[] = [];
  const add = (name: Traced, version: Traced | undefined): void => {
    const match =
      /^(?<url>[^,]*?(?:kubespray[\w-]*(?:\.git)?\/?|kubernetes_sigs\.kubespray))(?:#[^,]*)?(?:, *(?<ref>[^,]+).*)?$/di.exec(
        name.text,
      );
    const archived = name.group([...name.text.matchAll(ARCHIVE)][0] ?? null, 'ref');
    const url = match?.groups?.url ?? '';
    const written = archived ?? name.group(match, 'ref') ?? version;
    if (!archived && !REPOSITORY.test(url) && url !== 'kubernetes_sigs.kubespray') return;
    const ref = written?.slice(/^(?:==? *|(?:refs\/)?tags\/)?/.exec(written.text)?.[0].length ?? 0);
    const pin = textPin(
      'galaxy',
      'collection',
      source,
      ref ?? Traced.untraced('HEAD'),
      source.lineAt(name.offsets[0] ?? 0),
    );
    found.push({ pin, uses: [], foreignUrl: /kubernetes[-_](?:sigs|incubator)|^$/.test(url) ? undefined : url });
  };
  const addEntry = (entry: YAMLMap): void => {
    const names = ['source', 'src', 'name'].flatMap((key) => trace(entry.get(key, true)) ?? []);
    const name = names.find((each) => /kubespray/i.test(each.text));
    if (name) add(name, trace(entry.get('version', true)));
  };
  visit(document, {
    Seq: (_, list) =>
      list.items.forEach((item) => (isMap(item) ? addEntry(item) : add(trace(item) ?? Traced.EMPTY, undefined))),
    Pair: (_, { key, value }) => {
      if (trace(key)?.text !== 'dependencies' || !isMap(value)) return;
      for (const dependency of value.items) add(trace(dependency.key) ?? Traced.EMPTY, trace(dependency.value));
    },
  });
  return found;
}
