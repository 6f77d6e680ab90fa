import type { Finding } from '../../../findings/finding.js';
import { findingOf, matchHazard } from '../../../hazards/match.js';
import { NO_MATCH } from '../../../hazards/matcher.js';
import { holdsFor } from '../../../hazards/window.js';
import type { Hazard } from '../../../knowledge/hazard-schema.js';
import { labelOf } from '../../../log/playbook-log.js';
import { listPackageFolder, readShippedData } from '../../../model/package-root.js';
import { valuesOf } from '../../../ansible/arguments.js';
import type { Stop } from '../stops.js';
import type { Asked, Cause } from './cause.js';

/** How a hazard, or a finding of a plan, shows in a log. */
export interface Sign {
  /** A part of `role : name` of each task that it can stop, in any case. `@name` stands for the tasks of that symptom. */
  tasks: string[];
  /** A regular expression for the error. */
  error?: string;
  /** Other causes give the same task and error, so this one is never more than possible. */
  vague?: true;
}

export interface Signs {
  symptoms: Record<string, string[]>;
  /** By code. */
  signs: Map<string, Sign[]>;
}

export function loadSigns(): Signs {
  const files = listPackageFolder('data/diagnose').filter((name) => name.startsWith('signs'));
  const entries = files.flatMap((name) =>
    Object.entries(readShippedData(`diagnose/${name}`) as Record<string, Sign | Sign[]>),
  );
  return {
    symptoms: readShippedData('diagnose/symptoms.json') as Signs['symptoms'],
    signs: new Map(entries.map(([code, signs]) => [code, [signs].flat()])),
  };
}

export function tasksOf({ tasks }: Sign, symptoms: Signs['symptoms']): string[] {
  return tasks.flatMap((task) => (task.startsWith('@') ? (symptoms[task.slice(1)] ?? []) : task));
}

/** `*` is any task, for a value that many of them read. */
function shows(sign: Sign, { task, text }: Stop, symptoms: Signs['symptoms']): boolean {
  const label = labelOf(task).toLowerCase();
  const isTask = tasksOf(sign, symptoms).some((part) => part === '*' || label.includes(part.toLowerCase()));
  // An excerpt may lack the task, and then the error has to tell.
  if (!isTask && (label !== '' || !isTelling(sign))) return false;
  return sign.error === undefined || new RegExp(sign.error, 'im').test(text.all);
}

function isTelling({ error, vague }: Sign): boolean {
  return error !== undefined && !vague;
}

/** `fits`: the release has it, and the inventory meets its conditions. */
type Fit = 'fits' | 'may-fit' | 'other-inventory' | 'release-not-known';
const FITS: readonly Fit[] = ['fits', 'may-fit', 'other-inventory', 'release-not-known'];

interface Candidate {
  finding: Finding;
  fit: Fit;
}

/** A log does not have its command line, but shows the hosts that a limit left out. */
function commandLines({ run, log }: Asked): string[][] {
  const args = [...(run?.cluster.ansibleArgs ?? []), ...(log.preamble.command?.split(' ') ?? [])];
  const hosts = run?.settings.hasHosts && (log.hasRecap || log.hasStart) ? run.settings.hosts('k8s_cluster') : [];
  const isLimited = hosts.some((host) => !log.hosts.has(host)) && valuesOf(args, '--limit').length === 0;
  return [isLimited ? [...args, '--limit', [...log.hosts.keys()].join(',')] : args];
}

function candidateOf(hazard: Hazard, asked: Asked): Candidate | undefined {
  const { run, knowledge } = asked;
  const { catalog } = knowledge;
  if (!run) {
    const name = `Kubespray from ${hazard.since}${hazard.until ? ` and before ${hazard.until}` : ''}`;
    return {
      finding: findingOf(hazard, NO_MATCH, catalog.load(catalog.find(hazard.since)?.tag ?? 'master'), catalog, name),
      fit: 'release-not-known',
    };
  }
  const holds = holdsFor(hazard, run.run.release, catalog);
  if (holds === false) return undefined;
  const match = matchHazard(hazard, { ...run.transition, commandLines: commandLines(asked) });
  const finding = findingOf(hazard, match, run.run.release, catalog);
  if (match.hosts.length === 0) return { finding, fit: 'other-inventory' };
  return { finding, fit: holds && match.unknown.length === 0 ? 'fits' : 'may-fit' };
}

const DOUBTS: Record<Fit, string> = {
  fits: 'Possibly, as this release and this inventory have this fault, and it stops this task',
  'may-fit': 'Possibly, if what could not be read of the inventory fits',
  'other-inventory': 'Possibly, as the error is that of this fault, although the inventory does not seem to have it',
  'release-not-known': 'Possibly, as the error is that of this fault',
};

export interface KnownBugs {
  /** The task, the error, the release and the inventory all agree. */
  certain: Cause[];
  /** The likeliest first. `hasError` where the error fits, and not only the task. */
  possible: (Cause & { hasError: boolean })[];
}

export function findKnownBugs(asked: Asked, { signs, symptoms }: Signs): KnownBugs {
  const { stop, run, knowledge } = asked;
  const found = [...signs].flatMap(([code, all]) => {
    const shown = all.filter((sign) => shows(sign, stop, symptoms));
    const sign = shown.find(isTelling) ?? shown[0];
    if (!sign) return [];
    const forms = knowledge.hazards.filter((hazard) => hazard.code === code);
    const derived =
      run?.findings.filter((each) => each.code === code).map((finding): Candidate => ({ finding, fit: 'fits' })) ?? [];
    const [best] = [...forms.flatMap((hazard) => candidateOf(hazard, asked) ?? []), ...derived].sort(
      (a, b) => FITS.indexOf(a.fit) - FITS.indexOf(b.fit),
    );
    const telling = isTelling(sign);
    if (!best || (!telling && best.fit !== 'fits')) return [];
    // A hazard that an edit mends has no remedy of its own.
    const remedy = [best.finding.remedy, derived[0]?.finding.remedy].filter((each) => each !== undefined);
    const shownBy = sign.error && new RegExp(sign.error, 'im').exec(stop.text.all)?.[0];
    return [
      {
        ...best,
        finding: {
          ...best.finding,
          remedy:
            [...new Set(remedy)].slice(0, forms.some(({ fix, workaround }) => fix ?? workaround) ? 2 : 1).join(' ') ||
            undefined,
        },
        telling,
        shownBy,
      },
    ];
  });
  const rank = ({ fit, telling }: (typeof found)[number]): number => (telling ? 0 : FITS.length) + FITS.indexOf(fit);
  const ranked = found.sort((a, b) => rank(a) - rank(b));
  const { hosts } = stop;
  return {
    certain: ranked
      .filter((each) => rank(each) === 0)
      .map(({ finding, shownBy }) => ({
        finding: { ...finding, severity: 'blocker', waived: undefined, waiverReason: undefined },
        hosts,
        shownBy,
      })),
    possible: ranked
      .filter((each) => rank(each) > 0)
      .map(({ finding, fit, shownBy }) => ({
        finding: { ...finding, severity: 'warning', message: `${DOUBTS[fit]}: ${finding.message}` },
        hasError: shownBy !== undefined,
      })),
  };
}
