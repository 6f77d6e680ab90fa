import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { relocateArguments, withoutOptions } from '../../../ansible/arguments.js';
import { readSnapshotFiles } from '../../../live/snapshot/file.js';
import type { ProbedHost } from '../../../live/snapshot/snapshot.js';
import { KplanError, messageOf, systemCode } from '../../../model/errors.js';
import { inPrivateFolder } from '../../../model/private-folder.js';
import { starOut } from '../../../model/secret-shapes.js';
import type { Position } from '../../../position/position.js';
import { INVENTORY, playbookCall } from '../../../run/command.js';
import { type Invocation, playbookFolder } from '../../../run/playbook-folder.js';
import { readPlaybook } from '../../../workspace/playbooks.js';

/** They choose among Kubespray's tasks or hosts. */
const LEFT_OUT = ['--tags', '--skip-tags', '--start-at-task', '--limit'] as const;

function cannotStart(error: unknown): never {
  const cause = systemCode(error) === 'ENOENT' ? 'is not on PATH' : `could not be started (${messageOf(error)})`;
  throw new KplanError(
    'missing-program',
    `--nodes needs ansible-playbook, which ${cause}. \`kplan snapshot --format playbook\` prints the playbook, to run elsewhere.`,
  );
}

/** Runs kplan's own playbook with the inventory, the folder and the arguments that the upgrade will have. */
export function probeHosts(
  { declared, before }: Position,
  invocation: Invocation,
  ansibleArgs: readonly string[],
): Promise<ProbedHost[]> {
  const { view } = declared.inventory;
  const { environment, inventory, args } = playbookCall(
    view,
    declared.inventory.at(before.release, before.kubeVersion),
    invocation,
  );
  if (inventory.includes(INVENTORY))
    throw new KplanError('no-inventory', '--nodes needs a hosts file. Pass it with -i.');
  const { folder = '.', fromFolder } = playbookFolder(view, invocation);
  return inPrivateFolder('nodes', async (own, signal) => {
    const [playbook, answers] = [join(own, 'nodes.yml'), join(own, 'nodes.json')];
    writeFileSync(playbook, readPlaybook('nodes.yml'));
    const argv = [
      ...inventory,
      playbook,
      ...withoutOptions(args, LEFT_OUT),
      ...relocateArguments(ansibleArgs, fromFolder),
    ];
    const child = spawn('ansible-playbook', argv, {
      cwd: resolve(invocation.cwd, folder),
      // The few facts that it gathers must not stand in a cache for all of them.
      env: { ...process.env, ...environment, ANSIBLE_CACHE_PLUGIN: 'memory', ANSIBLE_NOCOLOR: '1' },
      stdio: ['inherit', 'pipe', 'pipe'],
      signal,
    });
    const [output, errors] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close').catch(cannotStart),
    ]);
    if (existsSync(answers)) return (await readSnapshotFiles([answers])).hosts;
    const cause = /^(?:ERROR!|\[ERROR\]:|ansible-playbook: error:|fatal:) (.*)/m.exec(
      `${errors}\n${output.split(/^TASK /m).at(-1)}`,
    )?.[1];
    throw new KplanError(
      'ansible-inventory-failed',
      `ansible-playbook brought no answers from the nodes: ${starOut(cause ?? 'no host was in its play.').slice(0, 300)}`,
    );
  });
}
