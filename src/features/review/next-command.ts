import { sameValue, type Value } from '../../ansible/value.js';
import type { Settings } from '../../inventory/settings.js';
import { shellWord } from '../../model/shell.js';
import { sameState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { secretsNote } from '../../render/plan-words.js';
import type { PlaybookCommand } from '../../run/command.js';
import { hostChanges } from '../../run/host-changes.js';
import { KUBESPRAY_DIR, leadingPin } from '../../run/playbook-folder.js';
import type { Comparison } from './read-cluster.js';
import { REPOSITORY_FOLDER } from './run-review.js';

export interface NextCommand {
  command?: PlaybookCommand;
  commandNote?: string;
}

function folderNote({ declared, wanted }: Comparison, { cwd }: PlaybookCommand): string | undefined {
  const pin = leadingPin(declared.inventory.view.pins);
  if (pin?.kind === 'image')
    return `In the image ${pin.image ?? 'of Kubespray'} at ${wanted.tag}, with this repository mounted at ${REPOSITORY_FOLDER}.`;
  if (cwd === KUBESPRAY_DIR)
    return `${KUBESPRAY_DIR} is a Kubespray checkout at ${wanted.tag}, and ${REPOSITORY_FOLDER} is this repository.`;
  if (pin?.kind === 'galaxy') return `With the collection installed at ${wanted.tag}.`;
  return pin?.kind === 'submodule' ? `With the submodule checked out at ${wanted.tag}.` : undefined;
}

function withPlaybook({ cwd, argv }: PlaybookCommand, name: 'cluster' | 'scale'): PlaybookCommand {
  return {
    cwd,
    argv: argv.map((word) =>
      word.replace(/^(kubernetes_sigs\.kubespray\.)?upgrade[-_]cluster(?=(?:\.yml)?$)/, `$1${name}`),
    ),
  };
}

/** upgrade-cluster.yml neither adds a node nor removes one. */
function forHosts(
  { earlier, declared, start, wanted }: Comparison,
  upgrade: PlaybookCommand,
): { command?: PlaybookCommand; notes: string[] } {
  const [was, now] = [earlier?.settings, declared.settings];
  if (!was?.hasHosts || !now.hasHosts) return { command: upgrade, notes: [] };
  const { added, removed, playbook } = hostChanges(was, now);
  if (added.length + removed.length === 0) return { command: upgrade, notes: [] };

  const kept = was.variables.among(was.clusterHosts, now.clusterHosts);
  const written = (settings: Settings, name: string): Value[] =>
    kept.map((host) => settings.variables.definitionsFor(host, name).at(-1)?.value ?? null);
  const isHostsOnly =
    sameState(start, wanted) &&
    [...new Set([...was.names(), ...now.names()])].every((name) => sameValue(written(was, name), written(now, name)));
  const notes = [
    removed.length > 0 &&
      `Before merging, take ${listWords(removed)} out with remove-node.yml, which needs the host in the inventory.`,
    added.length > 0 &&
      !isHostsOnly &&
      `This does not add ${listWords(added)}: that takes ${playbook}.yml, best in a change of its own.`,
    added.some((host) => now.hosts('etcd').includes(host)) &&
      "For a new etcd member, follow Kubespray's docs/operations/nodes.md.",
  ].flatMap((note) => note || []);
  if (!isHostsOnly) return { command: upgrade, notes };
  return { command: added.length > 0 ? withPlaybook(upgrade, playbook) : undefined, notes };
}

/** What to run once the change is merged. A cluster that does not exist yet is installed, not upgraded. */
export function nextCommand(comparison: Comparison, upgrade: PlaybookCommand, isNew: boolean): NextCommand {
  const { command, notes } = isNew
    ? { command: withPlaybook(upgrade, 'cluster'), notes: [] }
    : forHosts(comparison, upgrade);
  const waits =
    comparison.prepared?.waiting &&
    `\`kplan apply --cluster ${shellWord(comparison.declared.inventory.view.cluster.name)}\` adds its Kubernetes version to this run when its turn comes.`;
  const all = [waits, ...notes, ...(command ? [folderNote(comparison, command), secretsNote(command)] : [])];
  return { command, commandNote: all.filter(Boolean).join(' ') || undefined };
}
