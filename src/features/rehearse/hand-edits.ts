import { createHash } from 'node:crypto';
import { valueIfKnown } from '../../ansible/reading.js';
import { finding, notChecked, type Report } from '../../findings/finding.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import type { RenderedFile } from './driver.js';
import type { Reporting } from './failures.js';

/** What tells a host from the others of its kind, in the same order for each. */
function identityOf(settings: Settings, { facts }: Reporting, host: string): unknown[] {
  const { ansible_default_ipv4, ansible_default_ipv6, ansible_hostname, ansible_fqdn } = facts[host] ?? {};
  const names = ['ip', 'ip6', 'access_ip', 'access_ip6', 'kube_override_hostname', 'etcd_member_name'];
  const own = names.map((name) => valueIfKnown(settings.variables.readFor(host, name)));
  return [...own, host, ansible_default_ipv4?.address, ansible_default_ipv6?.address, ansible_hostname, ansible_fqdn];
}

function wholeWords(words: readonly unknown[]): RegExp {
  const texts = words.filter((each) => typeof each === 'string' && each !== '') as string[];
  const choices = texts.sort((a, b) => b.length - a.length).map((text) => text.replace(/\W/g, '\\$&'));
  return new RegExp(`(?<![A-Za-z\\d])(?:${choices.join('|') || '(?!)'})(?![A-Za-z\\d])`, 'g');
}

/** What Kubespray may have written on `host`, for which the file's own host stands. Undefined where that cannot be told. */
function textsFor(
  { host: rehearsed, text }: RenderedFile,
  host: string,
  settings: Settings,
  reporting: Reporting,
): string[] | undefined {
  if (host === rehearsed) return [text!];
  const [from, to] = [rehearsed, host].map((each) => identityOf(settings, reporting, each)) as [unknown[], unknown[]];
  const own = wholeWords(from);
  // A file that lists every host, and names its own too, cannot be turned into another's.
  if (own.test(text!) && wholeWords(to).test(text!)) return undefined;
  return [text!, text!.replace(own, (word) => String(to[from.indexOf(word)]))];
}

function digestOfText(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/**
 * The files whose checksum on a host is neither that of the last run's text nor that of this run's, and that this run writes.
 * `hasAllHosts` is false where some were left out of the inventory, and so of the files that list them.
 */
export function findHandEdits(
  was: readonly RenderedFile[],
  now: readonly RenderedFile[],
  before: Settings,
  reporting: Reporting,
  hasAllHosts: boolean,
): Partial<Report> {
  const { after, kinds } = reporting;
  const probed = after.evidence.seen?.hosts;
  if (!probed?.size) return {};
  const next = new Map(now.map((file) => [`${file.host} ${file.path}`, file]));
  const results = was.flatMap((file) => {
    const rewritten = next.get(`${file.host} ${file.path}`);
    if (!rewritten || file.text === null) return [];
    const isExact = file.isCertain && (hasAllHosts || !file.reads.some((name) => name.startsWith('no_proxy')));
    return (kinds.get(file.host) ?? []).flatMap((host) => {
      const digest = probed.get(host)?.files[file.path];
      if (digest === undefined) return [];
      const [old, fresh] = [textsFor(file, host, before, reporting), textsFor(rewritten, host, after, reporting)];
      if ([file.text!, ...(old ?? []), ...(fresh ?? [])].some((text) => digestOfText(text) === digest)) return [];
      return [
        { path: file.path, host, isEdited: isExact && old !== undefined && probed.get(host)?.facts !== undefined },
      ];
    });
  });
  const unknown = [...new Set(results.filter(({ isEdited }) => !isEdited).map(({ path }) => path))];
  return {
    findings: [
      ...groupBy(
        results.filter(({ isEdited }) => isEdited),
        ({ path }) => path,
      ),
    ].map(([path, group]) =>
      finding('file-edited-by-hand', {
        message: `${path} on ${listWords(group.map(({ host }) => host))} is not what ${before.tag} wrote there, and the run overwrites it.`,
        remedy: 'Put the change into the inventory first, or it is lost.',
        subject: path,
      }),
    ),
    notChecked:
      unknown.length > 0
        ? [
            notChecked(
              'change-not-compared',
              `Hand edits of ${listWords(unknown)}, whose exact text a rehearsal cannot tell.`,
            ),
          ]
        : [],
  };
}
