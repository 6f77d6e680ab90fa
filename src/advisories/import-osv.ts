import type { Advisory, Vulnerabilities } from '../knowledge/projects.js';
import { dayOf } from './checked.js';
import { correct, named, namesOf, type Corrections } from './corrections.js';
import { PROJECTS } from './modules.js';
import { rangesOfEntries } from './osv-ranges.js';
import { projectOfEntry, type OsvRecord } from './osv-record.js';
import { isEveryVersion, union } from './ranges.js';
import { highest, severityOf } from './severity.js';

export interface OsvImport {
  records: readonly OsvRecord[];
  corrections: Corrections;
  asOf: string;
  /** What is known already. Advisories and severities that the records lack are kept from it. */
  earlier?: Vulnerabilities;
  /** The records may be older than `earlier`, so they can add affected versions and take none away. */
  onlyAdds?: boolean;
}

/** Records that share a name, directly or through another. */
interface Group {
  names: Set<string>;
  records: OsvRecord[];
  earlier: Advisory[];
}

const ANNOUNCEMENTS = [
  /^https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/security\/advisories\/(GHSA[\w-]+)$/,
  /^https:\/\/github\.com\/kubernetes\/(?:kubernetes|ingress-nginx)\/issues\/\d+$/,
];

function byAlias(singles: readonly Group[]): Group[] {
  const groups = new Map<string, Group>();
  for (const single of singles) {
    const parts = [...new Set([...single.names].flatMap((name) => groups.get(name) ?? [])), single];
    const group = {
      names: new Set(parts.flatMap(({ names }) => [...names])),
      records: parts.flatMap(({ records }) => records),
      earlier: parts.flatMap(({ earlier }) => earlier),
    };
    for (const name of group.names) groups.set(name, group);
  }
  return [...new Set(groups.values())];
}

/** The project's own announcement, where a record links to it. No other link of a record is passed on. */
function urlOf({ names, records }: Group, id: string): string {
  const urls = records.flatMap(({ references }) => references.map(({ url }) => url));
  const [advisory, issue] = ANNOUNCEMENTS.map((pattern) =>
    urls.find((url) => pattern.test(url) && names.has(pattern.exec(url)?.[1] ?? id)),
  );
  const page = id.startsWith('CVE-') ? 'https://www.cve.org/CVERecord?id=' : 'https://osv.dev/vulnerability/';
  return advisory ?? issue ?? page + id;
}

function advisoryOf(group: Group, project: string, onlyAdds: boolean): Advisory {
  const { records, earlier } = group;
  const { id, aliases } = named([...group.names]);
  const rangesIn = (some: readonly OsvRecord[]): Advisory['ranges'] =>
    some.flatMap(({ affected }) => rangesOfEntries(affected.filter((entry) => projectOfEntry(entry) === project)));
  // cve-feed-osv derives its ranges from prose and has some wrong, so they count only where no other source has any.
  const reviewed = rangesIn(records.filter((record) => !record.id.startsWith('CVE-')));
  const ranges = reviewed.every(isEveryVersion) ? rangesIn(records) : reviewed;
  const kept = onlyAdds || ranges.every(isEveryVersion) ? earlier.flatMap((each) => each.ranges) : [];
  const severities = records.map(severityOf);
  const keepsSeverity = onlyAdds || highest(severities) === 'unknown';
  const days = [...records.map((record) => dayOf(record.published)), ...earlier.map((each) => each.published)];
  const [published] = days.filter((each) => each !== undefined).sort();
  return {
    id,
    aliases,
    severity: highest([...severities, ...(keepsSeverity ? earlier.map((each) => each.severity) : [])]),
    ranges: union(kept.some(isEveryVersion) ? [{}] : [...ranges, ...kept]),
    url: earlier[0]?.url ?? urlOf(group, id),
    ...(published && { published }),
  };
}

function advisoriesOf(project: string, { records, corrections, earlier, onlyAdds = false }: OsvImport): Advisory[] {
  const own = records
    .filter(({ affected }) => affected.some((entry) => projectOfEntry(entry) === project))
    .sort((a, b) => a.id.localeCompare(b.id, 'en'));
  const withdrawn = new Set(own.flatMap((record) => (record.withdrawn ? record.id : [])));
  const groups = byAlias([
    ...own.flatMap((record) =>
      record.withdrawn ? [] : { names: new Set(namesOf(record)), records: [record], earlier: [] },
    ),
    ...(earlier?.projects[project] ?? []).map((each) => ({
      names: new Set(namesOf(each)),
      records: [],
      earlier: [each],
    })),
  ]);
  // A duplicate is withdrawn too, and then another record of the same CVE still stands.
  const isWithdrawn = ({ names, records: standing }: Group): boolean => {
    const ids = [...names].filter((name) => !name.startsWith('CVE-'));
    const goIds = ids.filter((name) => name.startsWith('GO-'));
    const deciding = goIds.length > 0 ? goIds : ids;
    return !onlyAdds && standing.length === 0 && deciding.length > 0 && deciding.every((id) => withdrawn.has(id));
  };
  const advisories = groups.filter((group) => !isWithdrawn(group)).map((group) => advisoryOf(group, project, onlyAdds));
  return correct(advisories, corrections.vulnerabilities[project] ?? []).sort((a, b) =>
    a.id.localeCompare(b.id, 'en', { numeric: true }),
  );
}

/** The one importer, for the data that ships and for a refresh. */
export function importOsv(request: OsvImport): Vulnerabilities {
  const projects = Object.fromEntries(PROJECTS.map((project) => [project, advisoriesOf(project, request)]));
  return { asOf: request.asOf, projects };
}
