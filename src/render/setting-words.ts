import type { Json } from '../ansible/value.js';
import type { SettingChange } from '../inventory/setting-changes.js';
import { listWords, plural } from '../model/words.js';

// A change of settings, in the same words for every command.

const LONGEST = 60;

function spell(value: Json): string {
  const text = typeof value === 'string' && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value);
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}...` : text;
}

function isMap(value: Json): value is Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Inside a map or a list, only the entries that differ. */
function differences(was: Json | undefined, now: Json | undefined, path: string): string[] {
  if (JSON.stringify(was) === JSON.stringify(now)) return [];
  const lead = path && `${path}: `;
  if (was === undefined || now === undefined)
    return [`${was === undefined ? '+' : '-'}${lead}${spell(was ?? now ?? null)}`];
  const inner = (key: string | number): string =>
    typeof key === 'number' ? `${path}[${key}]` : path ? `${path}.${key}` : key;
  if (isMap(was) && isMap(now)) {
    const [a, b] = [new Map(Object.entries(was)), new Map(Object.entries(now))];
    return [...new Set([...a.keys(), ...b.keys()])].flatMap((key) => differences(a.get(key), b.get(key), inner(key)));
  }
  if (!Array.isArray(was) || !Array.isArray(now)) return [`${lead}${spell(was)} -> ${spell(now)}`];
  const lacking = (some: Json[], others: Json[]): number[] => {
    const texts = new Set(others.map((each) => JSON.stringify(each)));
    return some.flatMap((each, at) => (texts.has(JSON.stringify(each)) ? [] : at));
  };
  const [gone, added] = [lacking(was, now), lacking(now, was)];
  if (gone.length + added.length === 0) return [`${lead}in another order`];
  if (gone.join() === added.join() && gone.every((at) => isMap(was[at]!)))
    return gone.flatMap((at) => differences(was[at], now[at], inner(at)));
  return [...gone.map((at) => `-${lead}${spell(was[at]!)}`), ...added.map((at) => `+${lead}${spell(now[at]!)}`)];
}

function describeValues({ before, after, isDefault }: SettingChange, most: number): string {
  const empty = (like: Json): Json => (Array.isArray(like) ? [] : {});
  const isCollection = [before, after].every((each) => typeof each === 'object') && (before ?? after) !== null;
  const entries = isCollection ? differences(before ?? empty(after), after ?? empty(before), '') : [];
  if (entries.length > 0)
    return `(${entries.slice(0, most).join(', ')}${entries.length > most ? `, and ${entries.length - most} more` : ''})`;
  if (JSON.stringify(before) === JSON.stringify(after) && !isDefault) return 'changes';
  const side = (value: Json, name: string): string =>
    isDefault !== name ? spell(value) : value === null ? '(default)' : `${spell(value)} (default)`;
  return `${side(before, 'before')} -> ${side(after, 'after')}`;
}

const IDLE = {
  'run-setting': 'it is a setting of the run itself',
  'switched-off': 'it belongs to something that is switched off',
  'other-hosts': 'only other hosts read it',
};

function describeEffects({ files, manifests, downloads, restarts, idle }: SettingChange, most: number): string {
  if (idle) return `changes no node, as ${IDLE[idle]}`;
  const named = (name: string): string => (/^(?:kubelet|control plane)$| pods$/.test(name) ? `the ${name}` : name);
  const parts = [
    files.length > 0 && `rewrites ${listWords(files, most)}`,
    manifests.length > 0 && `applies ${listWords(manifests, most)}`,
    downloads.length > 0 && `downloads ${listWords(downloads, most)}`,
    restarts.length > 0 && `restarts ${listWords(restarts.map(named), 2 * most)}`,
  ];
  return parts.filter(Boolean).join(', ') || 'no file that kplan can name';
}

function describeSetting(change: SettingChange, most: number): string {
  const { variable, hosts } = change;
  const where = hosts.length === 0 ? '' : ` on ${hosts.length > 2 ? plural(hosts.length, 'host') : listWords(hosts)}`;
  return `${variable} ${describeValues(change, 2 * most)}${where}: ${describeEffects(change, most)}`;
}

const MOST_SETTINGS = 12;

/** What restarts something comes first. */
export function describeSettings(changes: readonly SettingChange[], verbose: boolean): string[] {
  const rank = ({ idle, restarts }: SettingChange): number => (idle ? 2 : restarts.length > 0 ? 0 : 1);
  const all = changes.toSorted((a, b) => rank(a) - rank(b));
  const rest = verbose ? [] : all.slice(MOST_SETTINGS);
  const lines = all.slice(0, all.length - rest.length).map((each) => describeSetting(each, verbose ? Infinity : 3));
  return rest.length > 0
    ? [...lines, `And ${listWords([...new Set(rest.map(({ variable }) => variable))], 6)}: --verbose says what they do`]
    : lines;
}
