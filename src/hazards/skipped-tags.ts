import type { Hazard } from '../knowledge/hazard-schema.js';
import { matchHazard } from './match.js';
import type { Transition } from './transition.js';
import { hazardsOnRun } from './window.js';

/** The Ansible tags that a run's command must skip, because their tasks would destroy something. */
export function tagsToSkip(transition: Transition): string[] {
  const skips = (hazard: Hazard): boolean =>
    hazard.skipTag !== undefined && matchHazard(hazard, transition).hosts.length > 0;
  return [
    ...new Set(
      hazardsOnRun(transition)
        .filter(skips)
        .map(({ skipTag }) => skipTag!),
    ),
  ];
}
