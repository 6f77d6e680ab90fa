import { KplanError } from '../../model/errors.js';
import { describeInput, readChunks } from '../input.js';
import { Collector } from './collector.js';
import { plainVersion } from './digest.js';
import { JsonSplitter, type JsonListener, type Members } from './json-splitter.js';
import type { KubeObject } from './objects.js';
import { emptyLists, type Gap, type Lists, type Pod, type Snapshot } from './snapshot.js';

const KIND = 'KplanSnapshot';
const FORMAT_VERSION = 2;
const HOW_TO_MAKE_ONE = 'Make it with `kplan snapshot` or `kubectl get ... -o json`.';

/** One JSON document with an item a line, so that two snapshots can be compared with diff. */
export function serializeSnapshot(snapshot: Snapshot): string {
  const { takenAt, uid, serverVersion, etcdHealthy } = snapshot;
  const head = JSON.stringify({ kind: KIND, formatVersion: FORMAT_VERSION, takenAt, uid, serverVersion, etcdHealthy });
  const lists = (Object.keys(emptyLists()) as (keyof Lists)[]).map(
    (name) => `"${name}":[${snapshot[name].map((item) => `\n${JSON.stringify(item)}`).join(',')}]`,
  );
  return `${head.slice(0, -1)},\n${lists.join(',\n')}}\n`;
}

function invalid(file: string, cause: string): KplanError {
  return new KplanError('invalid-snapshot', `${file} ${cause}. ${HOW_TO_MAKE_ONE}`);
}

/** Takes kplan's own snapshots and what kubectl prints, in any mix of documents. */
class SnapshotReader implements JsonListener {
  readonly collector = new Collector();
  readonly own: Members[] = [];
  file = '';
  documents = 0;
  sawManagedFields = false;
  readonly #ownItems: Partial<Record<string, Members[]>> = Object.create(null);
  /** Items whose list gives their kind only after them. */
  #kindless: Members[] = [];

  item(value: Members, key: string, head: Members): void {
    if (head.kind === KIND && head.formatVersion !== undefined) this.#checkVersion(head);
    if (key !== 'items') {
      if (key === 'pods') value.needs = this.collector.shareNeeds(value.needs as Pod['needs']);
      (this.#ownItems[key] ??= []).push(value);
    } else if (value.kind === undefined && head.kind === undefined) {
      this.#kindless.push(value);
    } else {
      this.#add(value, head);
    }
  }

  document(members: Members): void {
    this.documents++;
    for (const value of this.#kindless.splice(0)) this.#add(value, members);
    if (members.kind === KIND) {
      this.#checkVersion(members);
      this.own.push({ ...members, ...this.#ownItems });
    } else if (members.clientVersion || members.serverVersion || members.gitVersion) {
      const { gitVersion } = (members.serverVersion ?? members) as { gitVersion?: string };
      this.collector.snapshot.serverVersion = plainVersion(gitVersion);
    } else if (members.kind === 'PodDisruptionBudgetList') {
      this.collector.noteListed('PodDisruptionBudget');
    } else if (members.items === undefined) {
      this.#add(members, {});
    } else if (members.items !== null && !(Array.isArray(members.items) && members.items.every((item) => item === 0))) {
      throw invalid(this.file, 'has items that are not Kubernetes objects');
    } else if ((members.metadata as { continue?: string } | undefined)?.continue) {
      throw invalid(this.file, 'holds only one page of a longer list');
    }
  }

  #checkVersion({ formatVersion }: Members): void {
    if (typeof formatVersion !== 'number') throw invalid(this.file, 'has no format version');
    if (formatVersion <= FORMAT_VERSION) return;
    const versions = `format ${formatVersion}, and this kplan reads up to ${FORMAT_VERSION}`;
    throw new KplanError('newer-format', `${this.file} is a snapshot of ${versions}. Upgrade kplan.`);
  }

  #add(value: Members, list: Members): void {
    const object = value as unknown as KubeObject;
    const kind = object.kind ?? (typeof list.kind === 'string' ? list.kind.replace(/List$/, '') : '');
    if (!kind || typeof object.metadata?.name !== 'string') throw invalid(this.file, 'holds no Kubernetes objects');
    this.sawManagedFields ||= object.metadata.managedFields !== undefined;
    this.collector.add(kind, object);
  }
}

const NO_BUDGETS =
  'The file holds none, which does not show that there are none. Use `kplan snapshot`, or add `kubectl get --raw /apis/policy/v1/poddisruptionbudgets`.';

/** kubectl's output does not say what was asked for, so a kind that is absent may exist all the same. */
function gapsOfPlainOutput({ collector, sawManagedFields }: SnapshotReader): Gap[] {
  const { snapshot } = collector;
  const claims = snapshot.pods.some((pod) => pod.claims);
  const fields = sawManagedFields ? '' : ', and no managedFields (kubectl needs --show-managed-fields)';
  const gaps: (Gap | false)[] = [
    snapshot.uid === undefined && { part: 'identity', why: 'The file lacks the kube-system namespace.' },
    snapshot.serverVersion === undefined && { part: 'version', why: 'The file lacks `kubectl version -o json`.' },
    { part: 'etcd', why: 'The file does not say.' },
    { part: 'metric', why: "The file lacks the API server's metrics." },
    !collector.has('Node') && { part: 'nodes', why: 'The file holds no nodes.' },
    !collector.has('Pod') && { part: 'pods', why: 'The file holds no pods.' },
    !collector.has('PodDisruptionBudget') && { part: 'budgets', why: NO_BUDGETS },
    snapshot.workloads.length === 0 && { part: 'workloads', why: 'The file holds none.' },
    claims && !collector.has('PersistentVolume') && { part: 'volumes', why: 'The file holds no PersistentVolumes.' },
    { part: 'objects', why: `The file holds only the kinds that were asked for${fields}.`, partial: true },
    !collector.has('Secret') && { part: 'helm', why: 'The file holds no Secrets.' },
  ];
  return gaps.filter((gap) => gap !== false);
}

/** Format 1 has no add-ons, which must not read as "none installed". */
function migrate(members: Members): Members {
  if (members.formatVersion !== 1 || !Array.isArray(members.gaps)) return members;
  return {
    ...members,
    addons: [],
    gaps: [...members.gaps, { part: 'addons', why: 'An older kplan took this snapshot.' }],
  };
}

async function checkOwnSnapshot(members: Members, file: string): Promise<Snapshot> {
  const { header, LISTS } = await import('./schema.js');
  const refuse = (what: string): KplanError => invalid(file, `is damaged in its ${what}`);
  if (!header.safeParse(members).success) throw refuse('header');
  for (const [name, schema] of Object.entries(LISTS)) {
    const items = members[name];
    if (!Array.isArray(items) || !items.every((item) => schema.safeParse(item).success)) throw refuse(name);
  }
  const snapshot = members as Snapshot;
  // Earlier releases saved a file's lack of budgets as a partial reading.
  for (const gap of snapshot.gaps) if (gap.part === 'budgets') delete gap.partial;
  return snapshot;
}

/** Reads as a stream: a large cluster's pod list does not fit in a string. */
export async function readSnapshotFiles(paths: readonly string[]): Promise<Snapshot> {
  const reader = new SnapshotReader();
  for (const path of paths) {
    reader.file = describeInput(path);
    const before = reader.documents;
    const splitter = new JsonSplitter(reader);
    try {
      for await (const chunk of readChunks(path)) splitter.write(chunk);
      splitter.end();
    } catch (error) {
      // The parser's own message quotes the text, which may be secret.
      if (error instanceof SyntaxError) throw invalid(reader.file, 'is not JSON, or is cut short');
      throw error instanceof TypeError ? invalid(reader.file, 'holds an object with a field of the wrong type') : error;
    }
    if (reader.documents === before) throw invalid(reader.file, 'is empty');
  }
  const files = paths.map(describeInput).join(' with ');
  const [own] = reader.own;
  if (own && reader.documents > 1) throw invalid(files, 'mixes a snapshot with other documents');
  if (own) return checkOwnSnapshot(migrate(own), files);
  const { snapshot } = reader.collector;
  snapshot.gaps.push(...gapsOfPlainOutput(reader));
  return snapshot;
}
