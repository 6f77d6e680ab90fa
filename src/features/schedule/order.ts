import { sameState } from '../../model/state.js';
import { waveOf, type Member } from './member.js';
import type { Rules } from './rules.js';
import { addSharedWaits, addWaveWaits, tasksOf, type Task, type Wait } from './waits.js';

/** Two rules ask for opposite orders, and `task` does not wait for `passed` as `rule` would have it. */
export interface Conflict {
  task: Task;
  rule: Wait['rule'];
  passed: Task[];
}

export interface Order {
  /** Each after all that it waits for. */
  tasks: Task[];
  conflicts: Conflict[];
}

/** A task on the way down to what it waits for. `through` is the wait that was followed, if not its own previous run. */
interface Visit {
  task: Task;
  through?: Wait;
}

/** Who chooses first: the earlier wave, or the cluster with the most runs left, which has the most soaks ahead. */
export type Priority = 'wave' | 'runs-left';

function compareBy(priority: Priority, a: Task, b: Task): number {
  const runsLeft = ({ member, number }: Task): number => member.runs.length - number;
  const [byWave, byRunsLeft] = [waveOf(a.member) - waveOf(b.member), runsLeft(b) - runsLeft(a)];
  const isBooked = ({ member, number }: Task): number => Number(number === 1 && member.nextRun !== undefined);
  return isBooked(b) - isBooked(a) || (priority === 'wave' ? byWave || byRunsLeft : byRunsLeft || byWave);
}

function isAlike(a: Task, b: Task): boolean {
  const sharesSomething = a.member.shares.some(({ id }) => b.member.shares.some((share) => share.id === id));
  return a === b || (sameState(a.run, b.run) && sameState(a.run.from, b.run.from) && sharesSomething);
}

/** Drops one wait of a circle. The wave order is dropped, because a shared pin cannot be in two places. */
function breakCircle(circle: readonly Visit[]): Conflict {
  const links = circle.flatMap(({ task, through }, index) => {
    const awaited = circle[(index + 1) % circle.length]?.task;
    return through && awaited ? { task, through, awaited } : [];
  });
  // Where the order was announced, the wait that was dropped then is dropped again.
  const passed = links.filter(
    ({ task, awaited }) => (task.run.announced?.start ?? Infinity) < (awaited.run.announced?.end ?? -Infinity),
  );
  const choices = passed.length > 0 ? passed : links;
  const link = choices.find(({ through }) => through.rule === 'waves') ?? choices[0];
  if (!link) throw new Error("A cluster's own runs wait for each other.");
  const { task, through, awaited } = link;
  const all = through.queue.slice(0, through.count);
  const queue = all.filter((other) => !isAlike(other, awaited));
  task.waits = task.waits.map((wait) => (wait === through ? { rule: wait.rule, queue, count: queue.length } : wait));
  return { task, rule: through.rule, passed: all.filter((other) => isAlike(other, awaited)) };
}

/** Puts each task after all that it waits for, and drops a wait wherever they form a circle. */
function sortTasks(all: readonly Task[]): Order {
  const ordered = new Set<Task>();
  const orderedOf = new Map<Wait['queue'], number>();
  const firstUnmet = ({ queue, count }: Wait): Task | undefined => {
    let done = orderedOf.get(queue) ?? 0;
    while (done < count && ordered.has(queue[done] as Task)) done++;
    orderedOf.set(queue, done);
    return done < count ? queue[done] : undefined;
  };
  const conflicts: Conflict[] = [];
  for (const task of all) {
    const path: Visit[] = [{ task }];
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      const { previous, waits } = visit.task;
      const isNextOfCluster = !previous || ordered.has(previous);
      visit.through = isNextOfCluster ? waits.find(firstUnmet) : undefined;
      const awaited = isNextOfCluster ? visit.through && firstUnmet(visit.through) : previous;
      const seenAt = path.findIndex((each) => each.task === awaited);
      if (!awaited) {
        ordered.add(visit.task);
        path.pop();
      } else if (seenAt === -1) {
        path.push({ task: awaited });
      } else {
        conflicts.push(breakCircle(path.slice(seenAt)));
        path.length = seenAt + 1;
      }
    }
  }
  return { tasks: [...ordered], conflicts };
}

/** The order in which runs choose their slots. A later one may still find an earlier slot free. */
export function orderRuns(members: readonly Member[], rules: Rules, priority: Priority): Order {
  const all = tasksOf(members);
  const byPriority = all.toSorted((a, b) => compareBy(priority, a, b));
  if (!rules.ignoresSharing) addSharedWaits(all);
  // Circles among the shares alone go first, or a wave's wait would be dropped for one that has to go anyway.
  const { conflicts } = sortTasks(byPriority);
  if (!rules.ignoresWaves) addWaveWaits(all, members);
  const order = sortTasks(byPriority);
  return { ...order, conflicts: [...conflicts, ...order.conflicts] };
}
