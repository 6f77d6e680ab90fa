import type { Settings } from '../inventory/settings.js';
import type { Addon } from '../repository/cluster.js';

/** How a run's playbook is called. */
export interface PlaybookCalls {
  /** The arguments of each `ansible-playbook` command, or of one for each kind where there are many. */
  commandLines: readonly (readonly string[])[];
  /** What a runbook does first: gather every host's facts, and list the groups that Kubespray derives. */
  earlierSteps?: readonly ('facts' | 'groups')[];
}

/** One run, as the checks see it. */
export interface Transition extends Partial<PlaybookCalls> {
  before: Settings;
  /** On the inventory that the run will read. */
  after: Settings;

  /** From kplan.yaml. */
  addons?: readonly Addon[];
}
