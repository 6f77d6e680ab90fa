import type { RemovedApi } from '../../knowledge/removed-apis.js';
import { groupBy } from '../../model/collections.js';
import { readShippedData } from '../../model/package-root.js';
import { compareVersions, minorsBetween } from '../../model/version.js';

/** Marks the requests that kplan must make through an old API, so that it can skip them in an audit log. */
export const OWN_REQUEST = 'client=kplan';

/** Never stored, or written only by the control plane. */
const NOT_WORTH_LISTING = /Review$|^Event$|^ControllerRevision$/;

const APIS = (readShippedData('removed-apis.json') as { apis: RemovedApi[] }).apis;
const BY_KIND = groupBy(APIS, (api) => api.kind);
const BY_API_VERSION = groupBy(APIS, (api) => api.apiVersion);

export function removalsOfKind(kind: string): readonly RemovedApi[] {
  return BY_KIND.get(kind) ?? [];
}

/** `name` is a kind in any case, or a resource. */
export function findRemovedApi(apiVersion: string | undefined, name: string): RemovedApi | undefined {
  const apis = BY_API_VERSION.get(apiVersion ?? '');
  const lower = apis && name.toLowerCase();
  return apis?.find((api) => api.resource === lower || api.kind.toLowerCase() === lower);
}

/** The kinds that lose a version in this minor or a later one, each with the served versions that last longest first. */
export function listingsForRemovals(
  serverVersion: string | undefined,
  served: readonly string[],
): { kind: string; resource: string; apiVersions: string[] }[] {
  return [...BY_KIND].flatMap(([kind, apis]) => {
    const ahead = apis.find((api) => serverVersion === undefined || minorsBetween(serverVersion, api.removedIn) >= 0);
    if (!ahead || NOT_WORTH_LISTING.test(kind)) return [];
    const end = (apiVersion: string): string => findRemovedApi(apiVersion, kind)?.removedIn ?? '99';
    const apiVersions = [...new Set(apis.flatMap((api) => [api.apiVersion, api.replacement ?? api.apiVersion]))]
      .filter((apiVersion) => served.includes(apiVersion))
      .sort((a, b) => compareVersions(end(b), end(a)));
    return apiVersions.length > 0 ? [{ kind, resource: ahead.resource, apiVersions }] : [];
  });
}
