import type { Knowledge } from '../../knowledge/knowledge.js';
import type { Cluster, Freeze, Window } from '../../repository/cluster.js';
import type { Constraint, ScheduleConfig } from '../../repository/config/config.js';
import type { ZonedWindow } from './time/calendar.js';
import { DAY, HOUR } from '../../model/time/periods.js';
import { Zone } from '../../model/time/zone.js';

/** The last thing that kept a run from starting sooner. */
export interface Hold {
  constraint: Constraint;
  /** The cluster that it waited for. */
  cluster?: string;
}

const DEFAULTS = {
  timezone: 'UTC',
  windows: [{ days: [1, 2, 3, 4], start: 9 * HOUR, end: 17 * HOUR }],
  soak: 7 * DAY,
  concurrency: 1,
} satisfies ScheduleConfig;

export type Defaulted = keyof typeof DEFAULTS;
const EVERY_DAY: number[] = [1, 2, 3, 4, 5, 6, 7];

/** kplan.yaml's `schedule` with the defaults filled in. Durations are whole minutes. */
export interface Rules extends Pick<Knowledge, 'kubernetesReleases'> {
  zone: Zone;
  windows: Window[];
  freezes: Freeze[];
  soak: number;
  concurrency: number;
  minimumReleaseAge: number | undefined;
  notice: number;
  defaulted: Defaulted[];
  // The rest are set only to ask what a rule costs.
  widened?: 'every-day' | 'always';
  ignoresWaves?: boolean;
  ignoresSharing?: boolean;
  ignoresFreezes?: boolean;
  ignoresNotice?: boolean;
  ignoresAnnounced?: boolean;
}

export function rulesOf(config: ScheduleConfig, { kubernetesReleases }: Knowledge): Rules {
  const { minimumReleaseAge } = config;
  return {
    kubernetesReleases,
    zone: Zone.named(config.timezone ?? DEFAULTS.timezone),
    windows: config.windows ?? DEFAULTS.windows,
    freezes: (config.freezes ?? []).toSorted((a, b) => Date.parse(a.from) - Date.parse(b.from)),
    soak: Math.ceil(config.soak ?? DEFAULTS.soak),
    concurrency: config.concurrency ?? DEFAULTS.concurrency,
    minimumReleaseAge: minimumReleaseAge === undefined ? undefined : Math.ceil(minimumReleaseAge),
    notice: Math.ceil(config.notice ?? 0),
    defaulted: (Object.keys(DEFAULTS) as Defaulted[]).filter((key) => config[key] === undefined),
  };
}

type Local = Pick<Cluster, 'windows' | 'timezone'>;

/** A window is in its own zone, else the cluster's, else the fleet's. */
export function windowsOf(cluster: Local, rules: Rules): ZonedWindow[] {
  return (cluster.windows ?? rules.windows).map(({ days, start, end, timezone }) => ({
    days: rules.widened ? EVERY_DAY : days,
    ...(rules.widened === 'always' ? { start: 0, end: DAY } : { start, end }),
    timezone: timezone ?? cluster.timezone ?? rules.zone.name,
  }));
}

/** The zone in which a cluster's times are shown. */
export function zoneOf(cluster: Local, rules: Rules): Zone {
  return Zone.named(cluster.timezone ?? windowsOf(cluster, rules)[0]?.timezone ?? rules.zone.name);
}

/** The fleet's, and its own. */
export function freezesOf({ freezes = [] }: Pick<Cluster, 'freezes'>, rules: Rules): Freeze[] {
  return rules.ignoresFreezes ? [] : [...rules.freezes, ...freezes];
}

export function noticeOf({ notice }: Pick<Cluster, 'notice'>, rules: Rules): number {
  return rules.ignoresNotice ? 0 : Math.ceil(notice ?? rules.notice);
}
