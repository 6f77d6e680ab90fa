import { type FindRemovedApi, isWatchedByControlPlane, type RemovedApi } from '../../../knowledge/removed-apis.js';
import type { Code } from '../../../findings/codes.js';
import { finding, type Finding, notChecked, type Severity } from '../../../findings/finding.js';
import { qualifiedName, type Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { minorsBetween } from '../../../model/version.js';
import { listWords, plural } from '../../../model/words.js';
import type { ApiEvidence, ApiUse } from './use.js';

/** The Kubernetes version that is served now, and the one after each run. */
export interface VersionsAhead {
  now: string;
  runs: readonly string[];
}

/** The run that takes an API away, from 1. Undefined where it is gone already, or outlasts the plan. */
export function removingRun({ removedIn }: RemovedApi, { now, runs }: VersionsAhead): number | undefined {
  const index = runs.findIndex((version) => minorsBetween(removedIn, version) >= 0);
  return index === -1 || minorsBetween(removedIn, now) >= 0 ? undefined : index + 1;
}

/** `audited` says that an audit log was read, which names the callers that the metric cannot. */
export function evidenceInCluster(
  snapshot: Snapshot,
  versions: VersionsAhead,
  audited: boolean,
  findRemovedApi: FindRemovedApi,
): ApiEvidence {
  const written = snapshot.apiWrites.flatMap(({ apiVersion, kind, ...write }): ApiUse[] => {
    const api = findRemovedApi(apiVersion, kind);
    return api ? [{ api, ...write }] : [];
  });
  const requested = new Set(
    snapshot.requestedApis.flatMap((api) => findRemovedApi(api.apiVersion, api.resource) ?? []),
  );
  const ambiguous = [...requested].filter(
    (api) => isWatchedByControlPlane(api) && removingRun(api, versions) && !audited,
  );
  const called = [...requested].filter((api) => !isWatchedByControlPlane(api));
  return {
    uses: [...written, ...called.map((api): ApiUse => ({ api, source: 'metric' }))],
    notChecked: ambiguous.map(({ apiVersion, kind }) =>
      notChecked(
        'callers-not-checked',
        `Callers of ${apiVersion} ${kind}: the control plane itself sets its metric. Pass --audit-log.`,
      ),
    ),
  };
}

function timingOf(api: RemovedApi, versions: VersionsAhead): [words: string, severity: Severity] {
  const run = removingRun(api, versions);
  if (run !== undefined)
    return [
      `is removed in ${api.removedIn}, with ${run === 1 ? 'this run' : `run ${run}`}`,
      run === 1 ? 'blocker' : 'warning',
    ];
  if (minorsBetween(api.removedIn, versions.now) >= 0) return [`was removed in ${api.removedIn}`, 'warning'];
  return api.scheduled
    ? [`is due to be removed in ${api.removedIn}`, 'info']
    : [`is removed in ${api.removedIn}, after this plan`, 'warning'];
}

function describeEvidence(uses: readonly [ApiUse, ...ApiUse[]]): string {
  const [{ source, by, client, namespace, lastCall, calls = 0, conditional }] = uses;
  const names = listWords(uses.map((use) => (use.name ? qualifiedName(use) : 'an object')));
  switch (source) {
    case 'last-applied':
      return `The last-applied annotation shows it for ${names}.`;
    case 'managed-fields':
      return `managedFields show that ${by ?? 'a client'} wrote ${names} through it.`;
    case 'stored':
      return `The cluster holds ${names}.`;
    case 'helm':
      return `The Helm release ${by} has it for ${names}.`;
    case 'manifest':
      return `This file ${conditional ? 'may choose' : 'uses'} it for ${names}.`;
    case 'audit-log': {
      const caller = `${client?.user} (${client?.userAgent || 'no user agent'})`;
      const where = namespace ? ` in the namespace ${namespace}` : '';
      return `The audit log has ${plural(calls, 'call')} by ${caller}${where}${lastCall ? `, the last at ${lastCall}` : ''}.`;
    }
    case 'metric':
      return 'apiserver_requested_deprecated_apis shows a call since the API server started.';
  }
}

function remedyFor({ api, source }: ApiUse, audited: boolean): string {
  if (!api.replacement) {
    const successor =
      api.kind === 'PodSecurityPolicy' ? 'Move to Pod Security admission, then' : 'It has no replacement:';
    return `${successor} remove what uses it.`;
  }
  const replacement = `${api.replacement}${api.replacementComesWithRemoval ? `, which ${api.removedIn} is the first to serve` : ''}`;
  switch (source) {
    case 'helm':
      return `Upgrade the release to a chart that uses ${replacement}. Once the API is gone, that takes helm mapkubeapis.`;
    case 'audit-log':
      return `Move the client to ${replacement}.`;
    case 'metric':
      return `${audited ? 'Move the callers that the audit log names, and any from before it begins,' : 'Find the caller with --audit-log, and move it'} to ${replacement}. The metric is cleared only by a restart, so waive it once the caller has moved.`;
    default:
      return `Change the manifest to ${replacement}, and apply it again.`;
  }
}

const CODES: Partial<Record<ApiUse['source'], Code>> = {
  helm: 'removed-api-helm',
  manifest: 'removed-api-manifest',
  'audit-log': 'removed-api-client',
  metric: 'removed-api-requested',
};

export function removedApiFindings(
  uses: readonly ApiUse[],
  versions: VersionsAhead,
  audited: boolean = false,
): Finding[] {
  const groups = groupBy(uses, ({ api, source, namespace, by, file, line, client }) =>
    JSON.stringify([api.apiVersion, api.kind, source, namespace, by, file, line, client]),
  );
  return [...groups.values()].map((group): Finding => {
    const [use] = group;
    const [timing, severity] = timingOf(use.api, versions);
    return finding(CODES[use.source] ?? 'removed-api-object', {
      severity: severity === 'blocker' && use.conditional ? 'warning' : severity,
      message: `${use.api.apiVersion} ${use.api.kind} ${timing}. ${describeEvidence(group)}`,
      remedy: remedyFor(use, audited),
      file: use.file,
      line: use.line,
    });
  });
}
