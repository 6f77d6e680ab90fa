import type { Response } from 'undici';
import { bodyOf, causeOf, HttpClient, type HttpRequest } from '../../model/http.js';
import { parseJson } from '../../model/json.js';

/** The mirror gave no answer that says whether it has the item. */
export class NoAnswer extends Error {}

/** What registries allow for a manifest. */
const MOST_BYTES = 4 * 1024 * 1024;

/** Asks with a time-out, and does not wait a second time for a server that could not be reached. */
export class MirrorClient {
  readonly #timeoutSeconds: number;
  readonly #http: HttpClient;
  readonly #unreachable = new Map<string, NoAnswer>();

  constructor(timeoutSeconds: number, authorities: readonly string[]) {
    this.#timeoutSeconds = timeoutSeconds;
    this.#http = new HttpClient(authorities);
  }

  async ask(address: string, request: Omit<HttpRequest, 'signal'>): Promise<Response> {
    if (!URL.canParse(address) || !/^https?:/i.test(address)) throw new NoAnswer('that is not an HTTP address');
    const { origin } = new URL(address);
    const failed = this.#unreachable.get(origin);
    if (failed) throw failed;
    const signal = AbortSignal.timeout(this.#timeoutSeconds * 1000);
    try {
      return await this.#http.ask(address, { ...request, signal });
    } catch (error) {
      const failure = new NoAnswer(signal.aborted ? `it did not answer in ${this.#timeoutSeconds} s` : causeOf(error));
      this.#unreachable.set(origin, failure);
      throw failure;
    }
  }

  close(): Promise<void> {
    return this.#http.close();
  }
}

export async function jsonOf(response: Response): Promise<unknown> {
  const body = await bodyOf(response, MOST_BYTES).catch((error: unknown) => {
    throw new NoAnswer(`its answer broke off (${causeOf(error)})`);
  });
  if (!body) throw new NoAnswer('its answer is larger than 4 MiB');
  return parseJson(body.toString());
}

/** A proxy that wants a login may answer every request with 200. */
export function refuseWebPage({ headers }: Response): void {
  if (headers.get('content-type')?.startsWith('text/html'))
    throw new NoAnswer('it answered with a web page, such as a login form');
}
