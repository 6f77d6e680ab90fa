import { compareReleases } from '../catalog/refs.js';
import { finding, type Finding } from '../findings/finding.js';
import { nodeVersions } from '../inventory/kube-version.js';
import { placeOf } from '../inventory/readings.js';
import { spell } from '../inventory/roles.js';
import type { Settings } from '../inventory/settings.js';
import { recordCommand } from '../model/shell.js';
import { describeState, sameState } from '../model/state.js';
import { compareVersions } from '../model/version.js';
import type { Position } from '../position/position.js';
import { notAccepted } from '../route/rules.js';
import { missingEdits, type Run } from '../run/run.js';

function repositoryBehind({ start, declared }: Position): Finding[] {
  const {
    pins: [pin],
    cluster,
  } = declared.inventory.view;
  const behind = (message: string, place: Partial<Finding>): Finding =>
    finding('repository-behind', {
      ...place,
      message: `${message} A playbook run from these files would downgrade it.`,
      remedy: `The first run's edits update it. If the start is wrong, correct it with \`${recordCommand(cluster.name)}\`.`,
    });
  return [
    compareReleases(declared.release, start.release) < 0 &&
      behind(`The pin names ${declared.tag}, but the cluster last ran ${start.tag}.`, {
        file: pin?.file,
        line: pin?.line,
      }),
    declared.status === 'known' &&
      compareVersions(declared.kubeVersion, start.kubeVersion) < 0 &&
      behind(
        `kube_version is ${declared.kubeVersion}, but the cluster runs ${start.kubeVersion}.`,
        placeOf(declared.reading),
      ),
  ].flatMap((each) => each || []);
}

/** What is odd about where a plan starts. `first` is the plan's first run. */
export function startFindings(position: Position, first: Run | undefined): Finding[] {
  const { start, before, declared, record, pending } = position;
  const { pins, pinProblem } = declared.inventory.view;
  const pinPlace = { file: pins[0]?.file, line: pins[0]?.line };
  const isRead = start.kubeVersionOrigin.source === 'repository';
  const refused = notAccepted(start.release, start.kubeVersion, before);
  const isPrepared = pending?.made === 'prepared';
  const missing = isPrepared && first && missingEdits(first);
  const isGiven = before.read('kube_version').some(({ definition }) => definition && definition.file === undefined);
  return [
    ...repositoryBehind(position),
    refused &&
      finding('start-not-accepted', {
        variable: 'kube_version',
        ...(isRead && placeOf(nodeVersions(before)[0]?.reading ?? before.first('kube_version'))),
        message: refused.message,
        remedy: 'The start may be wrong: check it, and pass --from-tag or --from.',
      }),
    ...(isRead ? wronglyWritten(before) : []),
    record &&
      !sameState(record, start) &&
      finding('start-differs-from-record', {
        message: `The flags start the plan from ${describeState(start)}, but the record says ${describeState(record)}.`,
        remedy: 'Leave out --from-tag and --from to use the record.',
      }),
    pinProblem && !isPrepared && finding('pin-unclear', { ...pinPlace, message: pinProblem }),
    isGiven &&
      finding('version-on-command-line', {
        variable: 'kube_version',
        message:
          "-e kube_version is taken as the present version. The runs' commands leave it out, and the edits write each version to the inventory.",
      }),
    missing &&
      finding('run-half-made', {
        severity: position.prepared?.waiting && declared.tag === pending.tag ? 'info' : 'warning',
        message: `The run to ${describeState(first)} is only partly prepared. It still needs ${missing}.`,
        remedy: '`kplan apply` writes what is missing, and prints the git commands.',
      }),
  ].flatMap((each) => each || []);
}

/** A playbook fails on such a spelling, so the cluster may never have run this release at all. */
function wronglyWritten(settings: Settings): Finding[] {
  const { release } = settings;
  return nodeVersions(settings).flatMap(({ version, reading }) => {
    const right = version && spell(release, 'kube_version', version);
    if (!right || reading.status !== 'known' || reading.value === right) return [];
    return finding('start-misspelt', {
      ...placeOf(reading),
      message: `${release.tag} fails on kube_version ${JSON.stringify(reading.value)}; it takes only ${right}.`,
      remedy: "Check that the cluster really ran this release. A run's edits fix the spelling.",
    });
  });
}
