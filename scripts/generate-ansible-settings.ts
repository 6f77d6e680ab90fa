// Asks the Ansible on PATH for the environment variable of each ansible.cfg setting, and writes data/ansible-settings.json.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AnsibleSettings } from '../src/knowledge/knowledge.js';
import { packageRoot, readShippedData } from '../src/model/package-root.js';

interface Setting {
  type?: string;
  ini?: { section: string; key: string }[];
  env?: { name: string; deprecated?: object }[];
}

type Settings = Record<string, Setting>;

const PLUGINS_IN_USE = { connection: 'ssh', become: 'sudo', cache: 'jsonfile', shell: 'sh', callback: 'default' };

const ask = (program: string, ...args: string[]): unknown => JSON.parse(execFileSync(program, args).toString());
const base = ask('ansible-config', 'list', '--format=json') as Settings;
const ofPlugins = Object.entries(PLUGINS_IN_USE).flatMap(([kind, name]) => {
  const page = ask('ansible-doc', '--json', '--type', kind, name) as Record<string, { doc: { options: Settings } }>;
  return Object.values(page).flatMap(({ doc }) => Object.values(doc.options));
});
// What other versions of Ansible have told is kept.
const result = readShippedData('ansible-settings.json') as AnsibleSettings;
for (const { type = '', ini = [], env = [] } of [...Object.values(base), ...ofPlugins]) {
  const variable = env.find(({ deprecated }) => !deprecated)?.name;
  if (variable === undefined) continue;
  for (const { section, key } of ini) result.variables[`${section}.${key}`] ??= variable;
  if (/path/.test(type) && !result.paths.includes(variable)) result.paths.push(variable);
}
writeFileSync(join(packageRoot, 'data/ansible-settings.json'), `${JSON.stringify(result, undefined, 2)}\n`);
