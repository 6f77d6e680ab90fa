import { TASK_CHOICES } from './ansible-arguments.js';
import type { Ansible } from './ansible.js';
import type { RunContext } from './request.js';
import { command, type Step } from './runbook.js';

/** A run can end well and still lose the pod network or DNS. A split run is tested after its first workers too. */
export function withTrafficTests({ runFolder }: RunContext, ansible: Ansible, steps: readonly Step[]): Step[] {
  const path = `${runFolder}/traffic.yml`;
  const first = steps.findIndex(({ id }) => id.startsWith('workers-'));
  const isSplit = first >= 0 && first < steps.length - 1;
  const test = (id: string, notes: string[]): Step => ({
    id,
    title: 'Test the traffic between pods, and DNS',
    notes,
    actions: [
      command(['kplan', 'runbook', '--format', 'traffic-playbook'], { output: path }),
      ansible.play(ansible.path(path), [], ['--limit', ...TASK_CHOICES]),
    ],
    repeat: 'once',
    skippable: true,
    ifItFails:
      "Upgrade no more nodes. Look at the network plugin's pods and at CoreDNS. If you test it another way, pass --skip traffic.",
  });
  const what = 'It starts a pod with the pause image on up to three nodes, and removes them.';
  if (!isSplit)
    return [...steps, test('traffic', [`${what} With \`--batch-size\` it also runs after the first workers.`])];
  return [...steps.toSpliced(first + 1, 0, test('traffic-early', [what])), test('traffic', [])];
}
