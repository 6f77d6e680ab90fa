import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { isRead } from '../../src/catalog/release.js';
import { commit, write } from '../support/files.js';
import { judge } from '../support/in-process.js';
import { catalog } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratchRepository } from '../support/scratch.js';
import { HOSTS, rehearse, sampleOf, SANDBOX } from './sandbox.js';

// The rehearsal is the judge of what `review` and `lint` say without Ansible.

const [SEED, ACTIVE, IDLE, AT_ONCE] = [25, 20, 40, 4];

/** Another value of the same kind. Free text is left out, as few texts may be just anything. */
function another(value: unknown) {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 1;
  return /^\d+(?:[smh]|[MG]i?)$/.test(String(value)) ? `1${String(value)}` : undefined;
}

async function review(tag: string, values: object) {
  const folder = scratchRepository({ 'hosts.ini': HOSTS, 'kplan.yaml': `version: 1\nkubespray: ${tag}\n` });
  write(folder, { 'group_vars/all.yml': stringify(values) });
  return (await judge(folder, 'review --base main')).json.clusters[0].settingChanges;
}

const changesOf = (tag: string, values: object) =>
  rehearse({ from: tag, tag, variables: stringify(values), committed: true }).changes;
const isNamed = (path: string, pattern: string) =>
  new RegExp(`^${pattern.replace(/[.+]/g, '\\$&').replaceAll('*', '.*')}$`).test(path);

describe.skipIf(!SANDBOX || !KUBESPRAY_CLONE)('against a rehearsal', { timeout: 1_800_000 }, () => {
  test.each(['v2.26.0', 'v2.28.1', 'v2.31.0'])('review names all that settings of %s change', async (tag) => {
    const release = catalog.load(tag);
    const all = Object.entries(release.defaults).flatMap(([name, value]) =>
      isRead(release, name) && !release.roleVars.includes(name) && another(value) !== undefined
        ? [[name, another(value)]]
        : [],
    );
    const [drawn] = fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: SEED, numRuns: 1 });
    const [active, idle] = [[], []];
    for (const entry of drawn) {
      if (active.length >= ACTIVE && idle.length >= IDLE) break;
      const [change] = await review(tag, Object.fromEntries([entry]));
      (change.idle ? idle : active).push(entry);
    }
    // Together they may switch one another on, and those are then judged as active.
    const quiet = Object.fromEntries(idle.slice(0, IDLE));
    const stillIdle = (await review(tag, quiet))
      .filter((each) => each.idle)
      .map(({ variable }) => [variable, quiet[variable]]);
    expect(stillIdle.length).toBeGreaterThan(IDLE / 2);
    expect.soft(changesOf(tag, Object.fromEntries(stillIdle)).map(({ path }) => path)).toEqual([]);

    const [named, unchanged] = [[], []];
    for (let at = 0; at < ACTIVE; at += AT_ONCE) {
      const values = Object.fromEntries(active.slice(at, at + AT_ONCE));
      const said = await review(tag, values);
      const [files, manifests, restarts] = ['files', 'manifests', 'restarts'].map((key) => [
        ...new Set(said.flatMap((each) => each[key])),
      ]);
      const seen = changesOf(tag, values).filter(({ change }) => change !== 'removed');
      const missed = seen.flatMap(({ path, restarts: own }) => [
        ...((path.startsWith('manifest ') ? manifests.length > 0 : files.some((each) => isNamed(path, each)))
          ? []
          : [path]),
        ...own.filter((each) => !restarts.includes(each)),
      ]);
      expect.soft(missed.join(), JSON.stringify(values)).toBe('');
      named.push(...files);
      unchanged.push(
        ...files
          .filter((each) => !seen.some(({ path }) => isNamed(path, each)))
          .map((each) => `${String(each)} (${said.find(({ files: own }) => own.includes(each)).variable})`),
      );
    }
    console.log(`${tag}: ${unchanged.length} of ${named.length} named files did not change\n${unchanged.join('\n')}`);
  });

  // Newer collections no longer have the short name.
  const withWholeNames = (text: string) => text.replaceAll('| ipaddr(', '| ansible.utils.ipaddr(');
  const lines = ['2.24', '2.25', '2.26', '2.27', '2.28', '2.29', '2.30', '2.31'].map((line) => catalog.find(line).tag);
  test.each(lines.slice(1).map((tag, at) => [lines[at], tag]))(
    'lint --fix on the sample of %s, carried to %s, changes no node',
    async (from, tag) => {
      const folder = scratchRepository({
        'hosts.ini': HOSTS,
        'kplan.yaml': `version: 1\nkubespray: ${from}\n`,
        ...Object.fromEntries(Object.entries(sampleOf(from)).map(([path, text]) => [path, withWholeNames(text)])),
      });
      expect((await judge(folder, `apply --to-tag ${tag}`)).json.outcome).toBe('written');
      expect((await judge(folder, 'record')).status).toBe(0);
      commit(folder);
      expect((await judge(folder, 'lint --fix')).json.fixed.removed.length).toBeGreaterThan(50);
      expect((await judge(folder, 'status')).json.clusters[0].pending).toBe(false);
      const { compared, changes } = rehearse({ tag, inRepository: folder });
      expect([compared, changes.map(({ path }) => path)]).toEqual([true, []]);
    },
  );
});
