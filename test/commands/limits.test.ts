import { expect, test } from 'vitest';
import { judge } from '../support/in-process.js';
import { clusterFiles, galaxyPin, HOSTS, VARS } from '../support/planning.js';
import { scratch } from '../support/scratch.js';

const HOSTS_FILE = 'inventory/prod/hosts.ini';
const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('');

test.each<[string, string, () => string]>([
  [HOSTS_FILE, 'group variables', () => `${HOSTS}[all:vars]\n${lines(20_001, (at) => `v${at}=1\n`)}`],
  [HOSTS_FILE, 'lines', () => HOSTS + '#\n'.repeat(400_001)],
  [HOSTS_FILE, 'hosts, groups and variables', () => `w[1:9000] ${lines(50, (at) => `v${at}=1 `)}\n${HOSTS}`],
  [HOSTS_FILE, 'groups', () => HOSTS + lines(20_001, (at) => `[g${at}]\n`)],
  [VARS, 'in double quotes', () => `a: &a 1\n${lines(3000, (at) => `v${at}: "${'x'.repeat(800)}"\n`)}`],
  ['kplan.yaml', 'keys and list items', () => `version: 1\nwaivers:\n${'- a\n'.repeat(150_001)}`],
  ['.kplan-state.yaml', 'keys and list items', () => `version: 1\nclusters:\n${lines(150_001, (at) => `  c${at}:\n`)}`],
  ['.kplan-state.yaml', 'larger than 8 MiB', () => `version: 1\n#${'x'.repeat(9 << 20)}`],
  ['ansible.cfg', 'larger than 1 MiB', () => `[defaults]\n${'a=1\n'.repeat(300_000)}`],
  ['facts/cp1', 'larger than 8 MiB', () => ' '.repeat(9 << 20)],
])('%s is refused for its %s', async (file, cause, text) => {
  const folder = scratch({
    ...galaxyPin('v2.30.0'),
    ...clusterFiles(''),
    'facts/w1': '{"ansible_kernel": "6.8.0"}',
    [file]: text(),
  });
  const { json } = await judge(folder, 'path --facts facts');
  expect(json.error).toMatchObject({ code: 'limit-exceeded', message: expect.stringContaining(cause) });
  expect(json.error.message).toContain(file);
});
