import { isBlocking, mergeReports, notChecked, type NotChecked, type Report } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { pick } from '../../model/collections.js';
import { listWords, plural } from '../../model/words.js';
import type { Result } from '../../schemas/common.js';
import type { rehearseSchema } from '../../schemas/rehearse.js';
import { findChanges, findLostSettings, pairsOf } from './changes.js';
import { concealer } from './concealing.js';
import { listDownloads } from './downloads.js';
import type { DriverReport } from './driver.js';
import { type Reporting, reportOnFailures } from './failures.js';
import { findHandEdits } from './hand-edits.js';
import { validateKubeadm } from './kubeadm.js';
import { validateManifests } from './schema.js';

/** What the two sides' reports come to. No waiver is applied, and its secrets are starred out. */
export type Outcome = Pick<Result<typeof rehearseSchema>, 'tasks' | 'compared' | 'changes' | 'downloads'> & Report;

export type Side = DriverReport | { error: string };

function gapsBefore({ failures }: DriverReport, tag: string): NotChecked[] {
  const places = new Set(
    failures.flatMap(({ level, kind, place }) => (level === 'unknown' || kind === 'assert' ? [] : place)),
  );
  if (places.size === 0) return [];
  const tasks = `${plural(places.size, 'task')} of ${tag}`;
  return [
    notChecked(
      'change-not-compared',
      `The present content of some files, because ${tasks} failed in the rehearsal (${listWords([...places], 2)}). Such a file is shown as new.`,
    ),
  ];
}

/** `was` is undefined where the present state was not asked for. `folder` is private. */
export function outcomeOf(
  now: Side,
  was: Side | undefined,
  transition: Pick<Transition, 'before' | 'after'>,
  hosts: Pick<Reporting, 'kinds' | 'facts'> & { hasAll: boolean },
  folder: string,
): Outcome {
  const { before, after } = transition;
  const conceal = concealer(
    [before, after],
    [now, was].flatMap((side) => (side && 'lookedUp' in side ? side.lookedUp : [])),
  );
  const reporting = { ...hosts, after, conceal };
  const failed = (what: string, error: string): NotChecked[] => [
    notChecked('rehearsal-failed', `${what}, because ${conceal(error).replace(/\.$/, '')}.`, true),
  ];
  if ('error' in now)
    return {
      tasks: { evaluated: 0, unknown: 0 },
      compared: false,
      changes: [],
      downloads: { files: [], images: [] },
      findings: [],
      notChecked: failed('The run', now.error),
    };

  const earlier = was && 'files' in was ? was.files : undefined;
  const failures = reportOnFailures(now, reporting);
  // A task that fails leaves its file unwritten, which is no change that the release means.
  const stops = failures.findings.some(isBlocking);
  const pairs = earlier ? pairsOf(earlier, now.files).filter((pair) => pair.now || !stops) : [];
  const report = mergeReports([
    failures,
    validateManifests(now.files, reporting),
    validateKubeadm(now.files, folder, reporting),
    { findings: findLostSettings(pairs, now.files, transition) },
    earlier ? findHandEdits(earlier, now.files, before, reporting, hosts.hasAll) : {},
    { notChecked: was && 'error' in was ? failed('What changes on the nodes', was.error) : [] },
    { notChecked: was && 'files' in was ? gapsBefore(was, before.tag) : [] },
  ]);
  return {
    tasks: pick(now, 'evaluated', 'unknown'),
    compared: earlier !== undefined,
    changes: findChanges(pairs, reporting),
    downloads: listDownloads(now, reporting),
    ...report,
  };
}
