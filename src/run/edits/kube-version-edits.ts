import type { Definition } from '../../ansible/definition.js';
import { type Reading, valueIfKnown } from '../../ansible/reading.js';
import type { Cause } from '../../edit/describe.js';
import type { FixAction } from '../../edit/edit.js';
import { makeChanges } from '../../edit/make-changes.js';
import { setVersion } from '../../edit/set-version.js';
import { finding } from '../../findings/finding.js';
import { type NodeVersion, nodeVersions } from '../../inventory/kube-version.js';
import { spell } from '../../inventory/roles.js';
import { CannotEdit } from '../../model/splice.js';
import { compareVersions } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { type Editor, onDisk } from './editor.js';

/** Gives every node the run's version, in the definitions that win. Nodes that are already further stay there. */
export function editKubeVersion(editor: Editor, halfUpgraded: boolean): void {
  const { release, kubeVersion } = editor.settings;
  const wanted = spell(release, 'kube_version', kubeVersion);
  const targetOf = ({ version }: NodeVersion): string =>
    halfUpgraded && version !== undefined && compareVersions(version, kubeVersion) > 0
      ? spell(release, 'kube_version', version)
      : wanted;
  editLiteralsTogether(editor, outOfStep(editor, targetOf), targetOf);
  const tried = new Set<string>();
  for (;;) {
    const next = outOfStep(editor, targetOf).find(({ reading }) => !tried.has(keyOf(reading)));
    if (!next) break;
    tried.add(keyOf(next.reading));
    editOne(editor, next, targetOf(next));
  }
  editOtherCommands(editor, wanted);
  const stuck = outOfStep(editor, targetOf)[0];
  if (stuck) assumeEditedByHand(editor, stuck.reading.definition, wanted);
}

function keyOf({ hosts, definition }: Reading): string {
  // What keeps one definition of a file from being edited keeps them all.
  return `${definition?.syntax.kind === 'fixed' ? '' : hosts[0]} ${definition?.file} ${definition?.line}`;
}

/** Hundreds of hosts may each state the version, and reading the inventory again after every one would take minutes. */
function editLiteralsTogether(
  editor: Editor,
  versions: readonly NodeVersion[],
  targetOf: (version: NodeVersion) => string,
): void {
  const [first] = versions;
  const changes = versions.flatMap((each): FixAction[] => {
    const { definition } = each.reading;
    const isLiteral =
      definition?.scope.kind === 'host' &&
      definition.value === valueIfKnown(each.reading) &&
      each.version === first?.version;
    const isAlias = definition?.syntax.kind === 'yaml' && (definition.syntax.anchored ?? definition.syntax.merged);
    return isLiteral && !isAlias ? [{ kind: 'set', definition, value: targetOf(each) }] : [];
  });
  if (!first || changes.length < 2) return;
  try {
    editor.adopt(makeChanges(editor.settings, changes, causeFor(first, targetOf(first), editor.settings.release.tag)));
  } catch (error) {
    // They are then tried one by one, which says what is in the way.
    if (!(error instanceof CannotEdit)) throw error;
  }
}

/** A dedicated etcd host with no `kube_version` goes by the release's default, and is left so. */
function outOfStep({ settings }: Editor, targetOf: (version: NodeVersion) => string): NodeVersion[] {
  const nodes = nodeVersions(settings);
  const others =
    settings.clusterHosts.length > settings.hosts('k8s_cluster').length
      ? nodeVersions(settings, settings.clusterHosts)
      : [];
  const known = new Set(nodes.map(({ reading }) => reading.definition));
  const versions = [...nodes, ...others.filter(({ reading: { definition } }) => definition && !known.has(definition))];
  return versions.filter((each) => valueIfKnown(each.reading) !== targetOf(each));
}

function causeFor({ version, reading }: NodeVersion, wanted: string, tag: string): Cause {
  if (version !== undefined && wanted.endsWith(version) && reading.definition) {
    const reason = `${tag} takes kube_version only ${wanted.startsWith('v') ? 'with' : 'without'} a leading v`;
    return { code: 'version-leading-v', severity: 'blocker', reason };
  }
  const reason = reading.definition
    ? `This run takes Kubernetes to ${wanted}`
    : 'Without this line, the default of each Kubespray release applies';
  return { code: 'kube-version-pinned-stale', severity: 'warning', reason };
}

function editOne(editor: Editor, current: NodeVersion, wanted: string): void {
  const { reading } = current;
  const { definition } = reading;
  const cause = causeFor(current, wanted, editor.settings.release.tag);
  const byHand = {
    variable: 'kube_version',
    file: definition?.file,
    line: definition?.line,
    remedy: `Set kube_version to ${wanted} by hand.`,
  };
  if (!definition) {
    const hosts = editor.settings.read('kube_version').length > 1 ? reading.hosts : undefined;
    editor.attempt(cause, byHand, (settings) =>
      makeChanges(settings, [{ kind: 'add', variable: 'kube_version', value: wanted, hosts }], cause),
    );
    return;
  }
  const result = editor.attempt(cause, byHand, (settings) => setVersion(settings, reading, definition, wanted, cause));
  if (!result || result.leftBehind.length === 0) return;
  editor.findings.push(
    finding('version-source-left', {
      ...onDisk(byHand, editor.settings),
      message: `kube_version came from ${listWords(result.leftBehind)}. Changing that would change other variables too, so the edit writes ${wanted} here.`,
      remedy: 'Check whether those variables should follow the new version.',
    }),
  );
}

/** Each playbook command in the repository wins when it is the one that is run. */
function editOtherCommands(editor: Editor, wanted: string): void {
  const onCommands = (): Definition[] =>
    editor.settings.definitions('kube_version').filter(({ syntax }) => syntax.kind === 'text');
  const cause: Cause = {
    code: 'kube-version-pinned-stale',
    severity: 'warning',
    reason: `This run takes Kubernetes to ${wanted}`,
  };
  for (const index of onCommands().keys()) {
    const definition = onCommands()[index];
    if (!definition || definition.value === wanted) continue;
    const { file, line } = definition;
    const byHand = { variable: 'kube_version', file, line, remedy: `Set it to ${wanted} by hand.` };
    editor.attempt(cause, byHand, (settings) =>
      makeChanges(settings, [{ kind: 'set', definition, value: wanted }], cause, ['kube_version']),
    );
  }
}

/** The rest of the plan is computed as if the operator had done what the finding asks. */
function assumeEditedByHand(editor: Editor, definition: Definition | undefined, wanted: string): void {
  const why = definition?.syntax.kind === 'fixed' ? definition.syntax.why : 'an earlier run needs it edited by hand';
  const standIn: Definition = {
    ...definition,
    name: 'kube_version',
    value: wanted,
    scope: { kind: 'extra' },
    syntax: { kind: 'fixed', why },
    standsIn: true,
  };
  const { tree, original } = editor.settings.draft;
  editor.settings = editor.settings.over(tree, { ...original, extraVars: [...original.extraVars, standIn] });
}
