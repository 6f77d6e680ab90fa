import type { NotChecked, Report } from '../findings/finding.js';
import type { Transition } from '../hazards/transition.js';
import type { Component } from '../inventory/components.js';
import type { Settings } from '../inventory/settings.js';
import type { State } from '../model/state.js';
import type { PendingChange } from '../position/change.js';
import type { Position } from '../position/position.js';
import type { Start } from '../position/start.js';
import type { Cluster, Pin } from '../repository/cluster.js';
import type { Run } from '../run/run.js';

/** A cluster's runs, as plain data. Its report holds what belongs to no run. */
export interface Plan extends Report {
  cluster: Cluster;
  pins: Pin[];
  start: Start;
  /** The settings and hosts that are pending. The first run takes them to the nodes, alone or with an upgrade. */
  change?: PendingChange;
  /** What the cluster runs at the start. */
  components: Component[];
  /** Undefined without hosts. */
  nodeCount?: number;
  /** Its network plugin, its container runtime and the architectures that are stated. */
  traits: string[];
  to: State;
  /** Of Kubernetes at the start and at the end, as YYYY-MM-DD. */
  endOfLife: { from: string | null; to: string | null };
  /** How old the data behind the runs' vulnerabilities is, for a result that shows them. */
  vulnerabilityData: NotChecked;
  /** A pending run comes first. */
  runs: Run[];
}

/** A plan with what it was worked out from, for the commands that go on to read or write the inventory. */
export interface Planning {
  plan: Plan;
  position: Position;
  /** One for each run. */
  transitions: Transition[];
  /** The files ask for a state that no run can reach, so the plan starts over from what the cluster last ran. */
  isTooFarAhead: boolean;
}

/** The cluster once the first run is done, or as it is where there is none. */
export function afterFirstRun({ position, transitions }: Planning): Settings {
  return transitions[0]?.after ?? position.before;
}
