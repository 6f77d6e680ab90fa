import { derivedGroups } from '../inventory/derived-groups.js';
import type { Settings } from '../inventory/settings.js';
import type { Condition } from '../knowledge/hazard-schema.js';
import { compareVersions } from '../model/version.js';
import { either, holdingFor, type Matcher, NO_MATCH } from './matcher.js';
import { variableMatcher } from './variable-tests.js';

export function hostsOf(settings: Settings, group: string = 'k8s_cluster'): readonly string[] {
  const hosts = group === 'cluster' ? settings.clusterHosts : settings.hosts(group);
  return hosts.length > 0 ? hosts : settings.clusterHosts;
}

/** Each condition narrows the hosts for the next, so that all of them hold for the same hosts. */
export function allOf(conditions: readonly Condition[]): Matcher {
  const matchers = conditions.map(matcherOf);
  return (hosts, question) => {
    let match = holdingFor(hosts);
    for (const matcher of matchers) {
      const next = match.hosts.length > 0 ? matcher(match.hosts, question) : NO_MATCH;
      if (next.hosts.length === 0) return NO_MATCH;
      match = {
        hosts: next.hosts,
        subjects: next.subjects.length > 0 ? next.subjects : match.subjects,
        unknown: match.unknown.concat(next.unknown),
        change: next.change ?? match.change,
      };
    }
    return match;
  };
}

function anyOf(conditions: readonly Condition[]): Matcher {
  const matchers = conditions.map(matcherOf);
  return (hosts, question) => {
    const matches = matchers.map((matcher) => matcher(hosts, question));
    return either(matches, hosts, question);
  };
}

function not(condition: Condition): Matcher {
  const matcher = matcherOf(condition);
  return (hosts, question) => {
    const opposite = matcher(hosts, question);
    return opposite.unknown.length > 0
      ? { ...opposite, hosts, subjects: [] }
      : holdingFor(question.after.variables.outside(hosts, opposite.hosts));
  };
}

function matcherOf(condition: Condition): Matcher {
  if ('var' in condition) return variableMatcher(condition);
  if ('any' in condition) return anyOf(condition.any);
  if ('all' in condition) return allOf(condition.all);
  if ('not' in condition) return not(condition.not);
  if ('args' in condition) {
    const pattern = new RegExp(condition.args);
    return (hosts, { commandLines }) =>
      pattern.test(commandLines?.[0]?.join(' ') ?? '') ? holdingFor(hosts) : NO_MATCH;
  }
  if ('after' in condition)
    return (hosts, { earlierSteps }) => (earlierSteps?.includes(condition.after) ? holdingFor(hosts) : NO_MATCH);
  if ('ansibleFrom' in condition)
    return (hosts, { after }) =>
      compareVersions(after.release.ansible.min, condition.ansibleFrom) >= 0 ? holdingFor(hosts) : NO_MATCH;
  if ('derived' in condition)
    return (hosts, { after }) =>
      derivedGroups(after).some(([name]) => name === condition.derived) ? holdingFor(hosts) : NO_MATCH;
  const { group, first, moreThan } = condition;
  return (hosts, { after }) => {
    const members = first ? after.hosts(group).slice(0, 1) : after.hosts(group);
    if (moreThan === undefined) return holdingFor(after.variables.among(hosts, members));
    return after.hasHosts && members.length > moreThan ? holdingFor(hosts) : NO_MATCH;
  };
}
