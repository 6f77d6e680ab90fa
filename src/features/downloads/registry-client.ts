import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Response } from 'undici';
import { z } from 'zod';
import { unreadable } from '../../model/errors.js';
import { basic } from '../../model/http.js';
import { parseJson } from '../../model/json.js';
import { readBounded } from '../../model/read-file.js';
import { decodeText } from '../../model/text.js';
import type { MirrorClient } from './mirror-client.js';
import { jsonOf, NoAnswer, refuseWebPage } from './mirror-client.js';
import { hostOf, type ImageSource } from './registries.js';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');

const platform = z.object({ architecture: z.string() });
const manifest = z.object({
  manifests: z.array(z.object({ digest: z.string(), platform: platform.optional() })).optional(),
  config: z.object({ digest: z.string() }).optional(),
});
const grant = z.object({ token: z.string().optional(), access_token: z.string().optional() });
const authFile = z.object({ auths: z.record(z.string(), z.object({ auth: z.string().optional() })).optional() });

/** `user:password` by registry, from what `docker login`, `podman login` or `skopeo login` has saved. */
export function savedLogins(): Map<string, string> {
  const { REGISTRY_AUTH_FILE, XDG_RUNTIME_DIR, DOCKER_CONFIG, HOME = homedir() } = process.env;
  const files = [
    join(DOCKER_CONFIG ?? join(HOME, '.docker'), 'config.json'),
    XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'containers/auth.json'),
    REGISTRY_AUTH_FILE,
  ];
  return new Map(
    files.flatMap((file) => {
      if (!file || !existsSync(file)) return [];
      const { data } = authFile.safeParse(parseJson(decodeText(readBounded(file), file)));
      if (!data) throw unreadable(file, 'it is not a file of registry logins');
      return Object.entries(data.auths ?? {}).flatMap(([address, { auth }]) =>
        auth ? [[hostOf(address), Buffer.from(auth, 'base64').toString()] as const] : [],
      );
    }),
  );
}

/** One repository of a registry. */
class Repository {
  readonly #client: MirrorClient;
  readonly #source: ImageSource;
  #authorization?: string;

  constructor(client: MirrorClient, source: ImageSource) {
    this.#client = client;
    this.#source = source;
  }

  /** Undefined where the registry says that it has no such thing. Empty where it has, in a form that is not known. */
  async read<Shape>(path: string, shape: z.ZodType<Shape>): Promise<Partial<Shape> | undefined> {
    let response = await this.#get(path);
    if (response.status === 401) {
      await response.body?.cancel();
      this.#authorization = await this.#answer(response.headers.get('www-authenticate') ?? '');
      response = await this.#get(path);
    }
    const { data } = shape.safeParse(await jsonOf(response));
    if (response.status === 404) return undefined;
    if (!response.ok) throw new NoAnswer(`it answered ${response.status}`);
    refuseWebPage(response);
    return data ?? {};
  }

  #get(path: string): Promise<Response> {
    const { api, repository, isInsecure, namespace } = this.#source;
    const query = namespace === undefined ? '' : `?ns=${encodeURIComponent(namespace)}`;
    const headers = {
      accept: MANIFEST_TYPES,
      ...this.#source.headers,
      ...(this.#authorization && { authorization: this.#authorization }),
    };
    return this.#client.ask(`${api}/${repository}/${path}${query}`, { method: 'GET', headers, isInsecure });
  }

  async #answer(challenge: string): Promise<string | undefined> {
    const { api, repository, login, isInsecure } = this.#source;
    if (!/^bearer /i.test(challenge)) return login && basic(login);
    const { realm = '', service = '' } = Object.fromEntries(
      [...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]),
    ) as Record<string, string>;
    if (api.startsWith('https:') && !realm.startsWith('https:')) throw new NoAnswer('it asks for a login without TLS');
    const scope = /scope="([^"]*)"/.exec(challenge)?.[1] ?? `repository:${repository}:pull`;
    const address = `${realm}${realm.includes('?') ? '&' : '?'}${new URLSearchParams({ service, scope }).toString()}`;
    const response = await this.#client.ask(address, {
      method: 'GET',
      headers: login ? { authorization: basic(login) } : {},
      isInsecure,
    });
    const { data } = grant.safeParse(await jsonOf(response));
    const token = data?.token ?? data?.access_token;
    if (!response.ok || !token) throw new NoAnswer(`its login service answered ${response.status} and gave no token`);
    return `Bearer ${token}`;
  }
}

async function lacks(repository: Repository, reference: string, architecture: string): Promise<string | undefined> {
  const found = await repository.read(`manifests/${reference}`, manifest);
  if (!found) return 'not there';
  // `docker pull` and `push` copy one architecture, and some tools the whole index but one image of it.
  const other = `not there for ${architecture}`;
  if (found.config) {
    const config = await repository.read(`blobs/${found.config.digest}`, platform);
    return (config?.architecture ?? architecture) === architecture ? undefined : other;
  }
  if (!found.manifests?.some((each) => each.platform)) return undefined;
  const own = found.manifests.find((each) => each.platform?.architecture === architecture);
  return own && (await repository.read(`manifests/${own.digest}`, manifest)) ? undefined : other;
}

/** Says what is missing, if anything. */
export async function askRegistry(
  client: MirrorClient,
  source: ImageSource,
  architecture: string,
): Promise<string | undefined> {
  const ask = (api: string): Promise<string | undefined> =>
    lacks(new Repository(client, { ...source, api }), source.reference, architecture);
  // As the runtimes do, for the machine itself and for a registry that is marked as insecure.
  const mayBePlain =
    source.api.startsWith('https:') &&
    (source.isInsecure || /^(?:localhost|127\.[\d.]+|\[::1\])(?::|$)/.test(hostOf(source.api)));
  try {
    return await ask(source.api);
  } catch (error) {
    if (
      !(error instanceof NoAnswer) ||
      !mayBePlain ||
      !/wrong version number|packet length too long/i.test(error.message)
    )
      throw error;
    return ask(source.api.replace('https:', 'http:'));
  }
}
