import type { Reading, UnknownReading } from '../ansible/reading.js';
import type { Transition } from './transition.js';
import type { ValueChange } from './value-change.js';

/** `kubeVersion` stands in for the run's own, so that the search can ask about many versions of one inventory. */
export type Question = Transition & { kubeVersion?: string };

export interface Match {
  /** Those for which it holds, or might if the `unknown` were known. Empty where it does not hold. */
  hosts: readonly string[];
  /** The readings that passed the last test of something that is set, or has to be unset. */
  subjects: Reading[];
  unknown: UnknownReading[];
  /** What a `changes` test found. */
  change?: ValueChange;
}

/** A condition as a function. It is made once, because a fleet asks each condition thousands of times. */
export type Matcher = (hosts: readonly string[], question: Question) => Match;

export const NO_MATCH: Match = { hosts: [], subjects: [], unknown: [], change: undefined };

export function holdingFor(hosts: readonly string[]): Match {
  return hosts.length > 0 ? { hosts, subjects: [], unknown: [], change: undefined } : NO_MATCH;
}

/** What is certain for some hosts is enough; doubts count only where nothing is certain. */
export function either(matches: readonly Match[], hosts: readonly string[], { after }: Question): Match {
  const holding = matches.filter((match) => match.hosts.length > 0);
  const certain = holding.filter((match) => match.unknown.length === 0);
  const taken = certain.length > 0 ? certain : holding;
  if (taken.length <= 1) return taken[0] ?? NO_MATCH;
  const ofAny = (): string[] => taken.flatMap((match) => match.hosts);
  return {
    hosts: taken.some((match) => match.hosts === hosts) ? hosts : after.variables.among(hosts, ofAny()),
    subjects: taken.flatMap((match) => match.subjects),
    unknown: taken.flatMap((match) => match.unknown),
    change: (taken.find(({ change }) => change?.isCertain) ?? taken[0])?.change,
  };
}
