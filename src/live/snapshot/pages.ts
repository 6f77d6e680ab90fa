import { JsonSplitter } from './json-splitter.js';
import type { Get, Refusal } from './kubectl.js';
import type { KubeObject } from './objects.js';

const CHUNKS_AT_ONCE = 3;

interface List {
  items?: unknown[] | null;
  metadata?: { continue?: string };
}

export interface ListReader {
  needsManagedFields: boolean;
  item(object: KubeObject): void;
  /** After each page but the last. */
  progress(itemsSoFar: number): void;
}

/** A request on its way. The call hands over what has come, and then the rest. */
type Answer = (take: (chunk: Buffer) => void) => Promise<Refusal | undefined>;

function ask(get: Get, url: string): Answer {
  const early: Buffer[] = [];
  let take = (chunk: Buffer): void => void early.push(chunk);
  const ended = get(url, (chunk) => take(chunk));
  // A failure is thrown when the page's turn comes.
  void Promise.allSettled([ended]);
  return (reader) => {
    take = reader;
    for (const chunk of early.splice(0)) take(chunk);
    return ended;
  };
}

/** They can be half of a pod's text. In valid JSON, neither mark can be inside a string. */
function withoutManagedFields(item: string): string {
  const start = item.indexOf(',"managedFields":[');
  const end = item.indexOf(']', start) + 1;
  return start !== -1 && item.startsWith('},"spec":', end) ? item.slice(0, start) + item.slice(end) : item;
}

/** Parsed an item at a time, each is garbage before the next comes, which keeps memory and collection time down. */
async function readPage(
  answer: Answer,
  { needsManagedFields }: ListReader,
  take: (object: KubeObject, head: List) => void,
): Promise<[List, Refusal?]> {
  let list: List = {};
  const splitter = new JsonSplitter({
    item: (object, key, head) => key === 'items' && take(object as unknown as KubeObject, head),
    shorten: needsManagedFields ? undefined : withoutManagedFields,
    document: (members) => (list = members),
  });
  // An item that two chunks share is read slowly, and a pipe's chunks hold only about ten.
  const chunks: Buffer[] = [];
  const flush = (): void => splitter.write(Buffer.concat(chunks.splice(0)));
  const refusal = await answer((chunk) => {
    if (chunks.push(chunk) === CHUNKS_AT_ONCE) flush();
  });
  if (refusal) return [list, refusal];
  flush();
  splitter.end();
  return list.items === undefined ? [list, { reason: 'Unknown', message: 'the answer is not a list' }] : [list];
}

/** Hands over a list's items in order. The next page is asked for as soon as its token is seen, as a rule before the items. */
export async function readPages(get: Get, first: string, reader: ListReader): Promise<Refusal | undefined> {
  const askNext = ({ metadata }: List): Answer | undefined =>
    metadata?.continue ? ask(get, `${first}&continue=${encodeURIComponent(metadata.continue)}`) : undefined;
  let count = 0;
  for (let answer = ask(get, first); ;) {
    let next: Answer | undefined;
    const [list, refusal] = await readPage(answer, reader, (object, head) => {
      next ??= askNext(head);
      reader.item(object);
    });
    if (refusal) return refusal;
    // A page may be short or empty before the end: only a missing token ends the list.
    next ??= askNext(list);
    if (!next) return undefined;
    answer = next;
    reader.progress((count += list.items?.length ?? 0));
  }
}
