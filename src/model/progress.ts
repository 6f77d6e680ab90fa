/** One of many like steps. `of` is absent where their number is not known. */
export interface Step {
  done: number;
  of?: number;
}

/** Says what is going on. With a step, the next may take its place. */
export type Progress = (text: string, step?: Step) => void;
