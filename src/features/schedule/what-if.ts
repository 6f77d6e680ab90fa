import { describeMinutes } from '../../model/words.js';
import { type Constraint, CONSTRAINTS } from '../../repository/config/config.js';
import type { Member } from './member.js';
import { freezesOf, noticeOf, type Rules } from './rules.js';
import { countLeading, DAY, HOUR } from '../../model/time/periods.js';

/** A way to ease one rule. */
export interface Easing {
  constraint: Constraint;
  /** Such as "a soak of 3 days". */
  words: string;
  rules: Partial<Rules>;
}

/** When the runs would finish with some rules eased. */
export interface Scenario {
  easings: Easing[];
  finish: number;
}

/** When they would finish without one rule. */
export interface Cost {
  constraint: Constraint;
  finishWithout: number;
}

export interface Trial {
  rules: Rules;
  members: readonly Member[];
  /** Schedules everything again. */
  finishUnder: (rules: Rules) => number;
}

const MOST_STEPS = 60;

/** Round amounts below `minutes`, the largest first, without 0. */
function shorter(minutes: number): number[] {
  const step = minutes > DAY ? DAY * Math.ceil(minutes / DAY / MOST_STEPS) : HOUR;
  const count = Math.max(Math.ceil(minutes / step) - 1, 0);
  return Array.from({ length: count }, (_, index) => (count - index) * step);
}

/** From the mildest to the one that lifts the rule. Empty for a rule that is not in force. */
function stepsOf(constraint: Constraint, { rules, members }: Trial): [words: string, rules: Partial<Rules>][] {
  const clusters = members.length;
  switch (constraint) {
    case 'soak':
      return (rules.soak > 0 ? [...shorter(rules.soak), 0] : []).map((soak) => [
        soak > 0 ? `a soak of ${describeMinutes(soak)}` : 'no soak',
        { soak },
      ]);
    case 'releaseAge':
      return (rules.minimumReleaseAge ? [...shorter(rules.minimumReleaseAge), undefined] : []).map((age) => [
        age ? `a minimumReleaseAge of ${describeMinutes(age)}` : 'no minimumReleaseAge',
        { minimumReleaseAge: age },
      ]);
    case 'concurrency':
      return Array.from({ length: clusters - rules.concurrency }, (_, index) => {
        const concurrency = rules.concurrency + index + 1;
        return [`concurrency ${concurrency}`, { concurrency: concurrency === clusters ? Infinity : concurrency }];
      });
    case 'windows':
      return [
        ["the windows' hours on every day of the week", { widened: 'every-day' }],
        ['runs at any hour', { widened: 'always' }],
      ];
    case 'freezes':
      return members.some((member) => freezesOf(member, rules).length > 0)
        ? [['runs during the freeze', { ignoresFreezes: true }]]
        : [];
    case 'notice':
      return members.some((member) => noticeOf(member, rules) > 0)
        ? [['runs without notice', { ignoresNotice: true }]]
        : [];
    case 'announced':
      return members.some(({ runs }) => runs.some(({ announced }) => announced))
        ? [['other slots than the announced ones', { ignoresAnnounced: true }]]
        : [];
    case 'waves':
      return [['one wave for all clusters', { ignoresWaves: true }]];
    case 'shared':
      return [['a pin and a version file of its own for each cluster', { ignoresSharing: true }]];
  }
}

function easingsOf(constraint: Constraint, trial: Trial): Easing[] {
  return stepsOf(constraint, trial).map(([words, rules]) => ({ constraint, words, rules }));
}

function tryOut(trial: Trial, easings: Easing[]): Scenario {
  const rules = easings.reduce((eased, easing) => ({ ...eased, ...easing.rules }), trial.rules);
  return { easings, finish: trial.finishUnder(rules) };
}

/**
 * The rules without which the runs would finish sooner, the deciding one first. Doing without windows nearly always
 * wins the most and says the least, so what it wins counts half.
 */
export function costsOf(trial: Trial, finish: number): Cost[] {
  const weight = ({ constraint, finishWithout }: Cost): number =>
    (finish - finishWithout) / (constraint === 'windows' ? 2 : 1);
  return CONSTRAINTS.flatMap((constraint): Cost[] => {
    const lifted = easingsOf(constraint, trial).slice(-1);
    return lifted.length > 0 ? [{ constraint, finishWithout: tryOut(trial, lifted).finish }] : [];
  })
    .filter(({ finishWithout }) => finishWithout < finish)
    .sort((a, b) => weight(b) - weight(a));
}

/** The mildest easing of a rule that meets the limit together with `others`, given that lifting it does. */
function mildest(trial: Trial, lifted: Easing, others: Easing[], limit: number): Easing {
  const steps = easingsOf(lifted.constraint, trial).slice(0, -1);
  return steps[countLeading(steps, (step) => tryOut(trial, [...others, step]).finish > limit)] ?? lifted;
}

/** Each rule that alone could give enough, else one set of rules that could together. Every outcome has been tried. */
export function waysToMeet(trial: Trial, limit: number): Scenario[] {
  const meets = (easings: Easing[]): boolean => tryOut(trial, easings).finish <= limit;
  let needed = CONSTRAINTS.flatMap((constraint) => easingsOf(constraint, trial).slice(-1));
  const alone = needed.filter((lifted) => meets([lifted]));
  if (alone.length > 0) return alone.map((lifted) => tryOut(trial, [mildest(trial, lifted, [], limit)]));
  if (!meets(needed)) return [];

  // What is hardest to give up is the first to be put back.
  const hardestFirst: Constraint[] = [
    'waves',
    'freezes',
    'announced',
    'notice',
    'shared',
    'releaseAge',
    'windows',
    'soak',
    'concurrency',
  ];
  for (const constraint of hardestFirst) {
    const others = needed.filter((easing) => easing.constraint !== constraint);
    if (meets(others)) needed = others;
  }
  for (const lifted of needed.toReversed()) {
    const others = needed.filter((easing) => easing !== lifted);
    needed = [mildest(trial, lifted, others, limit), ...others];
  }
  return [tryOut(trial, needed)];
}
