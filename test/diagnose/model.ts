import { stringify } from 'yaml';
import type { Files } from '../support/files.js';

// Playbooks with the names of Kubespray's plays and tasks. They only print, and note each drain in their own folder.

export const STATES = ['--from-tag', 'v2.29.1', '--from', '1.33.4', '--to-tag', 'v2.30.0', '--to', '1.34.3'];
export const BUDGET = `error when evicting pods/"web-1" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`;
export const TOKEN = 'abcdef.0123456789abcdef';

export function inventory(workers = ['w1', 'w2', 'w3'], variables = '', controlPlane = ['cp1']): Files {
  const local =
    'ansible_connection=local\nansible_become=false\nansible_python_interpreter="{{ ansible_playbook_python }}"';
  const groups = { kube_control_plane: controlPlane, etcd: controlPlane, kube_node: workers };
  const sections = Object.entries(groups).map(([group, hosts]) => `[${group}]\n${hosts.join('\n')}\n`);
  return {
    'inventory/c/hosts.ini': `${sections.join('\n')}\n[all:vars]\n${local}\n`,
    'inventory/c/group_vars/all.yml': `kube_version: 1.34.3\n${variables}`,
  };
}

const say = (name: string, more = {}) => ({ name, debug: { msg: name }, ...more });
const change = (name: string, more = {}) => say(name, { changed_when: true, ...more });
const onFirst = { delegate_to: "{{ groups['kube_control_plane'][0] }}" };

const ROLES = {
  'kubernetes/preinstall': [
    { name: 'Ignored', command: '{{ item }}', loop: ['false', 'true'], ignore_errors: true, run_once: true },
    { block: [{ name: 'Rescued', fail: { msg: 'No space left on device' } }], rescue: [say('Rescue')] },
    { name: 'Print a log', debug: { msg: 'fatal: [w9]: FAILED! => no\nPLAY RECAP ****' }, run_once: true },
  ],
  etcd: [change('Restart etcd')],
  'upgrade/pre-upgrade': [
    say('See if node is in ready state', onFirst),
    say('See if node is schedulable', onFirst),
    {
      ...onFirst,
      block: [
        change('Cordon node'),
        {
          name: 'Drain node',
          shell: `{% if inventory_hostname == blocked | default('') %}printf '%s\\n' "$TEXT" >&2; false{% else %}echo {{ inventory_hostname }} >> {{ playbook_dir }}/drains{% endif %}`,
          environment: { TEXT: `${BUDGET} --token ${TOKEN}` },
          register: 'result',
          until: 'result.rc == 0',
          retries: 1,
          delay: 0,
        },
      ],
      rescue: [change('Set node back to schedulable'), { name: 'Fail after rescue', fail: { msg: 'Failed to drain' } }],
    },
  ],
  'kubernetes/node': [
    change('Install | Copy kubelet binary from download dir'),
    { name: 'Enable kubelet', debug: { msg: '{{ wrong }}' }, when: 'inventory_hostname == broken | default("")' },
  ],
  'kubernetes/control-plane': [
    say('Kubeadm | Check api is up'),
    { name: 'Kubeadm | Upgrade first control plane node to 1.34.3', command: 'sleep {{ kubeadm_takes | default(0) }}' },
  ],
  'upgrade/post-upgrade': [change('Uncordon node', onFirst)],
};

const play = (name: string, hosts: string, more: object) => ({
  name,
  hosts,
  gather_facts: false,
  any_errors_fatal: true,
  ...more,
});
const start = play('Check Ansible version', 'all', { tasks: [say('Check Ansible', { run_once: true })] });
const turn = (...roles: string[]) => ['upgrade/pre-upgrade', 'kubernetes/node', ...roles, 'upgrade/post-upgrade'];

export const KUBESPRAY: Files = {
  'kubespray/ansible.cfg': '[defaults]\ndisplay_skipped_hosts = no\n',
  'kubespray/playbooks/facts.yml': stringify([start]),
  'kubespray/upgrade-cluster.yml': stringify([
    start,
    play('Prepare nodes for upgrade', 'all', { roles: ['kubernetes/preinstall'] }),
    play('Install etcd', 'etcd', { roles: ['etcd'] }),
    play('Handle upgrades to control plane components first to maintain backwards compat.', 'kube_control_plane', {
      serial: 1,
      roles: turn('kubernetes/control-plane'),
    }),
    play('Finally handle worker upgrades, based on given batch size', 'kube_node', { serial: 1, roles: turn() }),
    play('Install Kubernetes apps', 'kube_control_plane', { tasks: [say('Apps')] }),
  ]),
  ...Object.fromEntries(
    Object.entries(ROLES).map(([role, tasks]) => [
      `kubespray/roles/${role}/tasks/main.yml`,
      stringify(tasks, { aliasDuplicateObjects: false }),
    ]),
  ),
};
