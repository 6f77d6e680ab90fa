import { refuseLargeYaml } from '../../model/limits.js';
import { plainState } from '../../model/state.js';
import { type Announced, type AnnouncedSlot, formatAnnounced, scheduleFileOf } from '../../repository/announced.js';
import type { Repository } from '../../repository/repository.js';
import { save } from '../../repository/write/save.js';
import { earlierStartOf, type Schedule } from './schedule.js';

/** What the saved schedule holds once this one is announced. The clusters that it does not show keep their slots. */
export function announcedWith({ clusters, announcement }: Schedule): Announced {
  const announced = new Map(announcement?.slots);
  for (const { cluster } of announcement?.dropped ?? []) announced.delete(cluster);
  for (const { name, zone, slots } of clusters) {
    const spelled = slots.map((slot): AnnouncedSlot => {
      const earlier = earlierStartOf(slot);
      return {
        run: slot.number,
        from: slot.from,
        ...plainState(slot),
        start: zone.spell(slot.start),
        end: zone.spell(slot.end),
        movedFrom: earlier === undefined ? undefined : zone.spell(earlier),
      };
    });
    announced.set(name, spelled);
  }
  return announced;
}

/** Keeps the schedule as the announced one. */
export async function saveSchedule(
  repository: Repository,
  schedule: Schedule,
): Promise<{ file: string; isChanged: boolean }> {
  const { work } = repository;
  const file = scheduleFileOf(repository);
  const before = work.kind(file) === 'missing' ? undefined : work.read(file);
  const text = formatAnnounced(announcedWith(schedule));
  if (schedule.announcement && formatAnnounced(schedule.announcement.slots) === text) return { file, isChanged: false };
  // What could not be read again is not written.
  refuseLargeYaml(text, file);
  await save(repository, new Map(), [{ path: work.realPath(file), before, after: Buffer.from(text) }]);
  return { file, isChanged: true };
}
