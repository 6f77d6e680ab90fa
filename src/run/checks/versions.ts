import { isUnknown } from '../../ansible/reading.js';
import { finding, type Finding, notChecked } from '../../findings/finding.js';
import { knownBroken, matchHazard } from '../../hazards/match.js';
import type { Transition } from '../../hazards/transition.js';
import { breakagesOf } from '../../hazards/window.js';
import { architecturesOf } from '../../inventory/architectures.js';
import { type ComponentChange, componentsOf, diffComponents, versionOf } from '../../inventory/components.js';
import { nodeVersions } from '../../inventory/kube-version.js';
import { isWrittenAlike, placeOf, unknownValue } from '../../inventory/readings.js';
import { compareVersions, minorOf, minorsBetween } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { withComponents } from '../../route/graph.js';
import { describeSplit } from '../../route/route.js';
import { brokenRules, isSkip, notAccepted } from '../../route/rules.js';
import type { CheckResult } from './check.js';

export function checkPlanningRules({ before, after }: Transition): CheckResult {
  const [from, to] = [withComponents(before), withComponents(after)];
  const broken = [...brokenRules(from, to, after), ...knownBroken(to, after)];
  const split = broken.some(isSkip) ? describeSplit(after, from, to) : undefined;
  const doubts = breakagesOf(after.knowledge, after.release).flatMap(
    (hazard) => matchHazard(hazard, { before: after, after }).unknown,
  );
  return {
    findings: broken.map((each) => (split !== undefined && isSkip(each) ? { ...each, remedy: split } : each)),
    notChecked: doubts.map((reading) => unknownValue(reading, true)),
  };
}

/** A half-upgraded cluster keeps its newer nodes where they are, so the release must accept those versions too. */
export function checkNewerNodes({ after }: Transition): CheckResult {
  const findings = nodeVersions(after).flatMap(({ version, reading }) => {
    const refused =
      version !== undefined && version !== after.kubeVersion && notAccepted(after.release, version, after);
    return refused ? { ...refused, ...placeOf(reading) } : [];
  });
  return { findings };
}

/** A checksum for one binary fits one version. */
export function checkFixedChecksums({ before, after }: Transition): CheckResult {
  if (before.kubeVersion === after.kubeVersion) return {};
  const findings = ['kubeadm', 'kubelet', 'kubectl'].flatMap((binary) => {
    const variable = `${binary}_binary_checksum`;
    if (!after.isSet(variable)) return [];
    const { reads } = after.first(variable);
    // One that is looked up in a table, by whatever means, follows the version.
    if (
      reads.some((name) => /^kube_version$|_checksums$/.test(name)) ||
      ![variable, ...reads].every((name) => isWrittenAlike(name, before, after))
    )
      return [];
    const message = `${variable} is fixed, so the download of ${binary} ${after.kubeVersion} will not match it.`;
    return finding('kube-checksum-fixed', { variable, message, remedy: 'Remove it, or give the new checksum.' });
  });
  return { findings };
}

function goingDown({ name, variable, from, to, pinned }: ComponentChange, tag: string): Finding[] {
  if (from === null || to === null || !/^\d/.test(from) || !/^\d/.test(to) || compareVersions(to, from) >= 0) return [];
  const message = `${name} goes down from ${from} to ${to}, which is what ${pinned ? 'the inventory pins' : `${tag} ships`}.`;
  const details = { variable, subject: to, message };
  if (variable !== 'etcd_version' || minorsBetween(from, to) === 0) {
    return [
      finding('patch-tag-downgrades-components', { ...details, remedy: `Check that ${name} tolerates going back.` }),
    ];
  }
  const remedy = `etcd ${minorOf(to)} does not start on the data of ${minorOf(from)}. Keep etcd_version at ${from} or later.`;
  return [finding('etcd-downgrade', { ...details, remedy })];
}

export function checkComponents({ before, after }: Transition): CheckResult {
  const switches = new Set(
    after.knowledge.components.flatMap(({ usedWhen = [] }) =>
      usedWhen.map((use) => (typeof use === 'string' ? use : use[0])),
    ),
  );
  const undecided = [...switches].filter((name) => after.isSet(name)).flatMap((name) => after.read(name));
  const tables = after.release.kubeChecksumTables.filter((name) => after.isSet(name)).map((name) => after.first(name));
  const unknown = componentsOf(after).filter(({ version }) => version === null);
  return {
    findings: diffComponents(before, after).flatMap((component) => goingDown(component, after.tag)),
    notChecked: [
      ...unknown.map(({ name, why, pinned }) =>
        notChecked('value-unknown', `The version of ${name}, because ${why}.`, pinned),
      ),
      ...componentsOf(before)
        .filter(
          ({ variable, version, pinned }) => pinned && version === null && versionOf(after, variable) !== undefined,
        )
        .map(({ name, why }) => notChecked('value-unknown', `The running version of ${name}, because ${why}.`, true)),
      ...[...undecided, ...tables.filter(({ definition }) => !(definition?.value instanceof Map))]
        .filter(isUnknown)
        .map((reading) => unknownValue(reading, true)),
    ],
  };
}

export function checkDownloads({ after }: Transition): CheckResult {
  const { tag, release, kubeVersion } = after;
  const findings = architecturesOf(after).flatMap((architecture) => {
    const problems = release.downloadProblems[architecture]?.[minorOf(kubeVersion)] ?? [];
    if (problems.length === 0) return [];
    return finding('download-missing', {
      subject: `${tag} ${architecture}`,
      message: `${tag} has no usable download on ${architecture} for ${listWords(problems.map((each) => each.replace(/^\w+:/, '')))}.`,
      remedy: 'The run may fail when it downloads. Supply the missing checksums, or use another architecture.',
    });
  });
  return { findings };
}
