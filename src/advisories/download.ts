import { withoutCredentials } from '../catalog/remote.js';
import { unreadable } from '../model/errors.js';
import { bodyOf, causeOf, HttpClient } from '../model/http.js';
import { tooLarge } from '../model/limits.js';

export interface Limits {
  /** For all the downloads of one source together. */
  timeoutMs: number;
  /** For all that is read from one source, and again for what a zip file unpacks to. */
  mostBytes: number;
}

export const LIMITS: Limits = { timeoutMs: 120_000, mostBytes: 256 * 1024 * 1024 };

export function isAddress(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** A query may hold a token. */
export function shown(source: string): string {
  return isAddress(source) ? withoutCredentials(source).replace(/[?#].*/s, '') : source;
}

/** The address with more path, before its query. */
export function below(address: string, path: string): string {
  return address.replace(/\/*(?=[?#]|$)/, `/${path}`);
}

/** Downloads that share one deadline and one size limit. */
export class Downloads {
  readonly #limits: Limits;
  readonly #deadline: AbortSignal;
  readonly #http = new HttpClient();
  #bytes = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#deadline = AbortSignal.timeout(limits.timeoutMs);
  }

  async get(address: string): Promise<Buffer> {
    const { mostBytes, timeoutMs } = this.#limits;
    const failed = (error: unknown): never => {
      const late = `the download did not finish in ${timeoutMs / 1000} seconds`;
      throw unreadable(shown(address), this.#deadline.aborted ? late : `the download failed (${causeOf(error)})`);
    };
    const response = await this.#http.ask(address, { signal: this.#deadline }).catch(failed);
    if (response.status !== 200) {
      await response.body?.cancel();
      throw unreadable(shown(address), `the server answered ${response.status}`);
    }
    const body = await bodyOf(response, mostBytes - this.#bytes).catch(failed);
    if (!body || (this.#bytes += body.length) > mostBytes) throw tooLarge(shown(address), mostBytes);
    return body;
  }
}
