import { compareReleases } from '../../catalog/refs.js';
import { finding } from '../../findings/finding.js';
import { knownBroken, matchHazard } from '../../hazards/match.js';
import type { Transition } from '../../hazards/transition.js';
import { hazardsOnRun, holdsFor } from '../../hazards/window.js';
import type { Hazard } from '../../knowledge/hazard-schema.js';
import { listWords, plural } from '../../model/words.js';
import type { CheckResult } from './check.js';

/** Which known bugs a run leaves in, because it stops short of its line's newest tag. */
export function checkNewerTag(transition: Transition): CheckResult {
  const { release, knowledge, kubeVersion } = transition.after;
  const ref = knowledge.catalog.find(release.line);
  if (!ref || compareReleases(ref, release) <= 0) return {};
  const newest = transition.after.at(knowledge.catalog.load(ref.tag));
  const meets = (hazard: Hazard, run: Transition): boolean => {
    const { hosts, unknown } = matchHazard(hazard, run);
    return hosts.length > 0 && unknown.length === 0 && !hazard.onNodes && hazard.severity !== 'info';
  };
  const instead = { ...transition, after: newest };
  const breaks = [
    ...knownBroken({ release: newest.release, kubeVersion }, newest),
    ...hazardsOnRun(instead).filter(
      (hazard) =>
        hazard.fires === 'bug' && hazard.severity === 'blocker' && !holdsFor(hazard, release) && meets(hazard, instead),
    ),
  ];
  if (breaks.length > 0) {
    const message = `${newest.tag} is newer than ${release.tag}, but is broken for this cluster: ${listWords(breaks.map(({ code }) => code))}.`;
    return { findings: [finding('newer-tag-is-broken', { subject: release.tag, message })] };
  }

  const fixed = hazardsOnRun(transition).filter(
    (hazard) => hazard.fires === 'bug' && holdsFor(hazard, newest.release) === false,
  );
  if (fixed.length === 0) return {};
  const own = [...new Set(fixed.filter((hazard) => meets(hazard, transition)).map(({ code }) => code))];
  const which =
    own.length > 0
      ? `This cluster meets ${listWords(own, own.length)}.`
      : "None is known to affect this cluster's settings.";
  return {
    findings: [
      finding('newer-tag-fixes-bugs', {
        severity: own.length > 0 ? 'warning' : 'info',
        subject: release.tag,
        message: `${release.tag} has ${plural(fixed.length, 'known bug')} that ${newest.tag} fixes. ${which}`,
        remedy: `Use ${newest.tag}. \`kplan catalog show ${release.tag}\` lists the bugs.`,
        fixedIn: newest.tag,
      }),
    ],
  };
}
