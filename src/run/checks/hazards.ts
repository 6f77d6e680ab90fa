import { isUnknown, type Reading } from '../../ansible/reading.js';
import { type Finding, finding, mergeReports, type NotChecked, notChecked } from '../../findings/finding.js';
import type { Match } from '../../hazards/matcher.js';
import { asksOfNodes, describeNodes, nodesMeeting } from '../../hazards/node-systems.js';
import { tagToSkip } from '../../hazards/skipped-tags.js';
import { architecturesOf } from '../../inventory/architectures.js';
import { nodesOf } from '../../inventory/nodes.js';
import type { Hazard, NodeCondition } from '../../knowledge/hazard-schema.js';
import { FIRST_TAG_WITH_BUGS } from '../../knowledge/hazards.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { workaroundFor } from '../fixes/workarounds.js';
import { findingOf, matchHazard } from '../../hazards/match.js';
import type { Transition } from '../../hazards/transition.js';
import type { ValueChange } from '../../hazards/value-change.js';
import { hazardsOnRun, isPastCuration } from '../../hazards/window.js';
import { spelling, unknownValue } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { listWords } from '../../model/words.js';
import { actionsFor } from '../fixes/fix-rules.js';
import type { CheckResult } from './check.js';
import { isAboutSystems, isDecidedByNodes } from './operating-system.js';

/** A plan from flags alone knows only the role defaults, and has nothing to edit. */
function hasInventory(settings: Settings): boolean {
  return (
    settings.hasHosts ||
    settings.names().some((name) => settings.definitions(name).some(({ file }) => file !== undefined))
  );
}

/** A line that is removed in the run that makes its value the default changes nothing. */
function wasSetToDefault(now: Reading, { before }: Transition): boolean {
  if (now.status !== 'unset' || now.value === undefined || !before.isSet(now.name)) return false;
  return before
    .read(now.name, now.hosts)
    .every((was) => was.status === 'known' && spelling(was.value) === spelling(now.value));
}

function notCompared({ variable, file, line }: Finding, { was, now }: ValueChange): Finding {
  const [side, reading] = isUnknown(now) || (!isUnknown(was) && !now.definition) ? ['new', now] : ['old', was];
  const why = isUnknown(reading)
    ? reading.why
    : `${listWords(reading.outrankedBy, 2, 'or')} may set it, and was not read`;
  return finding('change-not-compared', {
    severity: 'blocker',
    variable,
    file,
    line,
    message: `${variable} cannot change on a running cluster, and may change here. Its ${side} value is not known, because ${why}.`,
    remedy:
      'For an encrypted value, pass --vault-password-file. Otherwise check that it stays the same, and waive this code.',
  });
}

/** A default is kept because nothing sets the variable, but a file that was not read might. */
function unreadFiles({ fix = [] }: Hazard, { after }: Transition): string {
  const readings = fix.flatMap((rule) => ('keep' in rule ? after.read(rule.keep) : []));
  const files = new Set(readings.flatMap(({ definition, outrankedBy }) => (definition ? [] : outrankedBy)));
  return files.size > 0 ? ` Drop this if the encrypted ${listWords([...files], 2, 'or')} sets it.` : '';
}

function judgeOnNodes(hazard: Hazard, condition: NodeCondition, match: Match, after: Settings): CheckResult {
  const { check, architecture, settles } = condition;
  const { release, knowledge } = after;
  if (architecture && !architecturesOf(after).includes(architecture)) return {};
  const hosts = after.variables.asSet(match.hosts);
  const all = nodesOf(after).filter(({ host }) => host === undefined || hosts.has(host));
  const nodes = nodesMeeting(condition, all);
  if (nodes?.length === 0) return {};
  if (settles && (nodes || !asksOfNodes(condition))) {
    const found = findingOf(hazard, match, release, knowledge.catalog);
    return {
      findings: [nodes ? { ...found, message: `${found.message} That concerns ${describeNodes(nodes)}.` } : found],
    };
  }
  // With no tag in its words, it is listed once for all the runs that have it.
  const { code, message, remedy } = findingOf(
    { ...hazard, fires: 'always' },
    match,
    release,
    knowledge.catalog,
    describeTags(hazard),
  );
  const text = hazard.severity === 'not checked' ? message : [`${check}: ${message}`, remedy].filter(Boolean).join(' ');
  const isOfSystems = condition.system !== undefined || isAboutSystems(hazard.code);
  const brief =
    isOfSystems && !all.some(({ osImage }) => osImage)
      ? 'bugs of some operating systems (set os in kplan.yaml)'
      : undefined;
  return { notChecked: [{ code, message: text, onNodes: check, ...(brief && { brief }) }] };
}

function describeTags({ fires, since, until }: Hazard): string {
  if (fires === 'crossing') return since;
  return until === undefined ? `Kubespray from ${since}` : `Kubespray before ${until}`;
}

/** The run's command avoids the harm, so nothing is left to block it. */
function skipped(found: Finding, tag: string): Finding {
  const remedy = `kplan's command therefore has --skip-tags ${tag}, and any command of your own needs that too. ${found.remedy}`;
  return { ...found, severity: 'warning', remedy };
}

function isRuledOut({ onlyWithSigns: signs }: Hazard, after: Settings): boolean {
  return signs !== undefined && nodesMeeting({ signs }, nodesOf(after))?.length === 0;
}

function judgeMatch(hazard: Hazard, match: Match, transition: Transition): CheckResult {
  const { after } = transition;
  const { hosts, subjects, unknown, change } = match;
  if (isDecidedByNodes(hazard.code, after) || isRuledOut(hazard, after)) return {};
  if (hazard.fires === 'crossing' && subjects.length > 0 && subjects.every((each) => wasSetToDefault(each, transition)))
    return {};
  const found = findingOf(hazard, match, after.release, after.knowledge.catalog);
  const { code, severity, message } = found;
  const tag = tagToSkip(hazard, transition);
  if (tag !== undefined) return { findings: [skipped(found, tag)] };
  const blocks = severity === 'blocker' && !hazard.onNodes;
  if (change?.isCertain === false) return { findings: blocks ? [notCompared(found, change)] : [] };
  if (unknown.length > 0) return { notChecked: unknown.map((reading) => unknownValue(reading, blocks)) };
  if (hazard.onNodes) return judgeOnNodes(hazard, hazard.onNodes, match, after);
  if (hazard.severity === 'not checked') return { notChecked: [{ code, message }] };
  if (!hasInventory(after)) return { findings: [{ ...found, severity: blocks ? 'warning' : severity }] };

  const { oneTimeArgs, beforeMinor } = hazard;
  const covers = subjects.map(({ name }) => name);
  const workaround = workaroundFor(hazard, found, hosts, after);
  if (workaround) return { fixes: [workaround], covers };
  const actions = hazard.fix && actionsFor(hazard.fix, hosts, transition);
  if (!actions?.length) return { findings: [found], covers, oneTimeArgs };
  const reason = message + unreadFiles(hazard, transition);
  return { fixes: [{ code, severity, reason, actions, beforeMinor }], covers, oneTimeArgs };
}

export function judgeHazards(transition: Transition, hazards: readonly Hazard[]): Required<CheckResult> {
  const results: CheckResult[] = [];
  for (const hazard of hazards) {
    const match = matchHazard(hazard, transition);
    if (match.hosts.length > 0) results.push(judgeMatch(hazard, match, transition));
  }
  return {
    ...mergeReports(results),
    fixes: results.flatMap(({ fixes = [] }) => fixes),
    covers: results.flatMap(({ covers = [] }) => covers),
    oneTimeArgs: results.flatMap(({ oneTimeArgs = [] }) => oneTimeArgs),
  };
}

function outsideCuration(after: Settings): NotChecked[] {
  if (compareVersions(after.release.line, minorOf(FIRST_TAG_WITH_BUGS)) < 0) {
    // With no tag in its words, it is listed once for all such runs.
    const message = `The bugs of Kubespray before ${FIRST_TAG_WITH_BUGS}: kplan lists none, so such a run can fail without a warning. Read its release notes, and try it on a test cluster.`;
    return [notChecked('bugs-not-listed', message)];
  }
  if (!isPastCuration(after)) return [];
  const message = `Hazards that are new in ${after.tag}, beyond what its tree shows: the curated list goes up to v${after.knowledge.kubespray.curatedThrough}. Read its release notes.`;
  return [notChecked('past-curation', message)];
}

export function checkHazards(transition: Transition): CheckResult {
  const { after } = transition;
  const result = judgeHazards(transition, hazardsOnRun(transition));
  return { ...result, notChecked: [...result.notChecked, ...outsideCuration(after)] };
}
