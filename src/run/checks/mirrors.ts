import { type Reading, valueIfKnown } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { isRead, variablesBehind } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { diffComponents } from '../../inventory/components.js';
import { isWrittenAlike, placeOf, variablesReadBy } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import type { CheckResult } from './check.js';

// No message here shows the inventory's address, which may hold a password.

interface Download {
  name: string;
  from: string | null;
  to: string | null;
}

/** What an address downloads, if this cluster uses that: the component whose version upstream's own address reads. */
function downloadOf(variable: string, { before, after }: Transition): Download | undefined {
  const versions = variablesBehind(after.release, variable).filter((name) => /^[a-z].*_version$/.test(name));
  const components = diffComponents(before, after);
  const known = versions.find((name) => after.knowledge.components.some((kind) => kind.variable === name));
  if (known !== undefined) return components.find((component) => component.variable === known);
  return versions[0] === 'kube_version'
    ? { name: 'Kubernetes', from: before.kubeVersion, to: after.kubeVersion }
    : undefined;
}

/** The parts of an address, with `*` for what differs by version and by node. */
function shapeOf(address: string): string[] {
  return address
    .replace(/^\w+:\/\/|\?[^{}]*$/g, '')
    .replace(/\{\{.*?\}\}|\d+(?:[._]\d+)+|\d{8}|linux|amd64|arm64|x86_64|aarch64/g, '*')
    .replace(/v\*/g, '*')
    .split('/');
}

function followsVersion({ definition, reads }: Reading, { release }: Settings): boolean {
  const read = [...reads, ...(definition ? variablesReadBy(definition) : [])];
  return read
    .flatMap((name) => [name, ...variablesBehind(release, name)])
    .some((name) => /^(?!ansible_).*_version$/.test(name));
}

function withoutVersion(
  reading: Reading,
  address: string,
  { name, from, to }: Download,
  transition: Transition,
): Finding[] {
  const { before, after } = transition;
  const names = (version: string): boolean =>
    new RegExp(`(?<![\\d.])${version.replace(/[.+]/g, '\\$&')}(?!\\d)`).test(address);
  if (from === null || to === null || from === to || followsVersion(reading, after) || names(to)) return [];
  if (!names(from) && !isWrittenAlike(reading.name, before, after)) return [];
  return [
    finding('mirror-url-without-version', {
      ...placeOf(reading),
      severity: names(from) ? 'blocker' : 'warning',
      message: `${reading.name} ${names(from) ? `names ${from}` : 'holds no version'}, and ${name} moves to ${to}. The old file would fail the new checksum.`,
      remedy: `Write the version's variable into the address, or have the address serve ${to} before the run.`,
    }),
  ];
}

function outdated(reading: Reading, address: string, { before, after }: Transition): Finding[] {
  const [was, now] = [before, after].map(({ release }) => release.downloadUrls?.[reading.name]);
  if (was === undefined || now === undefined) return [];
  const [own, old, current] = [shapeOf(address), shapeOf(was), shapeOf(now)];
  const endsLike = (shape: string[], parts: number): boolean => own.slice(-parts).join() === shape.slice(-parts).join();
  const typeOf = (shape: string[]): string =>
    /\.(tgz|gz|xz|zip|ya?ml)$/.exec(shape.at(-1) ?? '')?.[1]?.replace(/^t|a/, '') ?? '';
  const isOtherType = typeOf(own) === typeOf(old) && typeOf(own) !== typeOf(current) && typeOf(own) !== '';
  const hasOldName = endsLike(old, 1) && !endsLike(current, 1);
  // A mirror that Kubespray's offline scripts fill has upstream's whole address as its path.
  const hasOldPath = endsLike(old, old.length) && !endsLike(current, current.length);
  if (!isOtherType && !hasOldName && !hasOldPath) return [];
  return [
    finding('mirror-url-outdated', {
      ...placeOf(reading),
      severity: isOtherType ? 'blocker' : 'warning',
      subject: after.tag,
      message: `${reading.name} follows what ${before.tag} downloads, but ${after.tag} downloads ${now}${isOtherType ? ', which is another type of file' : ''}.`,
      remedy: 'Put that file on the mirror, and make the address lead to it.',
    }),
  ];
}

/** Addresses of the inventory that no longer match what the run downloads. */
export function checkMirrors(transition: Transition, covered: ReadonlySet<string>): CheckResult {
  const { after } = transition;
  const findings = after
    .names()
    .filter((name) => name.endsWith('_download_url') && isRead(after.release, name) && !covered.has(name))
    .flatMap((name) => {
      const download = downloadOf(name, transition);
      return after.read(name, after.clusterHosts).flatMap((reading) => {
        if (!download || !reading.definition) return [];
        const address = toText(valueIfKnown(reading) ?? reading.definition.value);
        if (reading.definition.unreadable) return [];
        return [...withoutVersion(reading, address, download, transition), ...outdated(reading, address, transition)];
      });
    });
  return { findings };
}
