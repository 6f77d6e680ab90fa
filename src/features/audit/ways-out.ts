import { acceptedVersions } from '../../inventory/accepted.js';
import { type Installed, installedByKubespray } from '../../inventory/installed.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import { describeState } from '../../model/state.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { versionsWithChecksum } from '../../run/checks/checksums.js';
import { advisoriesOf } from '../../run/vulnerabilities.js';
import type { WayOut } from './result.js';

/** Where a cluster can go from one state. */
export interface Prospects {
  settings: Settings;
  /** Where `--patch` leads, if anywhere. */
  patched?: Settings;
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

/** A later patch of the same minor, which needs no migration. An image has no checksum, so its first fixed patch will do. */
function pinFor(settings: Settings, { project, version, variable, source }: Installed, id: string): WayOut[] {
  if (variable === undefined || version === null || source === 'left') return [];
  const listed =
    project === 'kubernetes'
      ? acceptedVersions(settings.release, settings)
      : versionsWithChecksum(variable, settings, true);
  const fixes = advisoriesOf(settings.knowledge, { project, version })?.flatMap((advisory) =>
    advisory.id === id ? (advisory.fixedIn ?? []) : [],
  );
  const found = (listed ?? fixes ?? []).findLast(
    (each) =>
      minorOf(each) === minorOf(version) &&
      compareVersions(each, version) > 0 &&
      isFixedAt(settings, project, each, id),
  );
  if (found === undefined) return [];
  const why = listed
    ? `${settings.tag} has its checksum`
    : `an image, which Kubespray has not tested with ${settings.tag}`;
  return [
    {
      kind: 'pin',
      variable,
      version: found,
      description: `set ${variable}: ${spell(settings.release, variable, found)} (${why})`,
    },
  ];
}

/** The cheapest first: upstream's own patches, then a pin that the user must look after, then the run that fixes it. */
export function waysOut({ settings, patched, later }: Prospects, installed: Installed, id: string): WayOut[] {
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
      .flatMap((then) => pinFor(after, then, id))
      .map((way) => ({ ...way, run: number, description: `with run ${number}, ${way.description}` })),
  );
  const byPin = [...pinFor(settings, installed, id), ...laterPins].slice(0, 1);
  // The next run is made anyway.
  return [...byPatch, ...(run === later[0] ? [...byRun, ...byPin] : [...byPin, ...byRun])];
}
