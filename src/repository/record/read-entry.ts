import { isSafePath } from '../../git/objects.js';
import type { State } from '../../model/state.js';
import { withoutV } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { type Fail, type Fields, isFields, type Path } from '../stored-yaml.js';
import {
  HISTORY_BASES,
  HISTORY_KINDS,
  type HistoryEntry,
  type Prepared,
  type RecordedInventory,
  type RecordEntry,
} from './record-entry.js';

function readState(fields: unknown, path: Path, fail: Fail): State {
  if (!isFields(fields)) fail(path, `${path.at(-1)} must hold tag and kubeVersion`);
  const [tag, kubeVersion] = [fields.get('tag'), fields.get('kubeVersion')];
  if (typeof tag !== 'string' || !/^\w[\w.+/-]*$/.test(tag)) {
    fail([...path, 'tag'], `${path[1]} has no Kubespray tag, such as v2.28.1`);
  }
  if (typeof kubeVersion !== 'string' || !/^[vV]?\d+\.\d+\.\d+$/.test(kubeVersion)) {
    fail([...path, 'kubeVersion'], `${path[1]} has no kubeVersion, such as 1.32.8`);
  }
  return { tag: tag.replace(/^[vV]?(?=\d+\.\d+\.\d+$)/, 'v'), kubeVersion: withoutV(kubeVersion) };
}

function readText(fields: Fields, name: string, path: Path, fail: Fail): string | undefined {
  const text = fields.get(name) ?? '';
  if (typeof text !== 'string') fail([...path, name], `${name} must be text`);
  return text || undefined;
}

function readChoice<Choice extends string>(value: unknown, choices: readonly Choice[], path: Path, fail: Fail): Choice {
  return choices.find((each) => each === value) ?? fail(path, `${path.at(-1)} must be ${listWords(choices, 5, 'or')}`);
}

function readVariables(value: unknown, path: Path, fail: Fail): Record<string, string> | undefined {
  if (value === undefined) return undefined;
  if (!isFields(value) || [...value.values()].some((text) => typeof text !== 'string')) {
    fail(path, `${path.at(-1)} must give each variable one value`);
  }
  return Object.fromEntries(value) as Record<string, string>;
}

function readTexts(value: unknown, path: Path, fail: Fail): string[] | undefined {
  if (value === undefined || (Array.isArray(value) && value.every((each) => typeof each === 'string'))) return value;
  return fail(path, `${path.at(-1)} must be a list`);
}

const OBJECT = /^(?:none|(?:tree|blob|link|commit):[\da-f]{40}(?:[\da-f]{24})?)$/;

function readInventory(value: unknown, path: Path, fail: Fail): RecordedInventory | undefined {
  if (value === undefined) return undefined;
  if (!isFields(value)) fail(path, 'inventory must hold objects');
  const byPath = (name: string, isRight: (text: string) => boolean): Record<string, string> | undefined => {
    const texts = readVariables(value.get(name), [...path, name], fail);
    const wrong = Object.entries(texts ?? {}).find(([file, text]) => !isSafePath(file) || !isRight(text));
    return wrong ? fail([...path, name, wrong[0]], `${name} has an entry that kplan did not write`) : texts;
  };
  const isObject = (text: string): boolean => OBJECT.test(text);
  return withoutAbsent({
    sources: readTexts(value.get('sources'), [...path, 'sources'], fail),
    extraVars: readTexts(value.get('extraVars'), [...path, 'extraVars'], fail),
    objects: byPath('objects', isObject) ?? fail(path, 'inventory must hold objects'),
    bases: byPath('bases', isObject),
    edits: byPath(
      'edits',
      (text) => isObject(text.replace(/^masked:/, 'blob:')) || /^(?:removed$|@\d+,\d+\n)/.test(text),
    ),
  });
}

function readPrepared(value: unknown, path: Path, fail: Fail): Prepared | undefined {
  if (value === undefined) return undefined;
  const state = readState(value, path, fail);
  const fields = value as Fields;
  const kind = readChoice(fields.get('kind') ?? 'upgrade', ['upgrade', 'settings'], [...path, 'kind'], fail);
  return { ...state, kind, ...(fields.get('waiting') === 'true' && { waiting: true }) };
}

function isTime(text: string): boolean {
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text));
}

function readCertificates(value: unknown, path: Path, fail: Fail): RecordEntry['certificates'] {
  const dates = readVariables(value, path, fail);
  const [wrong] = Object.entries(dates ?? {}).find(([, time]) => !isTime(time)) ?? [];
  return wrong === undefined ? dates : fail([...path, wrong], `${wrong} must be a time such as 2027-03-01T20:00:00Z`);
}

function readHistoryEntry(value: unknown, path: Path, fail: Fail): HistoryEntry {
  const state = readState(value, path, fail);
  const fields = value as Fields;
  const at = readText(fields, 'at', path, fail) ?? '';
  if (!isTime(at)) fail([...path, 'at'], 'at must be a time such as 2027-03-01T20:00:00Z');
  const minutes = readText(fields, 'minutes', path, fail);
  if (minutes !== undefined && !/^[1-9]\d{0,6}$/.test(minutes))
    fail([...path, 'minutes'], 'minutes must be a whole number');
  return withoutAbsent({
    ...state,
    at,
    kind: readChoice(fields.get('kind') ?? 'upgrade', HISTORY_KINDS, [...path, 'kind'], fail),
    basis: readChoice(fields.get('basis') ?? 'stated', HISTORY_BASES, [...path, 'basis'], fail),
    from: fields.has('from') ? readState(fields.get('from'), [...path, 'from'], fail) : undefined,
    minutes: minutes === undefined ? undefined : Number(minutes),
    note: readText(fields, 'note', path, fail),
  });
}

function withoutAbsent<Whole extends object>(whole: Whole): Whole {
  return Object.fromEntries(Object.entries(whole).filter(([, value]) => value !== undefined)) as Whole;
}

/** Version 2 is version 3 without `inventory` and `certificates`, and version 1 also lacks `settings`, `history` and `waiting`. */
export function readEntry(value: unknown, path: Path, fail: Fail): RecordEntry {
  const state = readState(value, path, fail);
  const fields = value as Fields;
  const history = fields.get('history') || undefined;
  if (history !== undefined && !Array.isArray(history)) fail([...path, 'history'], 'history must be a list');
  return withoutAbsent({
    ...state,
    commit: readText(fields, 'commit', path, fail),
    uid: readText(fields, 'uid', path, fail),
    componentPins: readVariables(fields.get('componentPins'), [...path, 'componentPins'], fail),
    settings: readVariables(fields.get('settings'), [...path, 'settings'], fail),
    inventory: readInventory(fields.get('inventory'), [...path, 'inventory'], fail),
    certificates: readCertificates(fields.get('certificates'), [...path, 'certificates'], fail),
    prepared: readPrepared(fields.get('prepared'), [...path, 'prepared'], fail),
    history: history?.map((each, at) => readHistoryEntry(each, [...path, 'history', at], fail)),
  });
}
