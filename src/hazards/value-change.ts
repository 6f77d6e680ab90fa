import { isUnknown, oneOf, surely, type Reading } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { isWrittenAlike } from '../inventory/readings.js';
import type { Transition } from './transition.js';

/** A variable whose value a run changes, or may change where one side cannot be read. */
export interface ValueChange {
  was: Reading;
  now: Reading;
  isCertain: boolean;
}

function mayBeHidden({ definition, outrankedBy }: Reading): boolean {
  return !definition && outrankedBy.length > 0;
}

function compare(was: Reading, now: Reading, { before, after }: Transition): ValueChange | undefined {
  // A default that changes under an inventory which sets nothing is a hazard of that release.
  if (!was.definition && !now.definition) return undefined;
  if (isUnknown(was) || isUnknown(now)) {
    return isWrittenAlike(now.name, before, after) ? undefined : { was, now, isCertain: false };
  }
  if (was.value === undefined || now.value === undefined || toText(was.value) === toText(now.value)) return undefined;
  // Groups that are already named for the next release hide their variables from the one before.
  if (!was.definition && before.release.grouping !== after.release.grouping) {
    const renamed = before.at({ ...before.release, grouping: 'mapped' }).read(now.name, was.hosts);
    if (renamed.every((each) => each.definition && surely(each, oneOf(toText(now.value ?? ''))))) return undefined;
  }
  return { was, now, isCertain: !mayBeHidden(was) && !mayBeHidden(now) };
}

/** Against what the same hosts ran with. If all hosts are renamed at once, against what the cluster ran with. */
export function changeOf(now: Reading, transition: Transition): ValueChange | undefined {
  const { before, after } = transition;
  const knownBefore = (hosts: readonly string[]): readonly string[] =>
    before.variables.among(hosts, before.clusterHosts);
  const kept = knownBefore(now.hosts);
  // A host that is new to the inventory has not run with anything.
  if (kept.length === 0 && knownBefore(after.clusterHosts).length > 0) return undefined;
  const readings = before.read(now.name, kept);
  const changes = readings.flatMap((was) => compare(was, now, transition) ?? []);
  return changes.find(({ isCertain }) => isCertain) ?? changes[0];
}
