import { changeBetween, LEADING } from '../../inventory/changes.js';
import type { Settings } from '../../inventory/settings.js';
import { shellWord } from '../../model/shell.js';
import { sameState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { changeSinceRun } from '../../position/change.js';
import { secretsNote } from '../../render/plan-words.js';
import type { PlaybookCommand } from '../../run/command.js';
import { hostChanges } from '../../run/host-changes.js';
import { drainsOf } from '../../run/judge-run.js';
import { withPlaybook } from '../../run/other-playbook.js';
import { KUBESPRAY_DIR, leadingPin } from '../../run/playbook-folder.js';
import type { Limit } from './limit.js';
import type { Comparison } from './read-cluster.js';
import type { ClusterReview } from './result.js';
import { REPOSITORY_FOLDER, type ReviewedRun } from './run-review.js';

export type NextCommand = Pick<ClusterReview, 'command' | 'commandBefore' | 'commandNote' | 'drains'>;

function folderNote({ declared, wanted }: Comparison, { cwd }: PlaybookCommand): string | undefined {
  const pin = leadingPin(declared.inventory.view.pins);
  if (pin?.kind === 'image')
    return `In the image ${pin.image ?? 'of Kubespray'} at ${wanted.tag}, with this repository mounted at ${REPOSITORY_FOLDER}.`;
  if (cwd === KUBESPRAY_DIR)
    return `${KUBESPRAY_DIR} is a Kubespray checkout at ${wanted.tag}, and ${REPOSITORY_FOLDER} is this repository.`;
  if (pin?.kind === 'galaxy') return `With the collection installed at ${wanted.tag}.`;
  return pin?.kind === 'submodule' ? `With the submodule checked out at ${wanted.tag}.` : undefined;
}

/** upgrade-cluster.yml neither adds a node nor removes one. */
function forHosts(
  { earlier, declared, start, wanted }: Comparison,
  upgrade: PlaybookCommand,
): { command?: PlaybookCommand; notes: string[] } {
  const [was, now] = [earlier?.settings, declared.settings];
  if (!was?.hasHosts || !now.hasHosts) return { command: upgrade, notes: [] };
  const { added, removed, playbook } = hostChanges(was, now);
  const [joining, leaving] = [
    [now, was],
    [was, now],
  ].map(([side, other]) =>
    LEADING.filter((group) => side!.variables.outside(side!.hosts(group), other!.hosts(group)).length > 0),
  );
  if (added.length + removed.length + joining!.length === 0) return { command: upgrade, notes: [] };
  const isHostsOnly = sameState(start, wanted) && changeBetween(was, now).variables.length === 0;
  const joins = added.length + joining!.length > 0;
  const notes = [
    removed.length > 0 &&
      `Before merging, take ${listWords(removed)} out with remove-node.yml, which needs the host in the inventory.`,
    joins &&
      !isHostsOnly &&
      `This does not add ${listWords(added) || 'a member'}: that takes ${playbook}.yml, best in a change of its own.`,
    joining!.includes('kube_control_plane') && 'Afterwards restart the nginx-proxy pod on each worker.',
    [...joining!, ...leaving!].includes('etcd') &&
      "Then correct --etcd-servers of each API server, as in Kubespray's docs/operations/nodes.md.",
  ].flatMap((note) => note || []);
  if (!isHostsOnly) return { command: upgrade, notes };
  // The members that stay still list the one that went.
  const name = leaving!.includes('etcd') ? 'cluster' : joins ? playbook : undefined;
  return { command: name && withPlaybook(upgrade, name), notes };
}

function limited({ cwd, argv }: PlaybookCommand, { pattern, hosts }: Limit, settings: Settings): NextCommand {
  const facts = argv.map((word) =>
    word === 'upgrade-cluster.yml' ? (settings.release.playbooks.facts ?? word) : word,
  );
  return {
    commandBefore: { cwd, argv: facts },
    command: { cwd, argv: [...argv, '--limit', pattern] },
    drains: drainsOf(settings, hosts),
  };
}

/** For a change that asks for nothing that the nodes lack. */
export function noCommand(comparison: Comparison): NextCommand {
  const isPending = comparison.witness === 'record' && changeSinceRun(comparison) !== undefined;
  return {
    command: null,
    commandNote: `Nothing to run: no node changes.${isPending ? ' An earlier change is still pending.' : ''}`,
  };
}

/** What to run once the change is merged. A cluster that does not exist yet is installed, not upgraded. */
export function nextCommand(comparison: Comparison, { run, limit }: ReviewedRun, isNew: boolean): NextCommand {
  const { command, notes } = isNew
    ? { command: withPlaybook(run.command, 'cluster'), notes: [] }
    : forHosts(comparison, run.command);
  const waits =
    comparison.prepared?.waiting &&
    `\`kplan apply --cluster ${shellWord(comparison.declared.inventory.view.cluster.name)}\` adds its Kubernetes version to this run when its turn comes.`;
  const all = [waits, ...notes, ...(command ? [folderNote(comparison, command), secretsNote(command)] : [])];
  const commandNote = all.filter(Boolean).join(' ') || undefined;
  if (command !== run.command) return { command: command ?? null, commandNote };
  return {
    ...(limit ? limited(command, limit, comparison.declared.settings) : { command, drains: run.drains }),
    commandNote,
  };
}
