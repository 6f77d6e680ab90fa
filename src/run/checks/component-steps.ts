import { type ComponentKind, componentVersion } from '../../catalog/components.js';
import { finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { versionOf } from '../../inventory/components.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions, minorOf, minorsBetween, nextMinor } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { tripsEtcdGuard } from '../../route/rules.js';
import type { CheckResult } from './check.js';
import { versionsWithChecksum } from './checksums.js';

/** The versions that a component must run, one in each run, between two others. Undefined where one is not known. */
export function stepsBetween(kind: ComponentKind, from: string, to: string, settings: Settings): string[] | undefined {
  const { variable, oneMinorAtATime, patches } = kind;
  if (!oneMinorAtATime || !/^\d+\.\d/.test(from)) return [];
  const isOwn = minorsBetween(from, to) <= 1;
  if (isOwn && !(variable === 'etcd_version' && tripsEtcdGuard(from, to))) return [];
  const minor = isOwn ? minorOf(from) : nextMinor(from);
  const shipped = settings.release.kubeVersions.amd64.flatMap(
    (each) => componentVersion(settings.release, variable, each) ?? [],
  );
  const known = patches ?? versionsWithChecksum(variable, settings, true) ?? shipped.sort(compareVersions);
  const step = known.findLast((version) => minorOf(version) === minor && compareVersions(version, from) > 0);
  const rest = step === undefined ? undefined : stepsBetween(kind, step, to, settings);
  return step !== undefined && rest ? [step, ...rest] : undefined;
}

/** Such as "Go to 1.16.19 and then 1.17.18 first, each in a run of its own". */
export function describeSteps(from: string, steps: readonly string[] | undefined): string {
  if (!steps) return `Go to a ${nextMinor(from)} version first, in a run of its own`;
  return `Go to ${listWords(steps, steps.length, 'and then')} first, ${steps.length > 1 ? 'each ' : ''}in a run of its own`;
}

export function checkMinorSkips({ before, after }: Transition): CheckResult {
  const findings = after.knowledge.components.flatMap((kind) => {
    const { name, variable, oneMinorAtATime: code } = kind;
    const [from, to] = code ? [versionOf(before, variable), versionOf(after, variable)] : [];
    if (!code || !from || !to || !/^\d+\.\d/.test(from) || minorsBetween(from, to) <= 1) return [];
    return finding(code, {
      variable,
      subject: to,
      message: `${name} goes from ${from} to ${to}, and that project supports only one minor at a time.`,
      remedy: `${describeSteps(from, stepsBetween(kind, from, to, after))}, by setting ${variable}.`,
    });
  });
  return { findings };
}
