import { valuesOf } from '../ansible/arguments.js';
import type { Hazard } from '../knowledge/hazard-schema.js';
import { matchHazard } from './match.js';
import type { Transition } from './transition.js';
import { hazardsOnRun } from './window.js';

/** The hazard's tag, unless the user's command asks for that very tag, and so for the harm. */
export function tagToSkip({ skipTag }: Hazard, { commandLines = [] }: Transition): string | undefined {
  const asked = commandLines.flatMap((line) => valuesOf(line, '--tags')).flatMap((tags) => tags.split(','));
  return skipTag === undefined || asked.includes(skipTag) ? undefined : skipTag;
}

/** The Ansible tags that a run's command must skip, because their tasks would destroy something. */
export function tagsToSkip(transition: Transition): string[] {
  const met = hazardsOnRun(transition).filter(
    (hazard) => hazard.skipTag !== undefined && matchHazard(hazard, transition).hosts.length > 0,
  );
  return [...new Set(met.flatMap((hazard) => tagToSkip(hazard, transition) ?? []))];
}
