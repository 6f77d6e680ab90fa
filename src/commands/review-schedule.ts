// What a change does to the announced schedule. It joins two features, and is loaded only where a schedule is saved.
import { isDeepStrictEqual } from 'node:util';
import { type Change, openChange, type Side } from '../features/review/change.js';
import type { ReviewContext } from '../features/review/read-cluster.js';
import type { ReviewOptions } from '../features/review/review.js';
import { planSide } from '../features/review/side-plans.js';
import { assembleSchedule } from '../features/schedule/assemble.js';
import { memberOf, timingOf } from '../features/schedule/member.js';
import { movedByChange } from '../features/schedule/moved-by-change.js';
import { rulesOf } from '../features/schedule/rules.js';
import { usualStart } from '../features/schedule/schedule-fleet.js';
import type { Schedule } from '../features/schedule/schedule.js';
import { finding, notChecked, type NotChecked, type Report } from '../findings/finding.js';
import { applyWaivers } from '../findings/waivers.js';
import { attempt, BAD_CONTENT, KplanError } from '../model/errors.js';
import { instantOf } from '../model/time/periods.js';
import { listWords } from '../model/words.js';
import { readAnnounced, SCHEDULE_FILE } from '../repository/announced.js';
import { loadKnowledge } from '../workspace/load-knowledge.js';
import { withWaiversOf } from '../workspace/waivers.js';

type Context = Pick<ReviewContext, 'knowledge' | 'waivers'>;

const CANNOT_SCHEDULE = ['run-fits-no-window', 'no-slot'] as const;

async function scheduleOf(
  change: Change,
  side: Side,
  { knowledge, waivers }: Context,
  now: number,
): Promise<Schedule | KplanError> {
  const { config, tree } = side.revision.layout;

  const announced = readAnnounced(tree, SCHEDULE_FILE);
  const fleet = { ...(await planSide(change, side, { knowledge, waivers }, memberOf)), leftOut: [], only: change.only };
  const request = {
    rules: rulesOf(config.schedule, knowledge),
    start: usualStart(now),
    now,
    announced,
    waivers: waivers.list,
  };
  return attempt(() => assembleSchedule(fleet, request), ...CANNOT_SCHEDULE);
}

function notCompared(why: string): NotChecked {
  return notChecked('announced-not-compared', `Whether an announced slot moves. ${why}`);
}

/** Most changes leave every run as it was. Planning the few clusters that they reach shows that, at a fraction of the fleet's cost. */
async function keepsTiming(change: Change, reached: ReadonlySet<string>, context: Context): Promise<boolean> {
  const { base, head, changed } = change;
  const [was, now] = [base, head].map(({ revision }) => revision.layout.config.schedule);
  if (changed.has(SCHEDULE_FILE) || !isDeepStrictEqual(was, now)) return false;
  const timings = async (side: Side, other: Side): Promise<unknown> => {
    const entries = new Map(other.clusters.map((each) => [each.name, each]));
    const touched = side.clusters.filter(
      (each) => reached.has(each.name) || !isDeepStrictEqual(each, entries.get(each.name)),
    );
    const { members, unreadable } = await planSide(
      change,
      side,
      context,
      (planning) => timingOf(memberOf(planning)),
      touched,
    );
    return [members, unreadable.map(({ name }) => name)];
  };
  return isDeepStrictEqual(await timings(base, head), await timings(head, base));
}

/** `reached` has the clusters whose files or record the change alters. */
export async function reviewSchedule(options: ReviewOptions, reached: ReadonlySet<string>): Promise<Partial<Report>> {
  const change = await openChange(options);
  const { base, head, only } = change;
  const context = {
    knowledge: loadKnowledge(options.catalog),
    waivers: withWaiversOf(head.revision.layout.config, options.waivers),
  };
  // A file that is damaged after the change is an error. One that is damaged before it must not stop the repair.
  readAnnounced(head.revision.layout.tree, SCHEDULE_FILE);
  const saved = attempt(() => readAnnounced(base.revision.layout.tree, SCHEDULE_FILE), ...BAD_CONTENT);
  if (saved instanceof KplanError) return { notChecked: [notCompared(`At the base: ${saved.message}`)] };
  if (!saved || (only === undefined && (await keepsTiming(change, reached, context)))) return {};
  const announced = new Map([...saved].filter(([name]) => (only ?? name) === name));
  const now = instantOf(new Date());
  const after = await scheduleOf(change, head, context, now);
  if (after instanceof KplanError) {
    const message = `After this change there is no schedule, so no announced slot holds. ${after.message}`;
    return { findings: [finding('announced-slot-moves', { message })] };
  }
  const findings = await movedByChange(announced, after, async () => {
    const before = await scheduleOf(change, base, context, now);
    return before instanceof KplanError ? undefined : before;
  });
  const unknown = after.unreadable.filter((name) => announced.has(name));
  const gaps =
    unknown.length > 0 ? [notCompared(`${listWords(unknown)} cannot be planned: \`kplan schedule\` says why.`)] : [];
  return applyWaivers({ findings, notChecked: gaps }, context.waivers);
}
