import { unsupported } from './error.js';
import type { Token } from './lexer.js';

/** Jinja's grammar is wider than ours, so what we cannot parse is not known to be wrong. */
export function unexpected(): never {
  return unsupported('this syntax, which may also be a mistake');
}

export class TokenStream {
  private readonly tokens: readonly Token[];
  private at = 0;

  constructor(tokens: readonly Token[]) {
    this.tokens = tokens;
  }

  peek(ahead: number = 0): Token | undefined {
    return this.tokens[this.at + ahead];
  }

  next(): Token {
    return this.tokens[this.at++] ?? unexpected();
  }

  /** Whether an operator or a keyword comes next. */
  sees(text: string, ahead: number = 0): boolean {
    const token = this.peek(ahead);
    return token?.text === text && token.kind !== 'string';
  }

  take(...texts: string[]): string | undefined {
    return texts.some((text) => this.sees(text)) ? this.next().text : undefined;
  }

  expect(text: string): void {
    if (!this.take(text)) unexpected();
  }

  name(): string {
    const token = this.next();
    return token.kind === 'name' ? token.text : unexpected();
  }

  /** Items up to a closing bracket, with commas between them and perhaps after the last. */
  list<Item>(closing: string, read: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.take(closing)) {
      items.push(read());
      if (!this.sees(closing)) this.expect(',');
    }
    return items;
  }

  end(): void {
    if (this.peek()) unexpected();
  }
}
