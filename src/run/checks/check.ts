import type { Fix } from '../../edit/edit.js';
import type { Report } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';

/** What a check makes of a run. What a fix covers is not also a finding. */
export interface CheckResult extends Partial<Report> {
  fixes?: Fix[];
  /** Arguments that the playbook needs for this run alone. */
  oneTimeArgs?: string[];
  /** The variables that it speaks for, about which later checks say nothing more. */
  covers?: string[];
}

/** `covered` holds the variables that earlier checks speak for.  */
export type Check = (transition: Transition, covered: ReadonlySet<string>) => CheckResult;
