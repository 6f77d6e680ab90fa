import { holdsSecret } from '../ansible/secrets.js';
import { isAhead, stateAt } from '../catalog/refs.js';
import type { Catalog } from '../catalog/release.js';
import { finding, type Finding } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import { plainState, sameState, type State } from '../model/state.js';
import { HOUR, instantOf } from '../model/time/periods.js';
import { Zone } from '../model/time/zone.js';
import type { Cluster } from '../repository/cluster.js';
import { readInstantFlag } from '../repository/config/typed-times.js';
import { readDuration } from '../repository/config/typed-values.js';
import type { HistoryEntry, RecordEntry } from '../repository/record/record-entry.js';
import type { Run } from '../run/run.js';
import type { Workspace } from './workspace.js';

const LONGEST_NOTE = 1000;

/** `--at`, `--note`, `--duration` and `--log`, as typed. */
export interface TypedDetails {
  at?: string;
  note?: string;
  duration?: string;
  log?: string;
}

export interface RunDetails extends Pick<HistoryEntry, 'at' | 'note' | 'minutes'> {
  isTimeGiven: boolean;
  findings: Finding[];
}

function readNote(note: string | undefined): string | undefined {
  if (note === undefined || note.trim() === '') return undefined;
  if (note.length > LONGEST_NOTE)
    throw new KplanError('usage', `--note has over ${LONGEST_NOTE} characters. Shorten it.`);
  if (!holdsSecret('note', note)) return note.trim();
  throw new KplanError(
    'usage',
    '--note seems to hold a password or a token, and the record is committed. Leave that out.',
  );
}

function readMinutes(duration: string | undefined): number | undefined {
  if (duration === undefined) return undefined;
  const minutes = readDuration(duration);
  if (minutes !== undefined && minutes < 1e6) return Math.max(1, Math.ceil(minutes));
  throw new KplanError('usage', `--duration ${JSON.stringify(duration)} is not a duration. Write it as 45m or 1h 30m.`);
}

/** A typed time is in the zone that the schedule has for the cluster. */
export function readDetails({ repository }: Workspace, cluster: Cluster, typed: TypedDetails, now: Date): RunDetails {
  const zone = Zone.named(cluster.timezone ?? repository.config.schedule.timezone ?? 'UTC');
  const given = typed.at === undefined ? undefined : readInstantFlag('--at', typed.at, zone, instantOf(now));
  const at = given === undefined ? now.toISOString().replace(/\.\d+/, '') : zone.spell(given).replace('+00:00', 'Z');
  const last = repository.record.get(cluster.name)?.history?.findLast(({ kind }) => kind !== 'set');
  const oddities = [
    given !== undefined && given > instantOf(now) + HOUR && 'is in the future',
    given !== undefined && last && given < instantOf(last.at) - 1 && `is before the last recorded run, at ${last.at}`,
  ];
  const findings = oddities.flatMap((odd) =>
    odd
      ? finding('record-time-odd', {
          message: `${at} ${odd}.`,
          remedy: 'If it is a slip, correct it in the record.',
          file: repository.recordFile,
        })
      : [],
  );
  return {
    at,
    isTimeGiven: given !== undefined,
    note: readNote(typed.note),
    minutes: readMinutes(typed.duration),
    findings,
  };
}

function kindOf(
  catalog: Catalog,
  from: State | undefined,
  to: State,
  hasRun: boolean,
  details: RunDetails,
): HistoryEntry['kind'] | undefined {
  const { isTimeGiven, note, minutes } = details;
  if (!from) return isTimeGiven ? 'upgrade' : note === undefined ? undefined : 'set';
  if (sameState(from, to)) return hasRun || isTimeGiven || (note ?? minutes) !== undefined ? 'settings' : undefined;
  const [was, now] = [from, to].map(
    ({ tag, kubeVersion }) => catalog.find(tag) && stateAt(catalog.load(tag), kubeVersion),
  );
  return was && now && !isAhead(was, now) ? 'upgrade' : 'set';
}

/** A time for a state that no recorded run led to is that of the run which did. */
function datesLastRun(entry: RecordEntry, earlier: RecordEntry | undefined, { isTimeGiven }: RunDetails): boolean {
  return (
    isTimeGiven &&
    earlier !== undefined &&
    sameState(earlier, entry) &&
    !earlier.history?.some((each) => each.kind !== 'set' && sameState(each, entry))
  );
}

/** What `entry` adds to the history. Saying for the first time what a cluster runs is no run, and neither is saying it again. */
export function historyEntry(
  catalog: Catalog,
  { entry, earlier, run }: { entry: RecordEntry; earlier?: RecordEntry; run?: Run },
  basis: HistoryEntry['basis'],
  details: RunDetails,
): HistoryEntry | undefined {
  const from = datesLastRun(entry, earlier, details) && !run ? undefined : (earlier ?? run?.from);
  const isSettingsRun = run?.kind === 'settings';
  const kind = kindOf(catalog, from, entry, isSettingsRun, details);
  if (kind === undefined) return undefined;
  const { at, note, minutes } = details;
  const added = {
    ...plainState(entry),
    at,
    kind,
    basis,
    from: from && kind !== 'settings' ? plainState(from) : undefined,
    minutes,
    note,
  };
  // A command that is given twice, as by a resumed script, records one run.
  const last = earlier?.history?.at(-1);
  const isRepeat =
    last &&
    sameState(last, entry) &&
    kind === 'settings' &&
    (last.at === at || !details.isTimeGiven) &&
    last.note === note;
  return isRepeat && !isSettingsRun ? undefined : added;
}

export function withHistory(entry: RecordEntry, added: HistoryEntry | undefined): RecordEntry {
  return added ? { ...entry, history: [...(entry.history ?? []), added] } : entry;
}
