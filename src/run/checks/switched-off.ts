import { possibly } from '../../ansible/reading.js';
import { isTrue, sameValue, type Value } from '../../ansible/value.js';
import { isRead } from '../../catalog/release.js';
import { finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { reachOf } from '../../inventory/reach.js';
import { placeOf } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

const SWITCH = /_enabled$|^(?:enable|deploy)_/;

/** Kubespray stops managing an add-on that is switched off, and removes nothing. */
export function checkSwitchedOff({ before, after }: Transition, covered: ReadonlySet<string>): CheckResult {
  if (before.draft === after.draft) return {};
  const isOn = (side: Settings, name: string): boolean => side.read(name).some((each) => possibly(each, isTrue));
  const written = (side: Settings, name: string): Value[] => side.definitions(name).map(({ value }) => value);
  const isEdited = (name: string): boolean => !sameValue(written(before, name), written(after, name));
  const names = [...new Set([...before.names(), ...after.names()])].filter(
    (name) =>
      SWITCH.test(name) &&
      !covered.has(name) &&
      isEdited(name) &&
      isRead(after.release, name) &&
      isOn(before, name) &&
      !isOn(after, name),
  );
  const findings = names.flatMap((name) => {
    const { stopped = [] } = reachOf(name, before, after) ?? {};
    const workloads = new Set(
      stopped.flatMap(({ step }) => step.restarts ?? []).filter((each) => each.endsWith(' pods')),
    );
    const isAddon = after.knowledge.components.some(({ usedWhen }) => usedWhen?.includes(name));
    if (workloads.size === 0 && !isAddon) return [];
    const what =
      workloads.size > 0
        ? `The ${listWords(
            [...workloads].map((each) => each.replace(/ pods$/, '')),
            3,
          )} pods keep running`
        : 'What it installed stays';
    return finding('addon-left-running', {
      ...placeOf(after.first(name)),
      message: `${name} goes off, and a run removes nothing. ${what}, and ${workloads.size > 0 ? 'are' : 'is'} no longer upgraded.`,
      remedy: 'Delete it by hand after the run, or manage it some other way.',
    });
  });
  return { findings };
}
