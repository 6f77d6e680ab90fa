import { countLeading, Periods, type Period } from '../../../model/time/periods.js';

/** How many runs are under way at each instant. */
export class Load {
  /** When no further run may be. */
  readonly full: Periods = new Periods();
  readonly #limit: number;
  /** Each count holds until the next step. */
  readonly #steps = [{ from: -Infinity, count: 0 }];

  constructor(limit: number) {
    this.#limit = limit;
  }

  book({ start, end }: Period): void {
    if (this.#limit === Infinity) return;
    const steps = this.#steps.slice(this.#stepAt(start), this.#stepAt(end));
    steps.forEach((step, index) => {
      if (++step.count === this.#limit) this.full.add({ start: step.from, end: steps[index + 1]?.from ?? end });
    });
  }

  /** Takes back what `book` was given. */
  release({ start, end }: Period): void {
    if (this.#limit === Infinity) return;
    const steps = this.#steps.slice(this.#stepAt(start), this.#stepAt(end));
    steps.forEach((step, index) => {
      if (step.count-- === this.#limit) this.full.remove({ start: step.from, end: steps[index + 1]?.from ?? end });
    });
  }

  /** The index of the step that begins at an instant, which is made if need be. */
  #stepAt(from: number): number {
    const index = countLeading(this.#steps, (step) => step.from < from);
    if (this.#steps[index]?.from !== from) {
      this.#steps.splice(index, 0, { from, count: this.#steps[index - 1]?.count ?? 0 });
    }
    return index;
  }
}
