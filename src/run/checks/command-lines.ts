import { valuesOf } from '../../ansible/arguments.js';
import { type Finding, finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { derivedGroups } from '../../inventory/derived-groups.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

function limitedGroups({ after, earlierSteps }: Transition, args: readonly string[]): Finding[] {
  const isLimited = valuesOf(args, '--limit').length > 0 && !earlierSteps?.includes('groups');
  const groups = isLimited ? derivedGroups(after).map(([group]) => group) : [];
  if (groups.length === 0) return [];
  return [
    finding('limit-hides-groups', {
      message: `Under --limit, Kubespray derives ${listWords(groups)} only from the hosts inside the limit, and writes files that lack the others.`,
      remedy: 'Define them in the hosts file, or use `kplan runbook`, whose commands add them.',
      file: after.draft.hostsFiles.find(({ statements }) => statements.length > 0)?.file,
    }),
  ];
}

/** The first plays derive the groups, gather the facts and check the inventory. They are tagged `always`. */
function skippedSetUp({ after }: Transition, args: readonly string[]): Finding[] {
  const skipsAlways = valuesOf(args, '--skip-tags').some((tags) => tags.split(/\s*,\s*/).includes('always'));
  const option = valuesOf(args, '--start-at-task').length > 0 ? '--start-at-task' : skipsAlways && '--skip-tags always';
  if (!option) return [];
  const groups = derivedGroups(after).map(([group]) => group);
  const loss =
    groups.length > 0
      ? `derive ${listWords(groups)}. The variables of such a group are then not loaded, and the release's defaults take their place`
      : 'gather the facts and set the variables that later tasks read';
  return [
    finding('set-up-skipped', {
      message: `${option} skips the plays that ${loss}.`,
      remedy: 'Leave it out. To go on after a failure, repeat the playbook from its start.',
    }),
  ];
}

export function checkCommandLines(transition: Transition): CheckResult {
  const args = transition.commandLines?.flat() ?? [];
  return args.length > 0 ? { findings: [...limitedGroups(transition, args), ...skippedSetUp(transition, args)] } : {};
}
