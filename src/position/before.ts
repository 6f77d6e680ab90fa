import { isDeepStrictEqual } from 'node:util';
import { type NotChecked, notChecked } from '../findings/finding.js';

import { ClusterInventory } from '../inventory/cluster-inventory.js';
import { withRecordedValues } from '../inventory/recorded-settings.js';
import type { Settings } from '../inventory/settings.js';
import { shellLine } from '../model/shell.js';
import { DEEPEN, listWords } from '../model/words.js';
import type { RanInventory } from '../repository/cluster.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import type { Declared } from './declared.js';
import type { PositionRequest, Start } from './start.js';

/** Which files stand for the inventory that the cluster last ran. */
export type Witness =
  /** The record names them. */
  | 'record'
  /** HEAD or the merge base asks for the start and for nothing more, so it is taken to have run. */
  | 'commit'
  /** They are the nearest at hand, and may hold edits that have not run. */
  | 'nearest';

export interface Before {
  /** The cluster as it runs. */
  before: Settings;
  witness: Witness;
  /** The witness's own files. */
  witnessed: ClusterInventory;
  notChecked: NotChecked[];
}

export interface Sides {
  start: Start;
  /** The entry that is believed, if it is at the start. */
  record?: RecordEntry;
  declared: Declared;
  earlier?: Declared;
  /** `earlier` asks for the start and for nothing more. */
  isEarlierAtStart: boolean;
}

function whyNotKnown(ran: Exclude<RanInventory, { status: 'found' }>, name: string): NotChecked {
  const record = `If the cluster runs the files as they are, \`${shellLine(['kplan', 'record', '--cluster', name])}\` notes them`;
  if (ran.status === 'lost') {
    const cause = `What has changed in ${listWords(ran.paths, 3)} since the last run, and whether that needs a run: this clone lacks the version that ran.`;
    return notChecked(
      'inventory-not-recorded',
      `${cause} ${ran.isShallow ? DEEPEN : `\`git fetch\` the branch that it ran from. ${record}.`}`,
      true,
    );
  }
  const cause = ran.isInGit
    ? `the record does not say which inventory ran. ${record}; so does the next recorded run.`
    : 'the record finds the inventory that ran through git. Use a clone, or `git init` and then `kplan record`.';
  return notChecked('inventory-not-recorded', `Most changes of settings and hosts since the last run: ${cause}`);
}

export function findBefore(
  request: PositionRequest,
  { start, record, declared, earlier, isEarlierAtStart }: Sides,
): Before {
  const { knowledge, view, base, cache, evidence } = request;
  // A change that rewrites what the cluster ran with is compared with the base's files alone.
  const isBelieved = (key: keyof RecordEntry): boolean =>
    record !== undefined && (!base || isDeepStrictEqual(record[key], base.record?.[key]));
  const values = {
    settings: isBelieved('settings') ? record?.settings : undefined,
    componentPins: isBelieved('componentPins') ? record?.componentPins : undefined,
  };
  const as = (witness: Witness, witnessed: ClusterInventory, gaps: NotChecked[]): Before => {
    const before = withRecordedValues(witnessed.at(start.release, start.kubeVersion), values.settings).ranWith(values);
    return { before, witness, witnessed, notChecked: gaps };
  };

  const ran = isBelieved('inventory') ? request.ran : undefined;
  if (ran?.status === 'found') {
    return ran.view === view
      ? as('record', declared.inventory, [])
      : as(
          'record',
          new ClusterInventory(knowledge, ran.view, cache, evidence),
          ran.view.notChecked.filter(({ code }) => code === 'change-not-compared'),
        );
  }
  // A review has the base to compare with, and its author cannot supply what an old record lacks.
  const gaps = ran && !(base && ran.status === 'not-noted') ? [whyNotKnown(ran, view.cluster.name)] : [];
  return as(isEarlierAtStart ? 'commit' : 'nearest', (earlier ?? declared).inventory, gaps);
}
