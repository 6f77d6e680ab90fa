import type { Span } from './text.js';

const SECRET_NAME =
  /pass(?:w|phrase|\b|_)|pwd|(?:_|bind)pw$|secret(?!_data|box)|token|credential|private|(?:_|\b|api)(?:auth|authorization|psk|keys?|key_data|sig|signature)$/;
/** These endings name something about a secret, such as where it is kept. */
const ABOUT_A_SECRET = /_(?:in_ssl_keys|file|path|dir|ttl|timeout|enabled|algorithm|name|version|mode|type|url)$/;

export function isSecretName(name: string): boolean {
  if (!/pass|pw|secret|token|cred|priv|auth|psk|key|sig/i.test(name)) return false;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, '_').toLowerCase();
  return SECRET_NAME.test(words) && !ABOUT_A_SECRET.test(words);
}

/** A switch, nothing at all, or a reference to a value that is kept elsewhere. */
export function revealsNothing(text: string): boolean {
  return /^(?:true|false|yes|no|on|off|null|\{\{[^'"]*\}\}|\$\{?\w+\}?|\[\]|\{\}|[|>][-+]?|!vault|\*+|)$/i.test(text);
}

/** The first group of each is the secret. */
const SHAPES = [
  /:\/\/([^/\s]+)@/dg,
  // An address with no scheme, but not an image with a tag and a digest.
  /(?<![\w/:.@%-])([\w.%-]{1,100}:[^/\s'"{]{1,200})@(?!sha\d{3}:)[\w[]/dg,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----([^]*?)(?:-----END|$)/dg,
  /(?<![A-Za-z\d+=]|sha\d{3}:)(?=[A-Za-z+=]*\d)([A-Za-z\d+=]{41,})/dg,
  /\b(?:sshpass +-p *|Bearer +|Basic +(?=\S*[\d=]))("[^"\n]*"|'[^'\n]*'|\S+)/dg,
];
/** `name=`, `name: `, `NAME ?= ` or `--name `. */
const NAMED = /(?<![\w.-])(?:(\w[\w.-]*)\\?["']?(?:[ \t]*[:?+]?=|:(?=[ \t"'\\]))|--(\w[\w-]*)[= ])[ \t]*/g;
const VALUE = /\\?"([^"\n]*)"|'([^'\n]*)'|(\{\{.*?\}\}|\S+)/dy;

function namedSpans(text: string): Span[] {
  return [...text.matchAll(NAMED)].flatMap(({ 0: lead, 1: name, 2: flag = '', index }) => {
    if (!isSecretName(name ?? flag) || /^(?:private-key|ask-)/.test(flag)) return [];
    VALUE.lastIndex = index + lead.length;
    const [start, end] = VALUE.exec(text)?.indices?.findLast(Boolean) ?? [0, 0];
    // A parameter of an address ends at the next one.
    const value = text.slice(start, end).replace(/[?&]/.test(text[index - 1] ?? '') ? /&.*/ : /^$/, '');
    return revealsNothing(value) ? [] : { start, end: start + value.length };
  });
}

/** Where free text holds a secret: in an address, behind a telling name or flag, or as a key. It errs on the side of yes. */
export function secretSpans(text: string): Span[] {
  if (!/[=:@]|-p|--|Bearer|Basic|\w{41}|\+/.test(text)) return [];
  const shaped = SHAPES.flatMap((shape) => [...text.matchAll(shape)].map(({ indices }) => indices![1]!));
  return [...shaped.map(([start, end]) => ({ start, end })), ...namedSpans(text)];
}

/** What programs print and an inventory does not hold: a bootstrap token, a JWT, and a flag in a list of arguments. */
const PRINTED_SHAPES = [
  /(?<![a-z\d.-])([a-z\d]{6}\.[a-z\d]{16})(?![\w-]|\.\w)/dg,
  /\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /--[\w-]{0,40}(?:password|token|secret|certificate-key)\\?["'], \\?["']([^"'\\]+)/dg,
];

/** For the text of a log. Its escaped line breaks must be real ones by now. */
export function starOutLog(text: string): string {
  const printed = PRINTED_SHAPES.flatMap((shape) => [...text.matchAll(shape)].map(({ indices }) => indices![1]!));
  return starOut(text, [...secretSpans(text), ...printed.map(([start, end]) => ({ start, end }))]);
}

export const STARS = '***';

/** Each line of a span keeps its indentation, so that the text keeps its lines. */
export function starOut(text: string, spans: readonly Span[] = secretSpans(text)): string {
  let [result, done] = ['', 0];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    result += text.slice(done, from) + text.slice(from, end).replace(/\S.*/g, STARS);
    done = end;
  }
  return result + text.slice(done);
}
