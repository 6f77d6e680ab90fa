import { join } from 'node:path';
import { stringify } from 'yaml';
import { isReleaseTag } from '../catalog/refs.js';
import { pick } from '../model/collections.js';
import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { describeState, sameState, type State } from '../model/state.js';
import { instantOf } from '../model/time/periods.js';
import { compareVersions, minorOf, minorsBetween } from '../model/version.js';
import { listWords } from '../model/words.js';
import { readMoment } from './config/typed-values.js';
import { readText } from './files/paths.js';
import type { Repository } from './repository.js';
import { type Fail, openStored } from './stored-yaml.js';

export const SCHEDULE_FILE = '.kplan-schedule.yaml';
const VERSION = 1;
const HEADER =
  '# The schedule as it was announced. Later schedules keep these slots while the rules allow it.\n' +
  '# `kplan schedule --save` writes this file anew. To give up a slot, remove it.\n';

/** A run's slot as it was announced. Times are ISO 8601 with an offset. */
export interface AnnouncedSlot extends State {
  /** Its place among the cluster's runs, from 1. Recorded runs count. */
  run: number;
  from: State;
  start: string;
  end: string;
  /** The start that was announced before this one. */
  movedFrom?: string;
}

/** By cluster, each in the order of its runs. */
export type Announced = ReadonlyMap<string, readonly AnnouncedSlot[]>;

const KEYS = ['run', 'from', 'to', 'start', 'end', 'movedFrom'];

function readSlot(written: unknown, path: readonly (string | number)[], fail: Fail): AnnouncedSlot {
  if (!(written instanceof Map)) return fail(path, `a slot must have the keys ${listWords(KEYS.slice(0, -1))}`);
  const unknown = [...written.keys()].find((key) => !KEYS.includes(key));
  if (unknown !== undefined) fail([...path, unknown], `a slot has only the keys ${listWords(KEYS)}`);
  const field = <Value>(key: string, read: (text: string) => Value | undefined, example: string): Value => {
    const text: unknown = written.get(key);
    return (
      (typeof text === 'string' ? read(text.trim()) : undefined) ??
      fail([...path, key], `${key} must read like ${example}`)
    );
  };
  const state = (key: string): State =>
    field(
      key,
      (text) => {
        const [, tag, kubeVersion] = /^(\w[\w.+/-]{0,200}?) *\/ *v?(\d+\.\d+\.\d+)$/.exec(text) ?? [];
        return tag === undefined || kubeVersion === undefined ? undefined : { tag, kubeVersion };
      },
      'v2.30.0 / 1.34.3',
    );
  const time = (key: string): string =>
    field(
      key,
      (text) => {
        const moment = readMoment(text);
        return moment && 'iso' in moment ? moment.iso : undefined;
      },
      '2027-03-02T20:00:00+01:00, with its offset',
    );
  const slot = {
    run: field('run', (text) => (/^[1-9]\d{0,8}$/.test(text) ? Number(text) : undefined), '1'),
    from: state('from'),
    ...state('to'),
    start: time('start'),
    end: time('end'),
    movedFrom: written.has('movedFrom') ? time('movedFrom') : undefined,
  };
  return instantOf(slot.start) < instantOf(slot.end) ? slot : fail([...path, 'end'], 'end must be after start');
}

export function parseAnnounced(text: string, file: string): Announced {
  const { clusters, fail } = openStored(
    text,
    file,
    VERSION,
    (damage) => new KplanError('invalid-config', `${damage} Fix it, or restore it from git.`, file),
  );
  return new Map(
    [...clusters].map(([name, listed]: [unknown, unknown]) => {
      // A key is left with nothing under it where someone has removed its last slot.
      const slots = listed === '' ? [] : listed;
      if (typeof name !== 'string' || !Array.isArray(slots))
        return fail(['clusters', String(name)], 'a cluster must have a list of slots');
      return [
        name,
        slots.map((slot, at) => readSlot(slot, ['clusters', name, at], fail)).sort((a, b) => a.run - b.run),
      ];
    }),
  );
}

/** It lies beside the record. */
export function scheduleFileOf({ work, root }: Pick<Repository, 'work' | 'root'>): string {
  return work.locate(join(root, SCHEDULE_FILE));
}

/** Undefined where no schedule is saved. */
export function readAnnounced(tree: FileTree, file: string): Announced | undefined {
  return tree.kind(file) === 'missing' ? undefined : parseAnnounced(readText(tree, file), file);
}

/** The clusters are sorted and the file holds no date of its own, so a diff shows only the slots that differ. */
export function formatAnnounced(announced: Announced): string {
  const clusters = [...announced]
    .filter(([, slots]) => slots.length > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, slots]): [string, object[]] => [
      name,
      slots.map((slot) => ({
        run: slot.run,
        from: describeState(slot.from),
        to: describeState(slot),
        ...pick(slot, 'start', 'end', 'movedFrom'),
      })),
    ]);
  return HEADER + stringify({ version: VERSION, clusters: new Map(clusters) }, { lineWidth: 0 });
}

type Step = State & { from: State };

function lineOf(tag: string): string {
  return isReleaseTag(tag) ? minorOf(tag) : tag;
}

function kindOf({ from, ...to }: Step): 'settings' | 'patch' | 'minor' {
  if (sameState(from, to)) return 'settings';
  return lineOf(from.tag) === lineOf(to.tag) && minorOf(from.kubeVersion) === minorOf(to.kubeVersion)
    ? 'patch'
    : 'minor';
}

/** What was promised of a run. It stays the same when a newer patch takes the place of the one that was announced. */
export function promiseOf(step: Step): string {
  return `${kindOf(step)} ${lineOf(step.tag)} ${minorOf(step.kubeVersion)}`;
}

/** The slots whose runs are still to be made, for a cluster that last ran `ran` and has so many recorded runs. */
export function slotsAhead(slots: readonly AnnouncedSlot[], ran: State, recordedRuns: number): AnnouncedSlot[] {
  return slots.filter((slot) => {
    const kind = kindOf(slot);
    const reaches = (now: string, wanted: string): boolean =>
      (kind === 'patch' ? compareVersions(now, wanted) : minorsBetween(wanted, now)) >= 0;
    const hasTag =
      ran.tag === slot.tag || (isReleaseTag(slot.tag) && (!isReleaseTag(ran.tag) || reaches(ran.tag, slot.tag)));
    if (!hasTag || !reaches(ran.kubeVersion, slot.kubeVersion)) return true;
    // A settings run leaves the state as it is, so only the count of runs tells that it was made.
    return kind === 'settings' && kindOf({ ...ran, from: slot }) !== 'minor' && recordedRuns < slot.run;
  });
}
