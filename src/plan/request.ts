import { KplanError } from '../model/errors.js';
import type { State } from '../model/state.js';
import type { PositionRequest } from '../position/start.js';
import type { Target } from '../route/target.js';
import type { RunRequest } from '../run/edit-run.js';
import type { Invocation } from '../run/playbook-folder.js';

export interface PlanRequest extends PositionRequest {
  target: Target;
  invocation: Invocation;
  /** The component pins that the plan takes to the releases' own versions. */
  unpin?: readonly string[];
  /** Stops after the pending run, if there is one, whatever the target is. */
  pendingOnly?: boolean;
  /** The run after the pending one, where the caller knows it. */
  next?: State;
  /** Leaves it to the caller to apply the waivers, as they will be on the day of each run. */
  deferWaivers?: boolean;
  /** A pending change of settings goes with the next run, as it does where a flag names the target. */
  takesChangeAlong?: boolean;
  callsOf?: RunRequest['callsOf'];
}

export function readUnpin({ unpin = [], knowledge }: PlanRequest): string[] {
  return unpin.map((name) => {
    const kind = knowledge.components.find(({ variable }) => [name, `${name}_version`].includes(variable));
    if (kind) return kind.variable;
    throw new KplanError(
      'usage',
      `--unpin takes a component's version variable, such as cilium_version. ${JSON.stringify(name)} is none.`,
    );
  });
}
