import type { Definition } from '../ansible/definition.js';
import type { InventoryRequest } from '../ansible/inventory-request.js';
import { loadInventory } from '../ansible/inventory.js';
import { toText } from '../ansible/value.js';
import { Variables } from '../ansible/variables.js';
import { notChecked } from '../findings/finding.js';
import type { Cache } from '../model/cache.js';
import { BAD_CONTENT, type ErrorCode, hasCode, KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { decodeText } from '../model/text.js';
import { parseKubeVersion } from '../model/version.js';
import type { Cluster, ClusterView } from './cluster.js';
import type { CommitTree } from './files/commit-tree.js';
import type { Revision } from './revision.js';

/** A damaged file, with what is not known because the later version is read in its place. */
interface StandIn {
  /** The keys on the lines that differ. */
  names: string[];
  /** Its text shows nothing, so it may have had other keys too. */
  isOpaque: boolean;
}

/** Each line's words, without punctuation or a comment, so that a line is the same with and without its typo. */
function linesOf(text: string): { words: string; names: string[] }[] {
  let topKey: string[] = [];
  return text.split('\n').map((line) => {
    const content = line.replace(/(?:^|\s)[#;].*/, '');
    if (/^["']?\w/.test(content)) topKey = content.match(/\w+/) ?? [];
    const names = [...topKey, ...(content.match(/\w+(?=["']?\s*[:=])|(?<=^\W*)\w+/g) ?? [])];
    return { words: content.match(/\w[\w./-]*/g)?.join(' ') ?? '', names };
  });
}

function namesThatDiffer(earlier: string, later: string): string[] {
  const [was, now] = [linesOf(earlier), linesOf(later)];
  // A Kubernetes minor that gains its patch number is the same line too.
  const asMinor = (words: string): string => words.replace(/^(kube_version v?\d+\.\d+)\.\d+$/, '$1');
  const wasWords = new Set(was.map(({ words }) => words));
  const nowWords = new Set(now.flatMap(({ words }) => [words, asMinor(words)]));
  const differing = [
    ...was.filter(({ words }) => !nowWords.has(words)),
    ...now.filter(({ words }) => !wasWords.has(words) && !wasWords.has(asMinor(words))),
  ];
  return [...new Set(differing.flatMap(({ words, names }) => (words === '' ? [] : names)))];
}

/** The files that Ansible loads for a cluster. Throws for one that is damaged. */
function filesLoadedBy({ tree, inventory, release }: ClusterView, cache: Cache): (string | undefined)[] {
  const variables = new Variables(loadInventory(tree, inventory, cache), release?.grouping ?? 'mapped');
  const hosts = variables.groups.get('all') ?? [];
  for (const reading of variables.read('kube_version', hosts)) {
    if (reading.status !== 'known' || parseKubeVersion(toText(reading.value))) continue;
    const { file } = reading.definition;
    throw new KplanError('invalid-version', `${file ?? '-e'}: kube_version is not a Kubernetes version.`, file);
  }
  return [...variables.inventory.hostsFiles, ...variables.files(hosts)].map(({ file }) => file);
}

/**
 * Reads the commit that a change starts from. A file that is damaged there must not stop the change that fixes it, and
 * must not hide what else the change does. So the later file is read in its place, and whatever differs is unknown.
 */
export class Earlier {
  readonly #name: string;
  readonly #tree: CommitTree;
  readonly #later: FileTree;
  readonly #standIns = new Map<string, StandIn>();
  /** Those that are no inventory files, such as kplan.yaml, and so affect every cluster. */
  readonly sharedStandIns = new Set<string>();

  /** `name` completes "at ...". */
  constructor(name: string, tree: CommitTree, later: FileTree) {
    this.#name = name;
    this.#tree = tree;
    this.#later = later;
  }

  /** Repeats `action` until it meets no more damaged files. */
  async read<Result>(action: () => Result | Promise<Result>, isShared: boolean = true): Promise<Result> {
    for (;;) {
      try {
        return await action();
      } catch (error) {
        if (!hasCode(error, ...BAD_CONTENT)) throw error;
        if (error.file === undefined) throw new KplanError(error.code, `At ${this.#name}: ${error.message}`);
        if (!this.#standIn(error.file, error.code)) throw error;
        if (isShared) this.sharedStandIns.add(error.file);
      }
    }
  }

  async view(
    revision: Revision,
    cluster: Cluster,
    cache: Cache,
    listings?: InventoryRequest['listings'],
  ): Promise<ClusterView> {
    return this.complete(await this.read(() => revision.view(cluster, true)), cache, listings);
  }

  /** A view of this tree, with what its damaged files leave unknown. */
  async complete(found: ClusterView, cache: Cache, listings?: InventoryRequest['listings']): Promise<ClusterView> {
    // A flag may name a file that the change adds.
    const extraVars = found.inventory.extraVars.filter(
      (each) => typeof each !== 'string' || !each.startsWith('@') || found.tree.kind(each.slice(1)) !== 'missing',
    );
    const view = { ...found, inventory: { ...found.inventory, extraVars, listings } };

    const files = new Set([...this.sharedStandIns, ...(await this.read(() => filesLoadedBy(view, cache), false))]);
    return [...this.#standIns].reduce(
      (known, [file, standIn]) => (files.has(file) ? this.#withUnknowns(known, file, standIn) : known),
      view as ClusterView,
    );
  }

  /** False where the later file is damaged too. */
  #standIn(file: string, code: ErrorCode): boolean {
    const [was, now] = [
      this.#tree.read(file),
      this.#later.kind(file) === 'file' ? this.#later.read(file) : Buffer.alloc(0),
    ];
    if (was.equals(now)) return false;
    const isOpaque = ['binary-file', 'dynamic-inventory', 'encrypted-inventory'].includes(code);
    const names = namesThatDiffer(isOpaque ? '' : decodeText(was, file), decodeText(now, file));
    this.#standIns.set(file, { names, isOpaque });
    this.#tree.replace(file, now);
    return true;
  }

  #withUnknowns(view: ClusterView, file: string, { names, isOpaque }: StandIn): ClusterView {
    const unreadable = `${file} cannot be read at ${this.#name}`;
    const unknowns = names.map((name): Definition => {
      return {
        name,
        file,
        value: unreadable,
        unreadable,
        scope: { kind: 'extra' },
        syntax: { kind: 'fixed', why: unreadable },
      };
    });
    const message = `What the change does to ${file}, which cannot be read at ${this.#name}. The values that differ count as unknown.`;
    const hidesPin = this.sharedStandIns.has(file) && (names.includes('kubespray') || isOpaque);
    return {
      ...view,
      ...(hidesPin && { release: undefined, pinProblem: `${unreadable}, and may have named another release.` }),
      inventory: { ...view.inventory, extraVars: [...view.inventory.extraVars, ...unknowns] },
      notChecked: [...view.notChecked, notChecked('change-not-compared', message, isOpaque)],
    };
  }
}
