import type { Finding } from '../findings/finding.js';
import { groupBy } from '../model/collections.js';
import { describePlace, listWords } from '../model/words.js';

// One cause is shown as one finding. JSON and --verbose keep each.

type Foldable = Finding & { replacement?: string };

const RELEASE = /\bv2\.\d+(?:\.\d+)?/g;

/** The line that pins a component, whatever follows from it. Else the same words, in any place and of any release. */
function causeOf(finding: Foldable): string {
  const { cluster, severity, waived, code, variable = '', file, line, message, remedy = '', replacement } = finding;
  const isComponentPin = file !== undefined && variable !== 'kube_version' && variable.endsWith('_version');
  const what = isComponentPin ? [variable, file, line] : [code, `${message} ${remedy}`.replace(RELEASE, '')];
  return JSON.stringify([cluster, severity, Boolean(waived), replacement, what]);
}

/** The first, with each further code's words and each further place. */
function asOne<Found extends Finding>([first, ...others]: readonly [Found, ...Found[]]): Found {
  if (others.length === 0) return first;
  const ofCodes = [...groupBy(others, ({ code }) => code).values()].flatMap(([{ code, message, remedy }]) =>
    code === first.code ? [] : [`Also ${code}:`, message, remedy === first.remedy ? undefined : remedy],
  );
  const places = new Set(others.map(describePlace));
  for (const known of ['', describePlace(first)]) places.delete(known);
  const words = [first.remedy, ...ofCodes, places.size > 0 && `Also at ${listWords([...places], 3)}.`];
  return { ...first, remedy: words.filter(Boolean).join(' ') || undefined };
}

export function byCause<Found extends Foldable>(findings: readonly Found[]): Found[] {
  return [...groupBy(findings, causeOf).values()].map(asOne);
}

/** For each run, by cause, what no earlier run has said. */
export function byFirstRun(runs: readonly { findings: readonly Finding[] }[]): Finding[][] {
  const all = runs.flatMap(({ findings }, index) => findings.map((finding) => ({ finding, index })));
  const result = runs.map((): Finding[] => []);
  for (const [first, ...others] of groupBy(all, ({ finding }) => finding.code + causeOf(finding)).values()) {
    const found = asOne([first.finding, ...others.map(({ finding }) => finding)]);
    const later = [...new Set(others.flatMap(({ index }) => (index === first.index ? [] : String(index + 1))))];
    const again = later.length > 0 && `Again in run${later.length > 1 ? 's' : ''} ${listWords(later, 6)}.`;
    result[first.index]!.push({ ...found, remedy: [found.remedy, again].filter(Boolean).join(' ') || undefined });
  }
  return result.map(byCause);
}
