import { acceptedVersions } from '../../inventory/accepted.js';
import { architecturesOf } from '../../inventory/architectures.js';
import { type Installed, installedByKubespray } from '../../inventory/installed.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import type { Checksums } from '../../knowledge/projects.js';
import { describeState } from '../../model/state.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { checksumNeedsOf, fixedChecksums, versionsWithChecksum } from '../../run/checks/checksums.js';
import { advisoriesOf } from '../../run/vulnerabilities.js';
import type { WayOut } from './result.js';

/** Where a cluster can go from one state. */
export interface Prospects {
  settings: Settings;
  /** Where `--patch` leads, if anywhere. */
  patched?: Settings;
  /** Where a run of the line's branch leads, if that is ahead of its tags. */
  onBranch?: Settings;
  /** For the versions that this release has no checksum for. */
  checksums: Checksums;
  /** Where each later run of the plan ends, with its number. */
  later: { number: number; settings: Settings }[];
}

function isFixedAt({ knowledge }: Settings, project: string, version: string | null | undefined, id: string): boolean {
  return (
    advisoriesOf(knowledge, { project, version: version ?? null })?.every((advisory) => advisory.id !== id) === true
  );
}

function isFixedIn(settings: Settings, { project }: Installed, id: string): boolean {
  return isFixedAt(
    settings,
    project,
    installedByKubespray(settings).find((each) => each.project === project)?.version,
    id,
  );
}

function pinWay(settings: Settings, variable: string, version: string, why: string, more: string[] = []): WayOut {
  const line = `${variable}: ${spell(settings.release, variable, version)}`;
  const what = more.length > 0 ? `${line} with its checksum` : line;
  return { kind: 'pin', variable, version, description: `set ${what} (${why})`, lines: [line, ...more] };
}

/** Releases that write versions with a `v` add `sha256:` themselves, and the later ones need it written. */
function checksumLines(name: string, digests: Partial<Record<string, string>>, settings: Settings): string[] {
  const prefix = settings.release.leadingV ? '' : 'sha256:';
  const architectures = architecturesOf(settings);
  if (architectures.some((each) => digests[each] === undefined)) return [];
  return architectures.map((each, at) => {
    const line = `${name}: "${prefix}${digests[each]}"`;
    return at === 0 ? `${line}  # for ${each}` : `# In the variables of the ${each} hosts: ${line}`;
  });
}

/** A version that only a later Kubespray lists, so that the inventory has to bring its checksum. */
function pinWithChecksum(
  settings: Settings,
  variable: string,
  fixes: (version: string) => boolean,
  checksums: Checksums,
): WayOut[] {
  const [need, ...others] = checksumNeedsOf(variable, settings);
  const rows = need && others.length === 0 ? (checksums[need.table] ?? {}) : {};
  const version = Object.keys(rows).find(fixes);
  const lines = version && need?.via ? checksumLines(need.via, rows[version]!, settings) : [];
  const why = `a later Kubespray lists it, and ${settings.tag} was not tested with it`;
  return version && lines.length > 0 ? [pinWay(settings, variable, version, why, lines)] : [];
}

/** A later patch of the same minor, which needs no migration. An image has no checksum, so its first fixed patch will do. */
function pinFor(
  settings: Settings,
  { project, version, variable, source }: Installed,
  id: string,
  checksums: Checksums,
): WayOut[] {
  if (variable === undefined || version === null || source === 'left') return [];
  const fixes = (each: string): boolean =>
    minorOf(each) === minorOf(version) && compareVersions(each, version) > 0 && isFixedAt(settings, project, each, id);
  // A checksum in the inventory is that of the old version, and has to change with it.
  if (fixedChecksums(variable, settings).length > 0) return pinWithChecksum(settings, variable, fixes, checksums);
  const listed =
    project === 'kubernetes'
      ? acceptedVersions(settings.release, settings)
      : versionsWithChecksum(variable, settings, true);
  const named = advisoriesOf(settings.knowledge, { project, version })?.flatMap((advisory) =>
    advisory.id === id ? (advisory.fixedIn ?? []) : [],
  );
  const found = (listed ?? named ?? []).findLast(fixes);
  if (found === undefined) return pinWithChecksum(settings, variable, fixes, checksums);
  const why = listed
    ? `${settings.tag} has its checksum`
    : `an image, which Kubespray has not tested with ${settings.tag}`;
  return [pinWay(settings, variable, found, why)];
}

/** The smallest first: upstream's own patches and its branch, then a pin that the user must look after, then the run that fixes it. */
export function waysOut(
  { settings, patched, onBranch, later, checksums }: Prospects,
  installed: Installed,
  id: string,
): WayOut[] {
  if (installed.source === 'user') return [];
  const run = later.find((each) => isFixedIn(each.settings, installed, id));
  const byRun: WayOut[] = run
    ? [{ kind: 'run', run: run.number, description: `run ${run.number}, to ${describeState(run.settings)}` }]
    : [];
  const byPatch: WayOut[] =
    patched && isFixedIn(patched, installed, id)
      ? [{ kind: 'patch', description: `kplan path --patch, to ${describeState(patched)}` }]
      : [];
  const laterPins = (run ? [] : later).flatMap(({ number, settings: after }) =>
    installedByKubespray(after)
      .filter(({ project }) => project === installed.project)
      .flatMap((then) => pinFor(after, then, id, checksums))
      .map((way) => ({ ...way, run: number, description: `with run ${number}, ${way.description}` })),
  );
  const byPin = [...pinFor(settings, installed, id, checksums), ...laterPins].slice(0, 1);
  const byBranch: WayOut[] =
    byPatch.length === 0 && onBranch && isFixedIn(onBranch, installed, id)
      ? [
          {
            kind: 'branch',
            description: `kplan path --to-tag ${onBranch.release.branch}, upstream's untagged fixes for this line`,
          },
        ]
      : [];
  return [...byPatch, ...byBranch, ...byPin, ...byRun];
}
