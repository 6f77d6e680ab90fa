import { isUnknown, possibly, type Reading, surely, valueIfKnown } from '../../ansible/reading.js';
import { isTrue, toText } from '../../ansible/value.js';
import type { Clause, Requirement } from '../../catalog/release.js';
import { finding, type Finding, type Report } from '../../findings/finding.js';
import { allOf, hostsOf } from '../../hazards/conditions.js';
import type { Transition } from '../../hazards/transition.js';
import { isEmpty, placeOf, unknownValue } from '../../inventory/readings.js';
import type { Condition } from '../../knowledge/hazard-schema.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

function conditionOf(clause: Clause): Condition {
  if ('oneOf' in clause) return { var: clause.variable, is: clause.oneOf };
  return 'noneOf' in clause
    ? { var: clause.variable, isNot: clause.noneOf }
    : { var: clause.variable, true: clause.isTrue };
}

function breaks({ allowed }: Requirement, reading: Reading): boolean {
  if (allowed.length === 0) return reading.definition !== undefined;
  return surely(reading, (value) => value !== undefined && !allowed.includes(isEmpty(value) ? '' : toText(value)));
}

function describeClause(clause: Clause): string {
  if ('isTrue' in clause) return `${clause.variable} is ${clause.isTrue}`;
  return `${clause.variable} is ${'oneOf' in clause ? listWords(clause.oneOf, 9, 'or') : `not ${listWords(clause.noneOf, 9, 'or')}`}`;
}

function refusal({ variable, allowed, when }: Requirement, reading: Reading, at: Reading, tag: string): Finding {
  if (allowed.length === 0) {
    return finding('variable-refused', {
      ...placeOf(at),
      message: `${tag} stops if ${variable} is defined at all.`,
      remedy: 'Remove it.',
    });
  }
  const text = toText(valueIfKnown(reading) ?? '');
  const shown = !reading.secret && /^[\w.-]{1,30}$/.test(text) ? `${variable}: ${text}` : `this ${variable}`;
  const condition = when.length > 0 ? ` while ${listWords(when.map(describeClause))}` : '';
  const choices = listWords(
    allowed.map((value) => value || 'nothing'),
    12,
    'or',
  );
  return finding('value-not-allowed', {
    ...placeOf(at),
    message: `${tag} refuses ${shown}${condition}.`,
    remedy: `It takes ${choices}.`,
  });
}

/** The release's own assertions, as far as they are lists of values. */
export function checkRequirements(transition: Transition, covered: ReadonlySet<string>): CheckResult {
  const named = new Set(covered);
  const { after } = transition;
  const report: Report = { findings: [], notChecked: [] };
  for (const requirement of after.release.requirements) {
    // A release's own defaults pass its checks.
    const involved = requirement.allowed.length > 0 ? [requirement, ...requirement.when] : [requirement];
    if (!involved.some(({ variable }) => after.isSet(variable)) || named.has(requirement.variable)) continue;
    // Up to v2.27 a task turns this switch into the deployment type before anything is asserted.
    if (requirement.variable === 'etcd_deployment_type' && possibly(after.first('etcd_kubeadm_enabled'), isTrue))
      continue;
    const match = allOf(requirement.when.map(conditionOf))(hostsOf(after, requirement.group), transition);
    if (match.hosts.length === 0) continue;
    for (const reading of after.read(requirement.variable, match.hosts)) {
      const broken = breaks(requirement, reading);
      const at = reading.definition ? reading : match.subjects[0];
      if (broken && match.unknown.length === 0 && at && !named.has(at.name)) {
        report.findings.push(refusal(requirement, reading, at, after.release.tag));
        named.add(at.name).add(reading.name);
      } else if (broken || isUnknown(reading)) {
        report.notChecked.push(
          ...[...match.unknown, reading].filter(isUnknown).map((each) => unknownValue(each, true)),
        );
      }
    }
  }
  return { ...report, covers: [...named] };
}
