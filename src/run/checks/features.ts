import { possibly } from '../../ansible/reading.js';
import { isTrue, toText } from '../../ansible/value.js';
import { isDeclared } from '../../catalog/release.js';
import type { Settings } from '../../inventory/settings.js';

/** False only where the name shows that the variable belongs to something that is switched off. */
export function isFeatureInUse(variable: string, settings: Settings): boolean {
  const chosen = settings.knowledge.features.find(({ names }) => new RegExp(names).test(variable));
  const mayBe = (name: string, passes: (text: string) => boolean): boolean =>
    settings
      .read(name)
      .some((reading) =>
        possibly(reading, (value) =>
          value === undefined ? reading.status === 'unset' && reading.hasDefault : passes(toText(value)),
        ),
      );
  if (chosen && !mayBe(chosen.variable, (text) => new RegExp(chosen.values, 'i').test(text))) return false;
  const words = variable.split('_');
  const prefixes = words.slice(1).map((_, index) => words.slice(0, index + 1).join('_'));
  const switches = prefixes.flatMap((prefix) => [`${prefix}_enabled`, `enable_${prefix}`]);
  return switches.every((name) => name === variable || !isDeclared(settings.release, name) || mayBe(name, isTrue));
}
