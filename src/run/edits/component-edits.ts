import { type ComponentKind, componentVersion } from '../../catalog/components.js';
import type { Fix } from '../../edit/edit.js';
import { temporaryCode } from '../../edit/temporary.js';
import { hostsOfComponent, versionOf } from '../../inventory/components.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { fixedChecksums } from '../checks/checksums.js';
import { stepsBetween } from '../checks/component-steps.js';
import { removeAll, setFor } from '../fixes/writes.js';

/** The operator's own pin stays as it is, unless `unpin` names it. */
function mayMove({ variable, oneMinorAtATime }: ComponentKind, settings: Settings, unpin: readonly string[]): boolean {
  if (unpin.includes(variable)) return true;
  if (!oneMinorAtATime) return false;
  return (
    !settings.isSet(variable) ||
    settings.definitions(variable).every((each) => temporaryCode(settings.draft.tree, each) === oneMinorAtATime)
  );
}

/** Takes each component one step towards the release's own version: with a pin while that is too far, and then without. */
export function componentFixes(before: Settings, after: Settings, unpin: readonly string[]): Fix[] {
  const { release, kubeVersion } = after;
  return after.knowledge.components.flatMap((kind): Fix[] => {
    const { name, variable, oneMinorAtATime } = kind;
    if (!mayMove(kind, after, unpin)) return [];
    const [running, shipped] = [versionOf(before, variable), componentVersion(release, variable, kubeVersion)];
    if (running === undefined || shipped === undefined || versionOf(after, variable) === undefined) return [];
    const steps = stepsBetween(kind, running, shipped, after);
    if (!steps || compareVersions(shipped, running) < 0) return [];
    const [step] = steps;
    const reason = step
      ? `${name} must run ${minorOf(step)} on its way from ${running} to the ${shipped} of ${release.tag}.`
      : `${name} can now go from ${running} to the ${shipped} of ${release.tag}.`;
    const actions = step
      ? setFor(after, variable, spell(release, variable, step), hostsOfComponent(after, variable))
      : after.isSet(variable)
        ? removeAll(after, variable, ...fixedChecksums(variable, after))
        : [];
    const code = oneMinorAtATime ?? 'component-pin-holds-back';
    return actions.length > 0
      ? [{ code, severity: step ? 'warning' : 'info', reason, actions, isTemporary: true }]
      : [];
  });
}

/** Whether a step would take a component to a version that this release refuses, so that a run before it must take one. */
export function isStepTooLow(before: Settings, after: Settings, unpin: readonly string[]): boolean {
  return after.knowledge.components.some((kind) => {
    const floor = after.release.floors[kind.variable];
    const version = floor === undefined || !kind.oneMinorAtATime ? undefined : versionOf(after, kind.variable);
    return version !== undefined && compareVersions(version, floor ?? '0') < 0 && mayMove(kind, before, unpin);
  });
}
