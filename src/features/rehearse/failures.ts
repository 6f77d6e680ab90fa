import { type Reading, valueIfKnown } from '../../ansible/reading.js';
import { finding, type Finding, notChecked, type Report, worstFirst } from '../../findings/finding.js';
import { defaultSpelling, placeOf, spelling } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { listWords, plural } from '../../model/words.js';
import type { Conceal } from './concealing.js';
import type { DriverReport, Failure } from './driver.js';
import type { FactsByHost } from './host-kinds.js';
import { isTooStrict, noteOtherAnsible } from './other-ansible.js';

export interface Reporting {
  after: Settings;
  kinds: ReadonlyMap<string, string[]>;
  /** Those that were given. */
  facts: FactsByHost;
  conceal: Conceal;
}

/** All that the rehearsed hosts stand for, in the inventory's order. */
export function hostsLike(rehearsed: readonly string[], { after, kinds }: Reporting): string[] {
  const hosts = new Set(rehearsed.flatMap((host) => kinds.get(host) ?? host));
  return [...new Set([...after.clusterHosts.filter((host) => hosts.has(host)), ...hosts])];
}

const CODES_BY_KIND = {
  assert: 'rehearsal-assert-fails',
  invalid: 'rehearsal-invalid-file',
} as const;
const FACT =
  /^ansible_(?:facts|distribution|os_family|kernel|architecture|memtotal|default_ipv|all_ipv|selinux|hostname|pkg_mgr)/;

/** Set by the operator, and not a copy of the release's default. */
export function isChosen(reading: Reading, { release }: Settings): boolean {
  if (!reading.definition || reading.name.startsWith('ansible_')) return false;
  const usual = defaultSpelling(release, reading.name);
  if (usual !== undefined) return spelling(valueIfKnown(reading)) !== usual;
  const usualReads = release.templatedDefaults[reading.name] ?? [];
  return usualReads.length === 0 || !usualReads.every((name) => reading.reads.includes(name));
}

/** The setting that the failure names, else the only one that the task reads, else the nearest that switches it on. */
function settingAtFault({ message, reads, conditionReads, hosts }: Failure, after: Settings): Reading | undefined {
  const chosen = (names: readonly string[]): Reading[] =>
    [...new Set(names)]
      .filter((name) => after.isSet(name))
      .map((name) => after.variables.readFor(hosts[0] ?? '', name))
      .filter((reading) => isChosen(reading, after));
  const words = new Set(message.match(/\w+/g));
  const read = chosen(reads);
  const specific = read.filter(({ name }) => !/^(?:kube_version|(?:access_)?ip6?)$/.test(name));
  return (
    read.find(({ name }) => words.has(name)) ??
    (specific.length === 1 ? specific[0] : undefined) ??
    chosen(conditionReads)[0] ??
    (specific.length === 0 ? read[0] : undefined)
  );
}

/** Ansible nests the whole expression in each layer of an error. The cause is at the end. */
function shortened(message: string): string {
  const text = message
    .replace(/^The task includes an option with an undefined variable. The error was: /, '')
    .replace(/\s+/g, ' ')
    .trim();
  const once = text.replace(/(\S.{8,200}?)\. \1$/, '$1');
  return (once.length <= 400 ? once : `${once.slice(0, 100)} ... ${once.slice(-280)}`).replace(/\.$/, '');
}

function whatIsLacking(message: string): string {
  return /Failed to import the required Python library \(.*?\)/.exec(message)?.[0] ?? shortened(message.slice(-200));
}

function findingFor(failure: Failure, ansible: string, reporting: Reporting): Finding {
  const { after, facts, conceal } = reporting;
  const { level, kind, place, task, message, afterDrain, reads, hosts } = failure;
  const isGiven = (name: string, host: string): boolean =>
    (name === 'ansible_facts' ? 'ansible_distribution' : name) in (facts[host] ?? {});
  // Where some of what it reads was given, the rest is taken to fit.
  const read = reads.filter((name) => FACT.test(name));
  const isAssumed =
    kind === 'assert' && read.length > 0 && !hosts.some((host) => read.some((name) => isGiven(name, host)));
  const doubts = [
    isAssumed && ' This rests on assumed facts (--facts).',
    isTooStrict(ansible, after.release) && ` This may be due only to ansible-core ${ansible}.`,
  ].filter(Boolean);
  const isCertain = level === 'certain' && doubts.length === 0;
  const where = `${listWords(hostsLike(hosts, reporting), 5)}, ${afterDrain ? 'after' : 'before'} the first drain`;
  const outcome = kind === 'invalid' ? 'writes an invalid file' : isCertain ? 'fails' : 'is likely to fail';
  const reading = settingAtFault(failure, after);
  const { file, line } = reading ? placeOf(reading) : {};
  return finding(kind === 'assert' || kind === 'invalid' ? CODES_BY_KIND[kind] : 'rehearsal-task-fails', {
    severity: isCertain ? 'blocker' : 'warning',
    message: `The task "${task}" (${place} in ${after.tag}) ${outcome} on ${where}: ${shortened(conceal(message, undefined, reads))}.${doubts.join('')}`,
    remedy: reading ? `Check ${reading.name}, which leads there.` : undefined,
    variable: reading?.name,
    file,
    line: file === undefined || line === undefined ? undefined : after.draft.tree.lineOnDisk(file, line),
    subject: place,
    upstream: place,
  });
}

/** One cause fails every task that reads it. The first is reported. */
function causeOf({ kind, message, place }: Failure): string {
  return kind === 'error' ? message.slice(-80) : place;
}

export function reportOnFailures(report: DriverReport, reporting: Reporting): Report {
  const { failures, refused, ansible, unknown, readsToml, stoodIn } = report;
  const at = (...levels: Failure['level'][]): Failure[] => failures.filter(({ level }) => levels.includes(level));
  const byCause = [...groupBy([...at('certain'), ...at('likely')], causeOf).values()].map(([first]) => first);
  // One wrong setting fails many tasks, each in its own words.
  const found = byCause.map((failure) => findingFor(failure, ansible, reporting));
  const lacking = [...groupBy(at('controller'), causeOf).values()].map(([{ place, message, kind }]) =>
    kind === 'driver'
      ? notChecked(
          'rehearsal-failed',
          `${place}, because of a fault in kplan: ${shortened(reporting.conceal(message))}.`,
          true,
        )
      : notChecked(
          'rehearsal-controller',
          `${place}, because this machine's Ansible lacks something: ${whatIsLacking(reporting.conceal(message))}. Correct the name, or install it; the release's requirements.txt has what Kubespray needs.`,
          true,
        ),
  );
  return {
    findings: [...groupBy(worstFirst(found), ({ variable, subject }) => variable ?? subject).values()].map(
      ([first]) => first,
    ),
    notChecked: [
      ...lacking.slice(0, 3),
      ...(readsToml
        ? []
        : [notChecked('rehearsal-controller', 'Whether the TOML files are valid, which takes Python 3.11 or later.')]),
      ...(refused.length > 0
        ? [
            notChecked(
              'rehearsal-refused',
              `What depends on something that was refused: a rehearsal does not ${listWords(refused, 5, 'or')}.`,
              true,
            ),
          ]
        : []),
      ...(unknown > 0
        ? [
            notChecked(
              'rehearsal-unknown-tasks',
              `${plural(unknown, 'task')} whose outcome depends on what a node would answer.`,
            ),
          ]
        : []),
      ...(stoodIn.length > 0
        ? [
            notChecked(
              'rehearsal-unknown-tasks',
              `What the lookups ${listWords(stoodIn, 5)} give. They are not run, and the word "unknown" stands for the value.`,
            ),
          ]
        : []),
      ...noteOtherAnsible(report, reporting.after.release),
    ],
  };
}
