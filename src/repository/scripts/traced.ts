import type { Span } from '../../model/text.js';

/** Stands for whatever a variable or a command substitution gives when kplan cannot tell. No decoded text holds it. */
export const UNKNOWN = '\0';

/** Text that remembers where in a file each of its characters is written, through quotes and variables. */
export class Traced {
  static readonly EMPTY: Traced = new Traced('', []);

  readonly text: string;
  /** -1 for a character that is written nowhere. */
  readonly offsets: readonly number[];

  constructor(text: string, offsets: readonly number[]) {
    this.text = text;
    this.offsets = offsets;
  }

  static of(source: string, start: number, end: number): Traced {
    const offsets: number[] = [];
    for (let offset = start; offset < end; offset++) offsets.push(offset);
    return new Traced(source.slice(start, end), offsets);
  }

  static untraced(text: string): Traced {
    return new Traced(text, Array.from<number>({ length: text.length }).fill(-1));
  }

  static join(parts: readonly Traced[]): Traced {
    const offsets: number[] = [];
    for (const part of parts) for (const offset of part.offsets) offsets.push(offset);
    return new Traced(parts.map((part) => part.text).join(''), offsets);
  }

  get isKnown(): boolean {
    return !this.text.includes(UNKNOWN);
  }

  slice(start: number, end?: number): Traced {
    return new Traced(this.text.slice(start, end), this.offsets.slice(start, end));
  }

  trim(): Traced {
    return this.slice(this.text.length - this.text.trimStart().length, this.text.trimEnd().length);
  }

  unquote(): Traced {
    return /^(["']).*\1$/s.test(this.text) ? this.slice(1, -1) : this;
  }

  /** A group of a match, on this text, of a pattern with the `d` flag. */
  group(match: RegExpMatchArray | null, name: string): Traced | undefined {
    const range = (match as RegExpExecArray | null)?.indices?.groups?.[name];
    return range && this.slice(...range);
  }

  /** Where it is written, if that is in one piece. */
  span(): Span | undefined {
    const start = this.offsets[0] ?? -1;
    const inOnePiece = start >= 0 && this.isKnown && this.offsets.every((offset, at) => offset === start + at);
    return inOnePiece ? { start, end: start + this.offsets.length } : undefined;
  }
}
