/** Results that are kept for as long as both this object and the one that they were computed from. */
export class Cache {
  readonly #results = new WeakMap<object, Map<string, unknown>>();
  readonly #ids = new WeakMap<object, number>();
  #lastId = 0;

  get<Result>(source: object, key: string, compute: () => Result): Result {
    let results = this.#results.get(source);
    if (!results) this.#results.set(source, (results = new Map()));
    let result = results.get(key);
    if (result === undefined && !results.has(key)) results.set(key, (result = compute()));
    return result as Result;
  }

  /** For a result that is computed from several objects, in their order. */
  ofAll<Result>(sources: readonly object[], key: string, compute: () => Result): Result {
    const ids = sources.map((source) => this.#ids.get(source) ?? this.#ids.set(source, ++this.#lastId).get(source));
    return this.get(sources[0] ?? this, `${key} ${ids.join()}`, compute);
  }
}

const MOST_ENTRIES = 10_000;

/** For pure parsers: the same few templates, patterns and versions are parsed for every host and release. */
export function memoize<Result extends object>(parse: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    let result = known.get(text);
    if (result === undefined) {
      if (known.size >= MOST_ENTRIES) known.clear();
      known.set(text, (result = parse(text)));
    }
    return result;
  };
}
