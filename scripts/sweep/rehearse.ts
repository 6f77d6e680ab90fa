// Rehearses each group of options on each tag, and narrows every failure to its option. See docs/contributing/data.md.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { openCatalog } from '../../src/catalog/open.js';
import { minorOf } from '../../src/model/version.js';
import { plural } from '../../src/model/words.js';
import { openWorkspace } from '../../src/commands/workspace.js';
import type { RenderedFile } from '../../src/features/rehearse/driver.js';
import { rehearse } from '../../src/features/rehearse/rehearse.js';
import type { Finding } from '../../src/findings/finding.js';
import { reportOf } from '../../src/plan/summary.js';
import { type Group, GROUPS, hostsFile, nameOf, type Variables } from './groups.js';

const [clone, out, ...tags] = process.argv.slice(2);
if (!clone || !out || tags.length === 0) throw new Error('Usage: npm run sweep -- KUBESPRAY_CLONE OUT TAG...');
if (Object.keys(networkInterfaces()).length > 0) throw new Error('Run this in a sandbox that has no network.');
const [kubespray, results] = [resolve(clone), resolve(out)];

function oldestPatch(tag: string): string {
  return `${minorOf(openCatalog().load(tag).defaultKubeVersion)}.0`;
}

async function rehearseWith(
  tag: string,
  group: Group,
  options: readonly Variables[],
): Promise<{ failures: Finding[]; files: RenderedFile[]; known: Finding[] }> {
  const folder = mkdtempSync(join(tmpdir(), 'kplan-sweep-'));
  const sample = execFileSync('git', ['-C', kubespray, 'archive', `${tag}:inventory/sample`, 'group_vars']);
  execFileSync('tar', ['-x', '-C', folder], { input: sample });
  writeFileSync(join(folder, 'hosts.ini'), hostsFile(group));
  // Both files come last in their folder, and so outrank the sample's.
  for (const name of ['all', 'k8s_cluster'])
    writeFileSync(join(folder, `group_vars/${name}/zz.yml`), stringify(Object.assign({}, group.base, ...options)));
  process.chdir(folder);
  process.env.KPLAN_DATA_DIR = join(folder, 'data');
  const files: RenderedFile[] = [];
  // A run to a later patch has the plan judge this tag.
  const workspace = await openWorkspace({
    from: oldestPatch(tag),
    inventory: ['hosts.ini'],
    'from-tag': tag,
    'to-tag': tag,
    kubespray,
  });
  const result = await rehearse(workspace, { diff: false, progress: () => {}, onFiles: (all) => files.push(...all) });
  const known = reportOf((await workspace.plan(workspace.repository.select())).plan).findings;
  process.chdir(results);
  rmSync(folder, { recursive: true });
  for (const { message } of result.notChecked.filter(({ affectsVerdict }) => affectsVerdict))
    console.log(`${tag}, not checked: ${message}`);
  return { failures: result.findings.filter(({ upstream }) => upstream !== undefined), files, known };
}

/** The same failure on another tag has another line number. */
function keyOf({ code, upstream, message }: Finding): string {
  return `${code} ${upstream?.replace(/:\d+$/, '')} ${/"[^"]*"/.exec(message)?.[0]}`;
}

/** Tries the option that the finding names, then halves. Several remain where it takes them together. */
async function narrow(tag: string, group: Group, failure: Finding, options: Variables[]): Promise<Variables[]> {
  if (options.length <= 1) return options;
  const named = options.filter((option) => Object.hasOwn(option, failure.variable ?? ''));
  const half = options.length >> 1;
  for (const part of [...(named.length > 0 ? [named] : []), options.slice(0, half), options.slice(half)]) {
    const { failures } = await rehearseWith(tag, group, part);
    if (failures.some((each) => keyOf(each) === keyOf(failure))) return narrow(tag, group, failure, part);
  }
  return options;
}

mkdirSync(results, { recursive: true });
const causes = new Map<string, Variables[]>();
for (const tag of tags) {
  for (const [name, group] of Object.entries(GROUPS)) {
    const file = join(results, `${tag} ${name}.json`);
    if (existsSync(file)) continue;
    const { failures, files, known } = await rehearseWith(tag, group, group.options);
    for (const failure of failures) {
      const entry = known.find(({ variable }) => variable !== undefined && variable === failure.variable);
      if (entry) {
        console.log(`${tag} ${name}: confirms ${entry.code}`);
        continue;
      }
      const cause = causes.get(keyOf(failure)) ?? (await narrow(tag, group, failure, group.options));
      causes.set(keyOf(failure), cause);
      console.log(`${tag} ${name}, with ${nameOf(cause)}: ${failure.message}`);
    }
    console.error(`${tag} ${name}: ${plural(files.length, 'file')}, ${plural(failures.length, 'failure')}`);
    writeFileSync(file, JSON.stringify({ tag, group: name, files }));
  }
}
