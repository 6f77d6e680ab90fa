import { componentVersion, managesComponent } from '../../catalog/components.js';
import type { Catalog, Release } from '../../catalog/release.js';
import type { Hazard } from '../../knowledge/hazard-schema.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { findingOf } from '../../hazards/match.js';
import { holdsFor } from '../../hazards/window.js';
import { pick } from '../../model/collections.js';
import { compareVersions } from '../../model/version.js';
import type { catalogListSchema, catalogShowSchema } from '../../schemas/catalog.js';
import type { Result } from '../../schemas/common.js';

export type CatalogListing = Result<typeof catalogListSchema>;
export type ReleaseDescription = Result<typeof catalogShowSchema>;

function summarize(release: Release): CatalogListing['releases'][number] {
  const { tag, line, released, branch, commit, date, defaultKubeVersion, minKubeVersion, ansible } = release;
  return { tag, line, released, branch, commit, date, defaultKubeVersion, minKubeVersion, ansible };
}

export function listCatalog(catalog: Catalog): CatalogListing {
  const releases = catalog.refs.map(({ tag }) => summarize(catalog.load(tag)));
  return { date: catalog.date, releases, findings: [], notChecked: [] };
}

function describeBug(bug: Hazard, release: Release, catalog: Catalog): ReleaseDescription['bugs'][number] {
  const found = findingOf(bug, { hosts: [], subjects: [], unknown: [] }, release, catalog);
  return pick(found, 'code', 'severity', 'message', 'remedy', 'fixedIn', 'evidence');
}

export function describeRelease(
  release: Release,
  { components: kinds, hazards, catalog }: Knowledge,
): ReleaseDescription {
  const { leadingV, kubeVersions, floors, downloadProblems } = release;
  const versionsAt = (kubeVersion: string): Record<string, string | null> =>
    Object.fromEntries(
      kinds.map(({ variable }) => [
        variable,
        (managesComponent(release, variable) ? componentVersion(release, variable, kubeVersion) : undefined) ?? null,
      ]),
    );
  const accepted = [...new Set(Object.values(kubeVersions).flat())].sort(compareVersions);
  const components = Object.fromEntries(accepted.map((version) => [version, versionsAt(version)]));
  return {
    ...summarize(release),
    leadingV,
    kubeVersions,
    floors,
    downloadProblems,
    components,
    bugs: hazards
      .filter((hazard) => hazard.fires === 'bug' && holdsFor(hazard, release))
      .map((bug) => describeBug(bug, release, catalog)),
    findings: [],
    notChecked: [],
  };
}
