import type { ComponentKind } from '../../catalog/components.js';
import type { Release } from '../../catalog/release.js';
import { worstFirst } from '../../findings/finding.js';
import { ARCHITECTURES } from '../../model/state.js';
import { minorOf, versionRanges } from '../../model/version.js';
import { listWords, plural } from '../../model/words.js';
import { findingForTerminal } from '../../render/findings.js';
import { renderTable } from '../../render/table.js';
import { plain, type Terminal, wrap } from '../../render/terminal.js';
import type { Exported, Imported } from './carry.js';
import type { CatalogListing, ReleaseDescription } from './describe.js';
import { DATA_NAMES, type Synced } from './sync.js';

function ansibleWindow({ min, below }: Release['ansible']): string {
  return below === undefined ? `>=${min}` : `>=${min} <${below}`;
}

export function listingForTerminal({ date, releases }: CatalogListing, { paint }: Terminal): string {
  const head = ['Kubespray', 'Date', 'Kubernetes', 'Oldest', 'ansible-core', ''].map((title) => paint('bold', title));
  const rows = releases.map((release) =>
    [
      release.tag,
      release.date.slice(0, 10),
      release.defaultKubeVersion,
      release.minKubeVersion,
      ansibleWindow(release.ansible),
      release.released ? '' : (release.branch ?? 'unreleased'),
    ].map(plain),
  );
  return `${renderTable([head, ...rows])}\n\nThe catalog is from ${date}. \`kplan catalog sync\` adds newer tags.`;
}

/** A column for each minor, and another wherever a component changes inside one. */
function componentTable(
  { components }: ReleaseDescription,
  kinds: readonly ComponentKind[],
  { paint }: Terminal,
): string {
  const all = Object.entries(components);
  const sameColumn = (index: number): boolean =>
    minorOf(all[index - 1]?.[0] ?? '') === minorOf(all[index]?.[0] ?? '') &&
    JSON.stringify(all[index - 1]?.[1]) === JSON.stringify(all[index]?.[1]);
  const columns = all.filter((_, index) => !sameColumn(index));
  const titles = columns.map(([from], index) =>
    minorOf(columns[index - 1]?.[0] ?? '') === minorOf(from) ? `from ${from}` : minorOf(from),
  );
  const rows = kinds
    .map(({ name, variable }) => ({ name, versions: columns.map(([, row]) => row[variable] ?? '-') }))
    .filter(({ versions }) => versions.some((version) => version !== '-'))
    .map(({ name, versions }) => [
      name,
      ...versions.map((version, index) =>
        version === versions[index - 1] ? paint('dim', plain(version)) : plain(version),
      ),
    ]);
  return renderTable([['Kubernetes', ...titles].map((title) => paint('bold', title)), ...rows], 2);
}

function bugTable({ bugs }: ReleaseDescription): string {
  const rows = worstFirst(bugs).map(({ code, severity, fixedIn = 'not yet' }) => [code, severity, fixedIn]);
  return renderTable([['code', 'severity', 'fixed in'], ...rows], 2);
}

export function releaseForTerminal(
  release: ReleaseDescription,
  kinds: readonly ComponentKind[],
  terminal: Terminal,
): string {
  const { ansible, floors, kubeVersions, downloadProblems } = release;
  const row = (label: string, text: string): string => wrap(plain(text), terminal.width, `  ${label.padEnd(12)}`);
  const state = release.released ? '' : `, unreleased, ${release.branch ?? `line ${release.line}`}`;
  const spelling = release.leadingV ? 'with' : 'without';
  const python = ansible.python === undefined ? '' : `, Python ${ansible.python}`;
  const accepted = ARCHITECTURES.map((architecture) => {
    const ranges = versionRanges(kubeVersions[architecture] ?? []).map((range) => range.replace(' to ', '-'));
    const failing = [...new Set(Object.values(downloadProblems[architecture] ?? {}).flat())];
    const problem = failing.length > 0 ? `; the download of ${listWords(failing, 9)} would fail` : '';
    return row(architecture, (ranges.join(', ') || 'none') + problem);
  });
  const floorTexts = Object.entries(floors).map(([variable, floor]) => `${variable} ${floor}`);
  return [
    `${terminal.paint('bold', `Kubespray ${release.tag}`)}  commit ${release.commit.slice(0, 12)}, ${release.date.slice(0, 10)}${state}`,
    row(
      'Kubernetes',
      `${release.defaultKubeVersion} by default, ${release.minKubeVersion} at least, ${spelling} a leading v`,
    ),
    ...accepted,
    row('Ansible', `core ${ansibleWindow(ansible)} (${ansible.requirements.join(', ')})${python}`),
    ...(floorTexts.length > 0 ? [row('Floors', floorTexts.join(', '))] : []),
    '',
    componentTable(release, kinds, terminal),
    ...(release.bugs.length > 0
      ? [
          '',
          terminal.paint('bold', 'Known bugs') + ' (most need a certain setting; --json explains each)',
          bugTable(release),
        ]
      : []),
  ].join('\n');
}

function describeSaved({ added, saved }: Pick<Synced, 'added' | 'saved'>): string[] {
  if (!saved)
    return added.length > 0
      ? ['To share that with colleagues and CI, run this again in your repository, with --save.']
      : [];
  if (saved.tags.length === 0) return ['Nothing to save: kplan ships all of these tags.'];
  return [plain(`Saved ${listWords(saved.tags, 10)} in ${saved.folder}. Commit that folder.`)];
}

export function syncForTerminal(
  { repository, dataFolder, added, known, saved, data, findings }: Synced,
  terminal: Terminal,
): string {
  const summary =
    added.length > 0
      ? `Added ${listWords(added, 10)} to ${dataFolder}.`
      : `Nothing added. The catalog had ${plural(known, 'tag')} of ${repository} already.`;
  const refreshed = data.map(({ kind, outcome, asOf }) => `The ${DATA_NAMES[kind]} are ${outcome}, as of ${asOf}.`);
  return [
    ...(repository ? [plain(summary)] : []),
    ...describeSaved({ added, saved }),
    ...refreshed,
    ...findings.map((finding) => findingForTerminal(finding, terminal)),
  ].join('\n');
}

function describeCarried(tags: readonly string[], data: Exported['data']): string {
  return listWords([...tags, ...data.map(({ kind, asOf }) => `the ${DATA_NAMES[kind]} of ${asOf}`)], 20);
}

export function exportForTerminal({ file, releases, data }: Exported): string {
  const none =
    releases.length === 0 ? ' No release is synced: `kplan catalog sync` adds those that kplan does not ship.' : '';
  return plain(`Wrote ${describeCarried(releases, data)} to ${file}.${none}`);
}

export function importForTerminal({ added, saved, data, dataFolder, findings }: Imported, terminal: Terminal): string {
  const summary =
    added.length + data.length > 0
      ? `Added ${describeCarried(added, data)} to ${dataFolder}.`
      : 'Nothing added: the file holds nothing newer.';
  return [
    plain(summary),
    ...describeSaved({ added, saved }),
    ...findings.map((finding) => findingForTerminal(finding, terminal)),
  ].join('\n');
}
