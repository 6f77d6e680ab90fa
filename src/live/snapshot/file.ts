import { KplanError } from '../../model/errors.js';
import { describeInput, readChunks } from '../input.js';
import { Collector } from './collector.js';
import { plainVersion } from './digest.js';
import { JsonSplitter, type JsonListener, type Members } from './json-splitter.js';
import type { KubeObject } from './objects.js';
import { emptyLists, type Gap, type Lists, type Pod, type Snapshot } from './snapshot.js';

const KIND = 'KplanSnapshot';
const ANSWERS_KIND = 'KplanNodes';
const FORMAT_VERSION = 3;
const HOW_TO_MAKE_ONE = 'Make it with `kplan snapshot` or `kubectl get ... -o json`.';

/** One JSON document with an item a line, so that two snapshots can be compared with diff. */
export function serializeSnapshot(snapshot: Snapshot): string {
  const header = Object.entries(snapshot).filter(([name]) => !(name in emptyLists()));
  const head = JSON.stringify({
    kind: KIND,
    formatVersion: FORMAT_VERSION,
    ...Object.fromEntries(header.sort(([a], [b]) => (a < b ? -1 : 1))),
  });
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
  /** From the playbook of `--nodes`. */
  readonly answers: Members[] = [];
  readonly #webhooks: Members[] = [];
  file = '';
  documents = 0;
  answerDocuments = 0;
  sawManagedFields = false;
  readonly #ownItems: Partial<Record<string, Members[]>> = Object.create(null);
  /** Items whose list gives their kind only after them. */
  #kindless: Members[] = [];

  item(value: Members, key: string, head: Members): void {
    if (head.kind === KIND && head.formatVersion !== undefined) this.#checkVersion(head);
    if (key === 'answers') {
      this.answers.push(value);
    } else if (key === 'webhooks' && head.kind !== KIND) {
      // Of a single webhook configuration, which is a document of its own.
      this.#webhooks.push(value);
    } else if (key !== 'items') {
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
    } else if (members.kind === ANSWERS_KIND) {
      this.#checkVersion(members, 1);
      this.answerDocuments++;
    } else if (members.clientVersion || members.serverVersion || members.gitVersion) {
      const { gitVersion } = (members.serverVersion ?? members) as { gitVersion?: string };
      this.collector.snapshot.serverVersion = plainVersion(gitVersion);
    } else if (members.kind === 'PodDisruptionBudgetList') {
      this.collector.noteListed('PodDisruptionBudget');
    } else if (members.items === undefined) {
      this.#add({ ...members, webhooks: this.#webhooks.splice(0) }, {});
    } else if (members.items !== null && !(Array.isArray(members.items) && members.items.every((item) => item === 0))) {
      throw invalid(this.file, 'has items that are not Kubernetes objects');
    } else if ((members.metadata as { continue?: string } | undefined)?.continue) {
      throw invalid(this.file, 'holds only one page of a longer list');
    }
  }

  #checkVersion({ formatVersion }: Members, newest: number = FORMAT_VERSION): void {
    if (typeof formatVersion !== 'number') throw invalid(this.file, 'has no format version');
    if (formatVersion <= newest) return;
    const versions = `format ${formatVersion}, and this kplan reads up to ${newest}`;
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
    snapshot.kubeadmConfig === undefined &&
      !collector.hasSystemConfigMaps && { part: 'kubeadm', why: 'The file lacks the ConfigMaps of kube-system.' },
    { part: 'admission', why: 'The file holds only the kinds that were asked for.', partial: true },
  ];
  return gaps.filter((gap) => gap !== false);
}

/** The parts that each format added, whose absence from an earlier one must not read as "there are none". */
const ADDED_PARTS: readonly [format: number, part: Gap['part']][] = [
  [2, 'addons'],
  [3, 'conditions'],
  [3, 'kubeadm'],
  [3, 'admission'],
];

function migrate(members: Members): Members {
  const lacking = ADDED_PARTS.filter(([format]) => Number(members.formatVersion) < format);
  if (lacking.length === 0 || !Array.isArray(members.gaps)) return members;
  const { addons, webhooks, aggregatedApis, policies, policyBindings, quotas, droppedFields, hosts } = emptyLists();
  return {
    ...(members.formatVersion === 1 && { addons }),
    ...members,
    webhooks,
    aggregatedApis,
    policies,
    policyBindings,
    quotas,
    droppedFields,
    hosts,
    gaps: [...members.gaps, ...lacking.map(([, part]) => ({ part, why: 'An older kplan took this snapshot.' }))],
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
  const { kind: _, formatVersion: __, ...snapshot } = members as Members & Snapshot;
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
  if (own && reader.documents - reader.answerDocuments > 1)
    throw invalid(files, 'mixes a snapshot with other documents');
  const snapshot = own ? await checkOwnSnapshot(migrate(own), files) : reader.collector.snapshot;
  if (!own) {
    reader.collector.backends.fillIn(snapshot, false);
    snapshot.gaps.push(...gapsOfPlainOutput(reader));
  }
  if (reader.answerDocuments > 0) {
    const hosts = (await import('./answers.js')).readAnswers(reader.answers);
    if (!hosts) throw invalid(files, 'is damaged in the answers of its nodes');
    snapshot.hosts = hosts;
  }
  return snapshot;
}
