import { TemplateError } from '../../ansible/jinja/render.js';
import { isTrue, type Value, type ValueMap } from '../../ansible/value.js';
import { ARCHITECTURES } from '../../model/state.js';
import { compareVersions, minorOf, withoutV } from '../../model/version.js';
import { type ChecksumNeed, type Release, variablesBehind } from '../release.js';
import { type Outcome, renderWith, type View } from './evaluator.js';
import { isChecksum, type KubernetesSurvey, scalarText } from './kubernetes.js';
import { templatesIn } from './roles.js';

const ENTRY = 'downloads.';

/** Each entry of `downloads` as a variable of its own, so that one that fails does not hide the others. */
export function downloadEntries(values: ValueMap): [string, Value][] {
  const downloads = values.get('downloads');
  return downloads instanceof Map ? [...downloads].map(([key, entry]) => [ENTRY + key, entry]) : [];
}

function wouldFail(entry: Outcome): boolean {
  // The download role renders the entries that are switched off too.
  if (entry instanceof TemplateError) return entry.kind === 'undefined' || entry.kind === 'failed';
  if (!(entry instanceof Map) || !isTrue(entry.get('file')) || !isTrue(entry.get('enabled'))) return false;
  return !isChecksum(entry.get('checksum') ?? entry.get('sha256'));
}

export function findDownloadProblems({ tables, at }: KubernetesSurvey, values: ValueMap): Release['downloadProblems'] {
  const entries = downloadEntries(values).map(([name]) => name);
  const problems: Release['downloadProblems'] = {};
  for (const architecture of ARCHITECTURES) {
    for (const [minor, version] of new Map(tables.kubeVersions[architecture].map((each) => [minorOf(each), each]))) {
      const view = at(version, architecture);
      const failing = entries.filter((name) => wouldFail(view(name))).map((name) => name.slice(ENTRY.length));
      if (failing.length > 0) (problems[architecture] ??= {})[minor] = failing.sort();
    }
  }
  return problems;
}

const LOOK_UP = /(\w+_checksums)(?:\[[^\]]+\]|\.\w+)?\[(\w+_version)(?: *\| *string)?\]/g;
/** Up to v2.18 some tables hold one checksum an architecture, which is the default version's. */
const SINGLE = /^\{\{ *((\w+?)_binary_checksums)\[image_arch\] *\}\}$/;

function needsIn(template: string, view: View): ChecksumNeed[] {
  const named = template.replace(
    /lookup\('vars', *([^()]+)\)/g,
    (whole, name: string) => scalarText(renderWith(`{{ ${name} }}`, view)) ?? whole,
  );
  const single = SINGLE.exec(template);
  if (single) return [{ variable: `${single[2]}_version`, table: single[1] ?? '' }];
  return [...named.matchAll(LOOK_UP)].map(([, table = '', variable = '']) => ({ variable, table }));
}

function listing(table: Outcome, only: string | undefined): string[] {
  if (!(table instanceof Map)) return isChecksum(table) && only !== undefined ? [withoutV(only)] : [];
  return [...table].flatMap(([version, sum]) => (isChecksum(sum) ? [withoutV(version)] : [])).sort(compareVersions);
}

/** The component versions that the downloads look up, and what the tables list. */
export function extractChecksums(
  { tables, at }: KubernetesSurvey,
  values: ValueMap,
  templatedDefaults: Release['templatedDefaults'],
): Pick<Release, 'checksumNeeds' | 'checksums'> {
  const view = at(tables.defaultKubeVersion);
  const checksumNeeds = ['downloads', ...variablesBehind({ templatedDefaults }, 'downloads').sort()]
    .flatMap((name) =>
      templatesIn(values.get(name) ?? null)
        .flatMap((template) => needsIn(template, view))
        .map((need) => (name === 'downloads' ? need : { ...need, via: name })),
    )
    .filter(({ table, variable }) => !tables.kubeChecksumTables.includes(table) && values.has(variable));
  const checksums: Release['checksums'] = {};
  for (const { table, variable } of checksumNeeds) {
    const whole = view(table);
    if (!(whole instanceof Map)) continue;
    const only = scalarText(view(variable));
    const architectures = ARCHITECTURES.filter((name) => whole.has(name));
    checksums[table] =
      architectures.length > 0
        ? Object.fromEntries(architectures.map((name) => [name, listing(whole.get(name), only)]))
        : { any: listing(whole.get('no_arch') ?? whole, only) };
  }
  return { checksumNeeds: checksumNeeds.filter(({ table }) => table in checksums), checksums };
}

export function extractDownloadUrls(
  { tables, at }: KubernetesSurvey,
  names: readonly string[],
): Record<string, string> {
  const view = at(tables.defaultKubeVersion);
  const urls = names.filter((name) => name.endsWith('_download_url')).map((name) => [name, scalarText(view(name))]);
  return Object.fromEntries(urls.filter(([, url]) => url?.startsWith('http'))) as Record<string, string>;
}
