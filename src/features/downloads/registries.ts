import { TemplateError } from '../../ansible/jinja/error.js';
import { isTrue, mapsIn, toText, type Value, type ValueMap } from '../../ansible/value.js';
import { type HostVariables, settle } from './host-variables.js';

/** Where a node's container runtime asks for an image. */
export interface ImageSource {
  /** The address of the registry's API, which as a rule ends in `/v2`. */
  api: string;
  repository: string;
  /** A tag or a digest. */
  reference: string;
  /** The runtime accepts any certificate here, or none. */
  isInsecure: boolean;
  /** `user:password`. */
  login?: string;
  /** What containerd sends a mirror with each request. */
  headers?: Record<string, string>;
  /** The registry that a mirror stands for, which containerd names in `?ns=`. */
  namespace?: string;
}

interface Mirror {
  address: string;
  isInsecure: boolean;
  /** Its address ends with the path of the API. */
  hasApiPath?: boolean;
  headers?: Value;
}

/** As the runtimes complete a name: `nginx:1` is `docker.io/library/nginx:1`. */
export function splitImage(image: string): { registry: string; repository: string; reference: string } {
  const [, name = '', reference = 'latest'] = /^(.*?)(?::[^:/@]*)?@(.*)$/s.exec(image) ??
    /^(.*):([^:/]*)$/s.exec(image) ?? ['', image];
  const [first = '', ...rest] = name.replace(/^https?:\/\//, '').split('/');
  const hasRegistry = rest.length > 0 && /[.:]|^localhost$/.test(first);
  const [registry, path] = hasRegistry ? [first, rest] : ['docker.io', [first, ...rest]];
  return {
    registry,
    repository: [...(registry === 'docker.io' && path.length === 1 ? ['library'] : []), ...path].join('/'),
    reference,
  };
}

function listOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

export function hostOf(address: Value | undefined): string {
  return toText(address ?? '').replace(/^https?:\/\/|\/.*/gs, '');
}

/** containerd asks only such a mirror which image a tag means. */
function resolvesTags(mirror: ValueMap): boolean {
  return !mirror.has('capabilities') || toText(mirror.get('capabilities')!).includes('resolve');
}

/** The first one that the runtime tries. */
function mirrorOf(registry: string, runtime: string, read: (name: string) => Value | undefined): Mirror | undefined {
  const entriesFor = (name: string): ValueMap[] =>
    [registry, '_default'].flatMap((prefix) =>
      mapsIn(read(name)).filter((entry) => hostOf(entry.get('prefix')) === prefix),
    );
  if (runtime === 'crio') {
    const [entry] = entriesFor('crio_registries');
    const mirror = mapsIn(entry?.get('mirrors'))[0] ?? entry;
    if (mirror?.has('location'))
      return { address: toText(mirror.get('location')!), isInsecure: isTrue(mirror.get('insecure')) };
  } else if (runtime === 'docker') {
    const [address] = registry === 'docker.io' ? listOf(read('docker_registry_mirrors')) : [];
    if (address) return { address: toText(address), isInsecure: false };
  } else {
    const mirror = mapsIn(entriesFor('containerd_registries_mirrors')[0]?.get('mirrors')).find(resolvesTags);
    if (mirror)
      return {
        address: toText(mirror.get('host') ?? ''),
        isInsecure: isTrue(mirror.get('skip_verify')),
        hasApiPath: isTrue(mirror.get('override_path')),
        headers: mirror.get('header'),
      };
    // Up to v2.22 these were maps.
    for (const name of ['containerd_insecure_registries', 'containerd_registries']) {
      const older = read(name);
      const [address] = older instanceof Map ? [older.get(registry)].flat() : [];
      if (address) return { address: toText(address), isInsecure: name.includes('insecure') };
    }
  }
  return undefined;
}

function asContainerdAsks(
  { headers }: Mirror,
  host: string,
  registry: string,
): Pick<ImageSource, 'headers' | 'namespace'> {
  const pairs = [...(headers instanceof Map ? headers : [])].map(([name, value]): [string, string] => [
    name.toLowerCase(),
    [value].flat().map(toText).join(', '),
  ]);
  return {
    headers: Object.fromEntries(pairs),
    namespace: host.replace(/^registry-1\./, '') === registry ? undefined : registry,
  };
}

/** `doubt` is told of each setting that cannot be read, and so may name another source. */
export function imageSource(
  image: string,
  variables: HostVariables,
  doubt: (name: string, why: string) => void,
): ImageSource {
  const read = (name: string): Value | undefined => {
    const value = settle(() => variables.get(name));
    if (!(value instanceof TemplateError)) return value;
    // A login is needed only by the check, which says so when it is refused.
    if (!name.endsWith('_auth')) doubt(name, value.message);
    return undefined;
  };
  const { registry, repository, reference } = splitImage(image);
  const runtime = toText(read('container_manager') ?? '');
  const mirror = mirrorOf(registry, runtime, read) ?? {
    address: registry === 'docker.io' ? 'registry-1.docker.io' : registry,
    isInsecure: false,
  };
  const [, scheme = 'https://', host = '', path = ''] = /^(https?:\/\/)?([^/]*)(.*?)\/*$/s.exec(mirror.address) ?? [];
  const auth = mapsIn(read(`${runtime}_registry_auth`)).find((entry) => hostOf(entry.get('registry')) === host);
  const encoded = auth?.get('auth');
  // CRI-O takes a location's path for the start of the name, and containerd for the start of the API's.
  const api = runtime === 'crio' ? '/v2' : mirror.hasApiPath || path.endsWith('/v2') ? path : `${path}/v2`;
  return {
    api: scheme + host + api,
    repository: runtime === 'crio' ? `${path}/${repository}`.slice(1) : repository,
    reference,
    ...(runtime === 'containerd' && asContainerdAsks(mirror, host, registry)),
    isInsecure: mirror.isInsecure || listOf(read(`${runtime}_insecure_registries`)).includes(host),
    login: encoded
      ? Buffer.from(toText(encoded), 'base64').toString()
      : auth && `${toText(auth.get('username') ?? '')}:${toText(auth.get('password') ?? '')}`,
  };
}

/** The name under which it has to be pushed. */
export function mirrorNameOf({ api, repository, reference }: ImageSource): string {
  return `${api.replace(/^https?:\/\//, '').replace(/\/v2(?=\/|$)/, '')}/${repository}${reference.includes(':') ? '@' : ':'}${reference}`;
}

export function mayBeUnverified({ isInsecure, api }: ImageSource): boolean {
  return isInsecure || api.startsWith('http:');
}
