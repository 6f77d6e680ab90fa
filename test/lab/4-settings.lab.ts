import { join } from 'node:path';
import { expect, test } from 'vitest';
import { INVENTORY, KUBESPRAY, NODES, REPOSITORY, TO } from './layout.js';
import { put } from './programs.js';
import { waitUntilSettled } from './steps/cluster.js';
import { ask, CLONE, rehearse } from './steps/kplan.js';
import { commit } from './steps/operator.js';
import { gatherFacts, probe } from './steps/probe.js';
import { startLab } from './steps/start.js';

const KUBELET_CONFIG = '/etc/kubernetes/kubelet-config.yaml';

test("a worker's setting is applied by review's command, and changes what review and rehearse said", async () => {
  const lab = await startLab('upgraded');
  await waitUntilSettled(lab);
  put(join(INVENTORY, 'host_vars/node2.yml'), 'kubelet_max_pods: 90\n');
  const [review] = (await ask(lab, 'review', '--base', 'HEAD', ...CLONE)).clusters;
  expect(review!.settingChanges).toMatchObject([
    { variable: 'kubelet_max_pods', files: [KUBELET_CONFIG], restarts: ['kubelet'] },
  ]);
  await commit(lab, 'Fewer pods on node2');
  const { changes } = await rehearse('--facts', await gatherFacts(lab));
  expect(changes).toMatchObject([{ hosts: ['node2'], path: KUBELET_CONFIG, restarts: ['kubelet'] }]);

  const contents = (): ReturnType<typeof probe>[] => NODES.map((node) => probe(lab, node));
  const before = await Promise.all(contents());
  for (const command of [review!.commandBefore, review!.command]) {
    const argv = command?.argv.map((word) => word.replace(/^\/repo\b/, REPOSITORY));
    if (argv) await lab.start(argv, { cwd: KUBESPRAY }).succeeds();
  }
  const after = await Promise.all(contents());

  const restarted = after.map(({ started }, node) =>
    Object.keys(started).filter((name) => started[name] !== before[node]!.started[name]),
  );
  // On node1, no file calls for it: `rehearse` says that every run restarts the control plane's kubelets.
  expect(restarted).toEqual([['kubelet'], ['kubelet']]);
  const added = after[1]!.files[KUBELET_CONFIG]!.filter((line) => !before[1]!.files[KUBELET_CONFIG]!.includes(line));
  expect(added.map((line) => `+${line}`)).toEqual(changes[0]!.diff.match(/^\+.*/gm));
  await waitUntilSettled(lab);
  expect(await lab.run('kubectl', 'get', 'node', 'node2', '--output=jsonpath={.status.capacity.pods}')).toBe('90');
  expect(await ask(lab, 'verify', '--record')).toMatchObject({ verdict: 'pass', expected: TO, recorded: true });
});
