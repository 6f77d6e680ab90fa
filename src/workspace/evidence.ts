import { valueIfKnown } from '../ansible/reading.js';
import { ClusterInventory } from '../inventory/cluster-inventory.js';
import { isOtherCluster, matchHosts } from '../inventory/node-hosts.js';
import type { Settings } from '../inventory/settings.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { groupBy } from '../model/collections.js';
import { attempt, BAD_CONTENT, KplanError } from '../model/errors.js';
import { listWords } from '../model/words.js';
import type { Cluster, ClusterView } from '../repository/cluster.js';
import type { Evidence, Seen } from '../repository/evidence.js';
import { RECORD_FILE } from '../repository/files/root.js';
import type { FactsOf } from '../repository/node-facts.js';
import type { RecordEntry } from '../repository/record/record-entry.js';

// Decides which clusters `--facts` and `--snapshot` are about. Evidence about none of them is an error.

export interface Candidates {
  knowledge: Knowledge;
  /** The clusters that the command is asked about. */
  views: readonly ClusterView[];
  record: ReadonlyMap<string, RecordEntry>;
}

/** The hosts and their names hardly depend on the release. */
function settingsOf(knowledge: Knowledge, view: ClusterView): Settings {
  const { catalog } = knowledge;
  const release = view.release ?? catalog.load(catalog.refs.findLast(({ released }) => released)!.tag);
  return new ClusterInventory(knowledge, view).at(release, release.defaultKubeVersion);
}

/** Among several, a cluster that cannot be read is reported where it is planned. */
function readable({ knowledge, views }: Candidates): [name: string, settings: Settings][] {
  return views.flatMap((view): [string, Settings][] => {
    const settings = attempt(() => settingsOf(knowledge, view), ...(views.length > 1 ? BAD_CONTENT : []));
    return settings instanceof KplanError ? [] : [[view.cluster.name, settings]];
  });
}

/** Refuses a cluster whose UID is not the one in the record, or is another entry's. */
export function refuseOtherUid(
  record: Candidates['record'],
  { name, inventory }: Cluster,
  uid: string | undefined,
): void {
  if (uid === undefined || inventory.length === 0) return;
  const own = record.get(name)?.uid;
  const [other] = [...record].find(([, entry]) => entry.uid === uid) ?? [];
  if (own === uid || (own ?? other) === undefined) return;
  const cause = `This is not ${name}: its UID is ${uid}, and ${RECORD_FILE} has ${own ?? `that for ${other}`}.`;
  throw new KplanError(
    'wrong-cluster',
    `${cause} Check the context or the snapshot. If the cluster was rebuilt or renamed, remove the old uid from the record.`,
  );
}

/** The one cluster that a snapshot is of: by its UID, else by the names of its nodes. */
export function ownerOfSnapshot(candidates: Candidates, { uid, nodes }: Seen): string {
  const { views, record } = candidates;
  const [only, second] = views;
  if (only && !second) refuseOtherUid(record, only.cluster, uid);
  const uidOf = ({ cluster }: ClusterView): string | undefined => record.get(cluster.name)?.uid;
  const named = views.filter((view) => uid !== undefined && uidOf(view) === uid);
  const possible =
    named.length > 0 ? named : views.filter((view) => uid === undefined || uidOf(view) === undefined || !second);
  const matches = readable({ ...candidates, views: possible }).map(([name, settings]) => ({
    name,
    ...matchHosts(nodes, settings),
  }));
  const fitting = matches.filter((match) =>
    possible.length === 1 && (!second || named.length > 0) ? !isOtherCluster(match) : match.hostOf.size > 0,
  );
  if (fitting.length === 1) return fitting[0]!.name;
  if (fitting.length > 1)
    throw new KplanError(
      'usage',
      `--snapshot fits ${listWords(fitting.map(({ name }) => name))}. Name its cluster with --cluster.`,
    );
  const [mismatch] = second ? [] : matches.flatMap(({ findings }) => findings);
  throw new KplanError(
    'wrong-cluster',
    mismatch
      ? `--snapshot is of another cluster. ${mismatch.message} ${mismatch.remedy}`
      : '--snapshot is of none of these clusters. Name its cluster with --cluster.',
  );
}

/** Those with facts. None, if every address that can be compared is another machine's. */
function hostsInFacts(settings: Settings, factsOf: FactsOf): string[] {
  const hosts = settings.hasHosts ? settings.clusterHosts.filter((host) => factsOf(host)) : [];
  const agreements = hosts.flatMap((host) => {
    const [ip, addresses] = [
      valueIfKnown(settings.variables.readFor(host, 'ip')),
      factsOf(host)?.ansible_all_ipv4_addresses,
    ];
    return typeof ip === 'string' && ip.includes('.') && Array.isArray(addresses) ? addresses.includes(ip) : [];
  });
  return agreements.length === 0 || agreements.includes(true) ? hosts : [];
}

/** The clusters that have a host among the facts. */
function ownersOfFacts(candidates: Candidates, factsOf: FactsOf): string[] {
  const found = readable(candidates).flatMap(([name, settings]) =>
    hostsInFacts(settings, factsOf).map((host) => ({ name, host })),
  );
  if (found.length === 0) {
    const cause = '--facts holds no file that is named after a host of the inventory and has its address.';
    throw new KplanError(
      'wrong-cluster',
      `${cause} Gather them with \`ansible all -m setup --tree DIR\`, or pass the fact cache of this inventory.`,
    );
  }
  const shared = [...groupBy(found, ({ host }) => host).values()].find((group) => group.length > 1);
  if (!shared) return [...new Set(found.map(({ name }) => name))];
  const cause = `${listWords(shared.map(({ name }) => name))} each have a host ${shared[0].host}, and --facts is of one machine by that name.`;
  throw new KplanError('usage', `${cause} Name its cluster with --cluster.`);
}

/** What `--facts` and `--snapshot` say, by cluster. */
export function assignEvidence(candidates: Candidates, { factsOf, seen }: Evidence): Map<string, Evidence> {
  const assigned = new Map<string, Evidence>(
    factsOf && ownersOfFacts(candidates, factsOf).map((name) => [name, { factsOf }]),
  );
  const owner = seen && ownerOfSnapshot(candidates, seen);
  return owner === undefined ? assigned : assigned.set(owner, { ...assigned.get(owner), seen });
}
