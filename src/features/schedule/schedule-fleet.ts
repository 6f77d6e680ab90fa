import { HOUR, instantOf } from '../../model/time/periods.js';
import { readAnnounced, scheduleFileOf } from '../../repository/announced.js';
import { readDayFlag, readInstantFlag } from '../../repository/config/typed-times.js';
import type { Workspace } from '../../workspace/workspace.js';
import { assembleSchedule } from './assemble.js';
import { readFleet, type Scope } from './fleet.js';
import { rulesOf } from './rules.js';
import type { Schedule } from './schedule.js';

export interface ScheduleOptions {
  scope: Scope;
  /** As typed. */
  start?: string;
  by?: string;
  now: Date;
}

/** The next full hour. */
export function usualStart(now: number): number {
  return Math.ceil(now / HOUR) * HOUR;
}

export async function scheduleFleet(workspace: Workspace, options: ScheduleOptions): Promise<Schedule> {
  const rules = rulesOf(workspace.repository.config.schedule, workspace.knowledge);
  const now = instantOf(options.now);
  const start =
    options.start === undefined ? usualStart(now) : readInstantFlag('--start', options.start, rules.zone, now);
  const by = options.by === undefined ? undefined : readDayFlag('--by', options.by, rules.zone, now);
  const announced = readAnnounced(workspace.repository.work, scheduleFileOf(workspace.repository));
  const fleet = await readFleet(workspace, options.scope, rules.zone.dayAt(start));
  return assembleSchedule(fleet, {
    rules,
    start,
    now: options.start === undefined ? now : start,
    by,
    announced,
    waivers: workspace.options.waivers.list,
  });
}
