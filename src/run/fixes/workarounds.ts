import { fromJson, type Value } from '../../ansible/value.js';
import type { Fix } from '../../edit/edit.js';
import { temporaryCode } from '../../edit/temporary.js';
import type { Finding } from '../../findings/finding.js';
import { holdsFor } from '../../hazards/window.js';
import type { Settings } from '../../inventory/settings.js';
import type { Hazard } from '../../knowledge/hazard-schema.js';
import { noProxyFor } from './no-proxy.js';

const COMPUTED: Partial<Record<string, (settings: Settings) => Value | undefined>> = { no_proxy: noProxyFor };

/** Undefined where a value is not known, or the inventory has one of its own, which could not be brought back later. */
export function workaroundFor(
  { workaround }: Hazard,
  { code, severity, message, fixedIn, evidence }: Finding,
  hosts: readonly string[],
  settings: Settings,
): Fix | undefined {
  if (!workaround || Object.keys(workaround).some((name) => settings.isSet(name))) return undefined;
  const actions = Object.entries(workaround).map(([variable, written]) => {
    const value = written === '{computed}' ? COMPUTED[variable]?.(settings) : fromJson(written);
    return value === undefined ? undefined : ({ kind: 'add', variable, value, hosts } as const);
  });
  const reason = `${message} This avoids it${fixedIn ? `, until the fix in ${fixedIn}` : ''}.`;
  return actions.every((each) => each !== undefined)
    ? { code, severity, reason, actions, fixedIn, evidence, isTemporary: true }
    : undefined;
}

/** Removes the workarounds that kplan wrote for bugs that this release does not have. */
export function spentWorkarounds(settings: Settings): Fix[] {
  const { knowledge, release, draft } = settings;
  const fixed = knowledge.cache.get(release, 'fixed workarounds', () =>
    knowledge.hazards.filter((hazard) => hazard.workaround && holdsFor(hazard, release) === false),
  );
  return fixed.flatMap(({ code, workaround = {} }): Fix[] => {
    const own = Object.keys(workaround)
      .filter((name) => settings.isSet(name))
      .flatMap((name) => settings.definitions(name))
      .filter((each) => temporaryCode(draft.tree, each) === code);
    const reason = `${release.tag} does not have the bug that this avoided.`;
    return own.length > 0
      ? [{ code, severity: 'info', reason, actions: own.map((definition) => ({ kind: 'remove', definition })) }]
      : [];
  });
}
