import { stripVTControlCharacters, styleText } from 'node:util';
import type { Step } from '../model/progress.js';

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Terminal {
  width: number;
  /** Leaves the text as it is where colour is off. */
  paint: (colour: Colour, text: string) => string;
}

export function createTerminal(colour: boolean, width: number = 80): Terminal {
  return { width, paint: (name, text) => (colour && text ? styleText(name, text, { validateStream: false }) : text) };
}

/** Users' text, with nothing in it that a terminal or a CI log would act on. */
export function plain(text: string): string {
  return text.replace(/[\r\n\t]+/g, ' ').replace(/[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '\uFFFD');
}

export function visibleLength(text: string): number {
  return stripVTControlCharacters(text).length;
}

/** Breaks between words. `lead` starts the first line, and the others are indented by `indent`. */
export function wrap(text: string, width: number, lead: string = '', indent: number = visibleLength(lead)): string {
  const lines: string[] = [];
  let line = lead;
  let empty = true;
  for (const word of text.split(' ')) {
    if (!empty && visibleLength(line) + 1 + visibleLength(word) > width) {
      lines.push(line.trimEnd());
      line = ' '.repeat(indent);
      empty = true;
    }
    line += empty ? word : ` ${word}`;
    empty &&= word === '';
  }
  return [...lines, line].join('\n');
}

export function joinSections(sections: readonly (readonly string[])[]): string {
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

const BAR = 20;

/** It stays short of the last column, so that it never wraps. */
export function progressLine(text: string, { done, of }: Step, width: number): string {
  const bar = of ? `[${'#'.repeat(Math.floor((BAR * done) / of)).padEnd(BAR)}] ` : '';
  return (bar + plain(text)).slice(0, width - 1);
}
