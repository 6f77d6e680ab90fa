import type { Release } from '../../catalog/release.js';
import { finding } from '../../findings/finding.js';
import { knownBroken, matchHazard } from '../../hazards/match.js';
import type { Transition } from '../../hazards/transition.js';
import { hazardsOnRun, holdsFor } from '../../hazards/window.js';
import type { Hazard } from '../../knowledge/hazard-schema.js';
import { listWords, plural } from '../../model/words.js';
import type { CheckResult } from './check.js';

function meets(hazard: Hazard, run: Transition): boolean {
  const { hosts, unknown } = matchHazard(hazard, run);
  return hosts.length > 0 && unknown.length === 0 && !hazard.onNodes && hazard.severity !== 'info';
}

/** What would stop the same run with a newer tag, and does not stop it with its own. */
function breaksWith(newer: Release, transition: Transition): string[] {
  const { release, kubeVersion } = transition.after;
  const instead = { ...transition, after: transition.after.at(newer) };
  const isNewBlocker = (hazard: Hazard): boolean =>
    hazard.fires === 'bug' && hazard.severity === 'blocker' && !holdsFor(hazard, release) && meets(hazard, instead);
  return [
    ...knownBroken({ release: newer, kubeVersion }, instead.after),
    ...hazardsOnRun(instead).filter(isNewBlocker),
  ].map(({ code }) => code);
}

/** Which known bugs a run leaves in, because it stops short of the newest tag of its line that suits the cluster. */
export function checkNewerTag(transition: Transition): CheckResult {
  const {
    release,
    knowledge: { catalog },
  } = transition.after;
  const newer = catalog.refs.filter((ref) => ref.released && ref.line === release.line && ref.rank > release.rank);
  if (newer.length === 0) return {};
  const best = newer.findLast(({ tag }) => breaksWith(catalog.load(tag), transition).length === 0);
  if (!best) {
    const last = catalog.load(newer.at(-1)!.tag);
    const message = `${last.tag} is newer than ${release.tag}, but is broken for this cluster: ${listWords(breaksWith(last, transition))}.`;
    return { findings: [finding('newer-tag-is-broken', { subject: release.tag, message })] };
  }
  const newest = catalog.load(best.tag);
  const fixed = hazardsOnRun(transition).filter(
    (hazard) => hazard.fires === 'bug' && holdsFor(hazard, newest) === false,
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
