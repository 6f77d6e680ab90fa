import { unescape } from 'node:querystring';
import { rootCertificates } from 'node:tls';
import type { Dispatcher, Response } from 'undici';
import { messageOf } from './errors.js';

export interface HttpRequest {
  method?: 'GET' | 'HEAD';
  headers?: Record<string, string>;
  signal: AbortSignal;
  /** The server's certificate is not checked. */
  isInsecure?: boolean;
}

export function basic(login: string): string {
  return `Basic ${Buffer.from(login).toString('base64')}`;
}

/** Why a request failed, in one line. */
export function causeOf(error: unknown): string {
  return (messageOf((error as Error).cause ?? error) || messageOf(error)).split('\n')[0]!;
}

/** Undefined for a body of more than `mostBytes`. */
export async function bodyOf({ body }: Response, mostBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Every request of kplan's own goes through here, and by way of the proxy that the environment names. */
export class HttpClient {
  readonly #ca: string[] | undefined;
  readonly #agents = new Map<boolean, Dispatcher>();

  /** `authorities` are trusted beside Node's own. */
  constructor(authorities: readonly string[] = []) {
    this.#ca = authorities.length > 0 ? [...rootCertificates, ...authorities] : undefined;
  }

  async ask(address: string, { method, headers, signal, isInsecure = false }: HttpRequest): Promise<Response> {
    const { EnvHttpProxyAgent, fetch } = await import('undici');
    const url = new URL(address);
    // fetch refuses an address that has a password in it.
    const login = url.username && { authorization: basic(unescape(`${url.username}:${url.password}`)) };
    url.username = url.password = '';
    const tls = { ca: this.#ca, rejectUnauthorized: !isInsecure };
    // Plain HTTP is passed to the proxy as a request, because most proxies tunnel only to port 443.
    const dispatcher =
      this.#agents.get(isInsecure) ?? new EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTunnel: false });
    this.#agents.set(isInsecure, dispatcher);
    return fetch(url, { method, headers: { ...login, ...headers }, signal, dispatcher });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }
}
