export interface RemovedApi {
  apiVersion: string;
  kind: string;
  resource: string;
  /** The first minor that does not serve it. */
  removedIn: string;
  replacement?: string;
  /** The minor before the removal does not serve the replacement yet. */
  replacementComesWithRemoval?: boolean;
  /** Announced for a minor that is not out yet. Such dates have moved before. */
  scheduled?: boolean;
}

/** `name` is a kind in any case, or a resource. */
export type FindRemovedApi = (apiVersion: string | undefined, name: string) => RemovedApi | undefined;

function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

/** The garbage collector watches every resource in each group's best version: this one, if the group has no better. */
export function isWatchedByControlPlane({ apiVersion, replacement, replacementComesWithRemoval }: RemovedApi): boolean {
  return (
    replacement === undefined || replacementComesWithRemoval === true || groupOf(replacement) !== groupOf(apiVersion)
  );
}
