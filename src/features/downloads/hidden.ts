import { TemplateError } from '../../ansible/jinja/error.js';
import { hasLookup, isTemplate } from '../../ansible/jinja/render.js';
import type { Reading } from '../../ansible/reading.js';
import { secretsIn } from '../../ansible/secrets.js';
import { Encrypted, scalarsOf, toText } from '../../ansible/value.js';
import { withoutCredentials } from '../../catalog/remote.js';
import { namesDownloadSource } from '../../inventory/mirrors.js';
import type { Settings } from '../../inventory/settings.js';
import { isSecretName, starOut, STARS } from '../../model/secret-shapes.js';
import type { HostVariables } from './host-variables.js';
import { settle } from './host-variables.js';
import { hostOf } from './registries.js';

/** A text that came from a secret, and may be a part of an address. */
export interface Hidden {
  text: string;
  /** The variable whose whole value it is, perhaps without the scheme. Absent for any other part of one. */
  from?: { name: string; lacksScheme: boolean };
}

/** These go into addresses. A login is kept apart from them. */
const GOES_INTO_ADDRESS = /_(?:url|repo|tag)$|^downloads$|_registr(?:y|ies)(?:_mirrors)?$/;

function piecesOf(text: string, name?: string): Hidden[] {
  const bare = withoutCredentials(text).replace(/^\w+:\/\//, '');
  if (bare === text) return [{ text, from: name === undefined ? undefined : { name, lacksScheme: false } }];
  const isWhole = name !== undefined && withoutCredentials(text) === text;
  return [
    { text: withoutCredentials(text), from: isWhole ? { name, lacksScheme: false } : undefined },
    { text: bare, from: isWhole ? { name, lacksScheme: true } : undefined },
    { text: hostOf(bare) },
  ];
}

function hiddenIn(reading: Reading, variables: HostVariables): Hidden[] {
  const { name, definition } = reading;
  if (!definition || name.endsWith('_version')) return [];
  const written = toText(definition.value);
  const isLookedUp = hasLookup(written);
  const hasVault = scalarsOf(definition.value).some((each) => each instanceof Encrypted);
  if (!definition.secret && !hasVault && !isLookedUp && !isSecretName(name)) return [];
  // What such a template reads is judged by itself.
  if (typeof definition.value === 'string' && isTemplate(written) && !isLookedUp)
    return written
      .split(/\{\{.*?\}\}|\{%.*?%\}|\//s)
      .flatMap((text) => (/\w\w/.test(text) && !text.endsWith(':') ? { text } : []));
  const value = settle(() => variables.get(name));
  if (value === undefined || value instanceof TemplateError) return [];
  const isPlain = !(value instanceof Map || Array.isArray(value));
  return secretsIn('', scalarsOf(value), true).flatMap((text) => piecesOf(text, isPlain ? name : undefined));
}

/** The secrets among what one host's addresses are made of, however short or plain they are. */
export function findHidden(settings: Settings, variables: HostVariables, reads: ReadonlySet<string>): Hidden[] {
  const read = (name: string): Reading => settings.variables.readFor(variables.host.name, name);
  const sources = [...reads].filter(
    (name) => settings.isSet(name) && (GOES_INTO_ADDRESS.test(name) || namesDownloadSource(settings.knowledge, name)),
  );
  const names = new Set(sources.flatMap((name) => [name, ...read(name).reads]));
  return [...names].flatMap((name) => hiddenIn(read(name), variables));
}

/** Splits a text into what may be shown and what may not. */
export function splitHidden(text: string, hidden: readonly Hidden[]): (string | Hidden)[] {
  const [longest] = hidden
    .filter((each) => each.text !== '' && text.includes(each.text))
    .sort((a, b) => b.text.length - a.text.length || Number(!a.from) - Number(!b.from));
  if (!longest) return [text];
  return text.split(longest.text).flatMap((part, at) => [...(at > 0 ? [longest] : []), ...splitHidden(part, hidden)]);
}

/** A query may hold a token too. */
export function shown(address: string, hidden: readonly Hidden[]): string {
  const parts = splitHidden(withoutCredentials(address), hidden);
  return parts
    .map((part) => (typeof part === 'string' ? part : STARS))
    .join('')
    .replace(/\?.*/s, (query) => starOut(query));
}
