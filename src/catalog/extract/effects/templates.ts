import { posix } from 'node:path';
import { oncePerFile, type SourceTree } from '../source-tree.js';
import { expand } from './tasks.js';

const NAMES_A_TEMPLATE =
  /(?:\{%-? *(?:include|import|from|extends) +|\(['"](?:ansible\.builtin\.)?template['"], *)['"]([^'"]+)['"]/g;

/** Kubernetes replaces the pods of a workload whose template changes. */
const workloadsIn = oncePerFile(({ text }) =>
  text.split(/^---/m).flatMap((document) => {
    const name = /^metadata:\n(?:(?: .*|\{%.*|)\n)*? {2}name: *["']?([\w.-]*\w)/m.exec(document)?.[1];
    return name !== undefined && /^kind: *(?:DaemonSet|Deployment|StatefulSet|Pod)\b/m.test(document)
      ? `${name} pods`
      : [];
  }),
);

/** The templates of a release, as its tasks name them. */
export class Templates {
  readonly #source: SourceTree;
  /** By role, and by name within its folder. */
  readonly #byRole = new Map<string, Map<string, string>>();

  constructor(source: SourceTree) {
    this.#source = source;
    for (const path of source.keys()) {
      const [, role, name] = /^roles\/(.+?)\/templates\/(.+)$/.exec(path) ?? [];
      if (role !== undefined)
        this.#byRole.set(role, (this.#byRole.get(role) ?? new Map<string, string>()).set(name!, path));
    }
  }

  /** Ansible looks in the role first, and then in those around it. */
  find(written: string, roles: readonly string[]): ReturnType<typeof expand> {
    const name = posix.normalize(written).replace(/^(?:\{\{ *role_path *\}\}\/|\.\.\/)?templates\//, '');
    for (const role of roles) {
      const own = this.#byRole.get(role) ?? new Map<string, string>();
      const found = expand(name, own.keys()).map((each) => ({ ...each, match: own.get(each.match)! }));
      if (found.length > 0) return found;
    }
    const elsewhere = roles
      .map((role) => posix.join('roles', role, 'templates', name))
      .find((path) => this.#source.has(path));
    return elsewhere === undefined ? [] : [{ match: elsewhere, values: [] }];
  }

  /** Those that a text includes or looks up, at any depth. */
  namedIn(text: string, roles: readonly string[]): string[] {
    const named = (each: string): string[] =>
      [...each.matchAll(NAMES_A_TEMPLATE)].flatMap(([, name]) => this.find(name!, roles).map(({ match }) => match));
    const found = new Set(named(text));
    for (const path of found) for (const next of named(this.#source.get(path)!.text)) found.add(next);
    return [...found];
  }

  workloadsOf(path: string): string[] {
    return workloadsIn(this.#source.get(path)!, path);
  }
}
