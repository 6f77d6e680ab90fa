import { endOfLife } from '../../knowledge/knowledge.js';
import type { Rules } from './rules.js';
import { DAY, type Period } from '../../model/time/periods.js';

/** A period in which a cluster runs one Kubernetes version. */
export interface Stay extends Period {
  kubeVersion: string;
}

/** The instant at which the last day of a version's support is over. Undefined for a minor that is not listed. */
export function supportEnds(kubeVersion: string, rules: Rules): number | undefined {
  const day = endOfLife(rules, kubeVersion);
  return day === undefined ? undefined : rules.zone.days(day).end;
}

/** A version is left when the run that leaves it ends. The last stay has no end. */
export function staysOf(first: string, start: number, runs: readonly { kubeVersion: string; end: number }[]): Stay[] {
  return [{ kubeVersion: first, end: start }, ...runs].map(({ kubeVersion, end }, index) => ({
    kubeVersion,
    start: end,
    end: runs[index]?.end ?? Infinity,
  }));
}

/** From the start to the cluster's last run; a day that is begun counts. Undefined where an end of life is not known. */
export function moreDaysPastEndOfLife(stays: readonly Stay[], rules: Rules): number | undefined {
  const { zone } = rules;
  let minutes = 0;
  for (const { kubeVersion, start, end } of stays.slice(0, -1)) {
    const ends = supportEnds(kubeVersion, rules);
    if (ends === undefined) return undefined;
    minutes += Math.max(0, zone.wallAt(end) - zone.wallAt(Math.max(start, ends)));
  }
  return Math.ceil(minutes / DAY);
}
