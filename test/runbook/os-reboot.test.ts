import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readPlaybook } from '../../src/workspace/playbooks.js';
import { read, write } from '../support/files.js';
import { findProgram } from '../support/programs.js';
import { scratch } from '../support/scratch.js';
import { playLocally, writeProgram } from './real-ansible.js';

// The conditions around packages and reboots, with each module that would touch this machine taken out of the playbook.

const STAND_IN = `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        module = self._task.args['module']
        if module == 'setup': return {'ansible_facts': {'pkg_mgr': task_vars['manager']}}
        if module == 'stat': return {'stat': {'exists': task_vars['needs'] == 'reboot'}}
        with open(task_vars['bin_dir'] + '/calls', 'a') as calls: calls.write(module + '\\n')
        return {'changed': True, 'rebooted': module == 'reboot'}
`;

// After a reboot the node first shows Ready with its old boot ID.
const KUBECTL = `cd "\${0%/*}"
[[ $3 == get ]] || { [[ $4 == --help ]] || echo "$3" >> calls; exit; }
boot=old
if grep -q stale calls; then boot=new; elif grep -q reboot calls; then echo stale >> calls; fi
echo '{"spec":{},"status":{"conditions":[{"type":"Ready","status":"True"}],"nodeInfo":{"bootID":"'$boot'"}}}'`;

const DNF = { reboot: 'echo Reboot is required; exit 1', nothing: 'exit 0', plugin: 'exit 1' };
const HARMLESS = ['command', 'set_fact', 'debug', 'assert', 'pause', 'fail', 'group_by', 'block', 'tasks'];

function withStandIns(task) {
  const module = ['setup', 'stat', 'apt', 'package', 'reboot'].find((name) => name in task);
  if (module) return { ...task, [module]: undefined, stand_in: { module } };
  expect(HARMLESS.some((name) => name in task)).toBe(true);
  const inner = ['tasks', 'block', 'rescue'].flatMap((key) => (task[key] ? [[key, task[key].map(withStandIns)]] : []));
  return { ...task, ...Object.fromEntries(inner), ...(task.delay && { delay: 0 }) };
}

test.skipIf(!findProgram('ansible-playbook')).each([
  ['apt', 'reboot', 0, 'cordon drain apt reboot stale uncordon'],
  ['apt', 'nothing', 0, 'cordon drain apt uncordon'],
  ['dnf', 'reboot', 0, 'cordon drain package reboot stale uncordon'],
  ['dnf', 'nothing', 0, 'cordon drain package uncordon'],
  ['dnf', 'plugin', 2, 'cordon drain package'],
  ['zypper', 'nothing', 2, ''],
])('a node with %s that needs: %s', async (manager, needs, expected, calls) => {
  const cwd = scratch({
    'os.yml': JSON.stringify(parse(readPlaybook('os-update.yml')).map(withStandIns)),
    'action_plugins/stand_in.py': STAND_IN,
    calls: '',
  });
  write(cwd, { 'hosts.ini': `[kube_control_plane]\ncp manager=${manager} needs=${needs} bin_dir=${cwd}\n` });
  writeProgram(cwd, 'kubectl', KUBECTL);
  writeProgram(cwd, 'dnf', DNF[needs]);
  const PATH = `${cwd}${delimiter}${process.env.PATH}`;
  const { status, output } = await playLocally(cwd, ['-i', 'hosts.ini', 'os.yml'], { PATH });
  expect([status, read(cwd, 'calls').trim().replaceAll('\n', ' ')], output).toEqual([expected, calls]);
});
