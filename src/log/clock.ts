import { labelOf, secondsOf, type Moment, type Task } from './playbook-log.js';

const DAY = 86_400;
/** Far more than Kubespray has. A name may hold a variable, so a log could have any number. */
const MOST_TASKS = 20_000;

function secondsIn(time: string): number {
  return time.split(':').reduce((total, part) => total * 60 + Number(part), 0);
}

/** Times the tasks of one run: by the lines of `profile_tasks`, else by the time at the start of each line. */
export class Clock {
  readonly secondsByTask = new Map<string, number>();
  #first?: Moment;
  #now?: Moment;
  #beforeThisLine?: Moment;
  #isProfiled = false;
  /** The task whose end has not been seen. */
  #open?: { task: Task; hasResult: boolean };

  get seconds(): number | undefined {
    return this.#now && this.#first && this.#now.seconds - this.#first.seconds;
  }

  /** Whether `profile_tasks` has announced a task whose name is still to come. */
  get awaitsName(): boolean {
    return this.#isProfiled && !this.#open;
  }

  /** The time of one of Ansible's own lines. */
  tick(clock: string): void {
    if (this.#isProfiled) return;
    const last = (this.#beforeThisLine = this.#now);
    if (clock === last?.clock) return;
    const step = last ? (secondsIn(clock) - secondsIn(last.clock) + DAY) % DAY : 0;
    // A step back is not nearly a day. Lines come out of order, and summer time ends.
    this.#now = { clock, seconds: (last?.seconds ?? 0) + (step > DAY - 7200 ? 0 : step) };
    this.#first ??= this.#now;
  }

  /** A task starts. Its name comes before this line where skipped hosts are shown, and otherwise after it. */
  profile(clock: string, elapsed: string): void {
    this.#now = { clock, seconds: secondsIn(elapsed) };
    if (!this.#isProfiled) this.#first = { clock, seconds: 0 };
    this.#isProfiled = true;
    if (this.#open && !this.#open.hasResult) this.#open.task.start = this.#now;
    else this.close();
  }

  begin(task: Task): void {
    if (!this.#isProfiled) this.close();
    // The name may come with the first result, so the task began when the one before it ended.
    task.start = this.#isProfiled ? this.#now : (this.#beforeThisLine ?? this.#now);
    this.#open = { task, hasResult: false };
  }

  result(): void {
    if (!this.#open) return;
    this.#open.hasResult = true;
    if (!this.#isProfiled) this.#open.task.end = this.#now;
  }

  close(): void {
    const task = this.#open?.task;
    this.#open = undefined;
    if (!task) return;
    if (this.#isProfiled) task.end = this.#now;
    const [label, seconds] = [labelOf(task), secondsOf(task)];
    if (seconds && (this.secondsByTask.size < MOST_TASKS || this.secondsByTask.has(label)))
      this.secondsByTask.set(label, (this.secondsByTask.get(label) ?? 0) + seconds);
  }
}
