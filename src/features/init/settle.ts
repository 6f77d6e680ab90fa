import { posix } from 'node:path';
import { isReleaseTag } from '../../catalog/refs.js';
import { finding, type Finding } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import { attempt, KplanError } from '../../model/errors.js';
import { describeState } from '../../model/state.js';
import { parseKubeVersion } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { PlanRequest } from '../../plan/request.js';
import { doubtAboutVersion, findPosition, type Position } from '../../position/position.js';
import { releaseHints, releasesThatFit } from '../../position/unknown-release.js';
import type { Cluster } from '../../repository/cluster.js';
import { sniffFolder } from '../../repository/discovery/hosts-files.js';
import { folderOf } from '../../repository/files/paths.js';
import { notAccepted } from '../../route/rules.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Ask } from './questions.js';

// Settles what discovery left open about one cluster, by the flags or by asking.

/** Which files are its inventory. */
export async function settleInventory(
  { repository }: Workspace,
  cluster: Cluster,
  ask: Ask | undefined,
): Promise<Cluster> {
  if (!ask || repository.config.file !== undefined) return cluster;
  const { findings, tree } = await repository.view(cluster);
  let { inventory } = cluster;
  const [source = '.'] = inventory;
  if (findings.some(({ code, severity }) => code === 'hosts-file-chosen' && severity === 'warning')) {
    const folder = folderOf(tree, source);
    const names = sniffFolder(tree, folder).flatMap(({ path, hasHosts }) => (hasHosts ? posix.basename(path) : []));
    const text = `Which file in ${folder} do you pass to -i: ${listWords(names, 10, 'or')}?`;
    const name = await ask({
      text,
      suggestion: posix.basename(source),
      refuse: (answer) => (names.includes(answer) ? undefined : 'Type one of those names.'),
    });
    inventory = [posix.join(folder, name ?? posix.basename(source))];
  }
  const groupVars = findings.find(({ code }) => code === 'parent-vars-not-read')?.file;
  if (groupVars !== undefined) {
    const text = `Does the playbook command of ${cluster.name} also load ${groupVars}? yes or no`;
    const answer = await ask({
      text,
      suggestion: 'no',
      refuse: (typed) => (/^(?:y|yes|n|no)$/i.test(typed) ? undefined : 'Type yes or no.'),
    });
    const parent = posix.dirname(groupVars);
    // The folder itself would load every inventory below it.
    const [file] = sniffFolder(tree, parent).filter(({ hasHosts, forKubespray }) => hasHosts || forKubespray);
    if (/^y/i.test(answer ?? '') && !file)
      throw new KplanError(
        'usage',
        `${parent} has no hosts file to load its variables with. Pass each -i of your playbook command to \`kplan init\`.`,
      );
    if (/^y/i.test(answer ?? '') && file) inventory = [file.path, ...inventory];
  }
  return inventory === cluster.inventory ? cluster : { ...cluster, inventory };
}

async function askRelease({ knowledge, view, cache }: PlanRequest, ask: Ask): Promise<string | undefined> {
  const inventory = new ClusterInventory(knowledge, view, cache);
  const hints = releaseHints(inventory);
  const fitting = releasesThatFit(inventory)?.releases.map(({ tag }) => tag) ?? [];
  const clues = [
    view.pinProblem,
    ...hints.map(({ name, place }) => `${place} names ${name}.`),
    fitting.length > 0 && `Its kube_version fits ${listWords(fitting, 8)}.`,
  ];
  const tags = hints
    .map(({ name }) => name)
    .filter((name) => isReleaseTag(name) && (fitting.length === 0 || fitting.includes(name)));
  return ask({
    text: [...clues, `Which Kubespray tag did ${view.cluster.name} last run?`].filter(Boolean).join(' '),
    suggestion: tags.length === 1 ? tags[0] : undefined,
    refuse: (answer) =>
      knowledge.catalog.find(answer) && !/^v?\d+\.\d+$/i.test(answer)
        ? undefined
        : 'Type a whole tag, such as v2.28.1. `kplan catalog list` shows them.',
  });
}

function locate(request: PlanRequest): Position | KplanError {
  const position = attempt(() => findPosition(request), 'unknown-release', 'unknown-version');
  const doubt = position instanceof KplanError ? undefined : doubtAboutVersion(position);
  return doubt === undefined
    ? position
    : new KplanError('unknown-version', `${doubt}\nPass --from with the version that the cluster runs.`);
}

/** What it last ran, or why that is not known. */
export async function settleStart(given: PlanRequest, ask: Ask | undefined): Promise<Position | KplanError> {
  let request = given;
  let found = locate(request);
  if (ask && found instanceof KplanError && found.code === 'unknown-release') {
    request = { ...request, fromTag: await askRelease(request, ask) };
    found = locate(request);
  }
  const isDefault = !(found instanceof KplanError) && found.start.kubeVersionOrigin.source === 'default';
  if (ask && (found instanceof KplanError ? found.code === 'unknown-version' : isDefault)) {
    const from = await ask({
      text: `Which Kubernetes version does ${request.view.cluster.name} run? \`kubectl version\` shows it.`,
      suggestion: found instanceof KplanError ? undefined : found.start.kubeVersion,
      refuse: (answer) => (parseKubeVersion(answer) ? undefined : 'Type all three numbers, such as 1.32.8.'),
    });
    found = locate({ ...request, from });
  }
  return found;
}

/** Says where each half of a start came from, so that the user can check it. */
export function describeAssumption({ start, before, declared }: Position): Finding[] {
  if (start.basis !== 'assumed') return [];
  const { name } = declared.inventory.view.cluster;
  const refused = notAccepted(start.release, start.kubeVersion, before);
  return [
    finding('start-assumed', {
      cluster: name,
      severity: refused ? 'warning' : 'info',
      message: `${name} is taken to run ${describeState(start)}. Kubespray: ${start.tagOrigin.description}. Kubernetes: ${start.kubeVersionOrigin.description}.${refused ? ` ${refused.message}` : ''}`,
    }),
  ];
}
