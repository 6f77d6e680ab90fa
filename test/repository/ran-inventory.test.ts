import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyLineEdits, lineEdits } from '../../src/repository/ran/line-edits.js';
import { commit, type Files, git, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import {
  encrypted,
  HOSTS,
  merge,
  nodesAt,
  outside,
  PASSWORD,
  prod,
  prodFiles,
  RECORD,
  recordOf,
  replace,
  VARS,
} from '../support/prod.js';
import { scratch } from '../support/scratch.js';

const ALL = 'inventory/prod/group_vars/all.yml';

async function recorded(variables = '', files: Files = {}) {
  const folder = prod('v2.28.1', '1.32.8', variables, files);
  await judge(folder, 'init');
  merge(folder);
  return folder;
}

const append = (folder: string, file: string, text: string) =>
  write(folder, { [file]: `${read(folder, file)}${text}\n` });

/** All that is pending, or the gap that says why that is not known. */
async function changeIn(folder: string, flags = '') {
  const { json } = await judge(folder, `path ${flags}`);
  const gap = json.notChecked.find(({ code }) => code === 'inventory-not-recorded');
  return gap?.message ?? ['variables', 'hosts', 'files'].flatMap((key) => json.start.change?.[key] ?? []);
}

function cloneOf(folder: string, ...options: string[]) {
  const clone = scratch();
  git(folder, 'clone', '-q', '--no-local', '--single-branch', ...options, '.', clone);
  return clone;
}

describe('a merged change is pending', () => {
  test.each<[string, Files, string[]]>([
    ['a setting', { [ALL]: 'kubelet_max_pods: 200' }, ['kubelet_max_pods']],
    ['a component pin', { [ALL]: 'runc_version: 1.2.5' }, ['runc_version']],
    ["one host's setting", { 'inventory/prod/host_vars/w2.yml': 'kubelet_max_pods: 200' }, ['kubelet_max_pods']],
    ["one host's version", { 'inventory/prod/host_vars/w2.yml': 'kube_version: 1.33.4' }, ['kube_version']],
    ['a variable that feeds a setting', { [ALL]: 'own: 2' }, ['kubelet_event_record_qps']],
    ['one that feeds a setting which kplan cannot evaluate', { [ALL]: 'other: 2' }, ['dns_domain']],
    ['a vault that cannot be read', { [ALL]: encrypted('a: 1') }, [ALL]],
    ['a comment', { [ALL]: '# note' }, []],
    ['a default that is written out', { [ALL]: 'kubelet_max_pods: 110' }, []],
    ["the repository's own variable", { [ALL]: 'ticket: 7' }, []],
    ['a setting of the run itself', { [ALL]: 'drain_timeout: 60s' }, []],
    ['a setting that another outranks', { [ALL]: 'dns_min_replicas: 9' }, []],
  ])('%s', async (_, files, expected) => {
    const variables = `kubelet_event_record_qps: "{{ own | default(1) }}"\ndns_domain: "{{ lookup('pipe', other) }}"\ndns_min_replicas: 3`;
    const folder = await recorded(variables);
    commit(folder, files);
    commit(folder, { 'README.md': 'later' });
    expect(await changeIn(folder)).toEqual(expected);
    expect((await judge(folder, 'status')).json.clusters[0].pending).toBe(expected.length > 0);
  });

  test('a host, with the playbook that adds it', async () => {
    const folder = await recorded();
    replace(folder, HOSTS, 'w2\n', 'w2\nw3\n');
    commit(folder);
    const { json } = await judge(folder, 'path');
    expect(json.start.change.hosts).toEqual(['w3']);
    expect(json.runs[0].findings).toContainEqual(
      expect.objectContaining({ code: 'hosts-changed', remedy: expect.stringContaining('scale.yml') }),
    );
  });

  test('behind a link, and in extraVars', async () => {
    const folder = prod('v2.28.1', '1.32.8', '', {
      'common.yml': 'ntp_enabled: false',
      'passed.yml': 'dns_min_replicas: 2',
    });
    symlinkSync('../../../common.yml', join(folder, ALL));
    append(folder, 'kplan.yaml', "    extraVars: ['@passed.yml', kubelet_max_pods=120]");
    merge(folder);
    await judge(folder, 'init');
    expect(await changeIn(folder, '-e bin_dir=/opt/bin')).toEqual([]);
    replace(folder, 'kplan.yaml', '=120', '=130');
    commit(folder, { 'common.yml': 'ntp_enabled: true', 'passed.yml': 'dns_min_replicas: 3' });
    expect(await changeIn(folder)).toEqual(['dns_min_replicas', 'kubelet_max_pods', 'ntp_enabled']);
  });

  test('not an inventory that has moved, nor a vault that was encrypted again', async () => {
    const folder = await recorded('', { [ALL]: encrypted('ntp_enabled: true') });
    git(folder, 'mv', 'inventory/prod', 'inventory/main');
    replace(folder, 'kplan.yaml', 'inventory/prod', 'inventory/main');
    commit(folder);
    expect(await changeIn(folder)).toEqual([]);
    commit(folder, { 'inventory/main/group_vars/all.yml': encrypted('ntp_enabled: true') });
    expect(await changeIn(folder, `--vault-password-file ${outside(PASSWORD)}`)).toEqual([]);
  });

  test('not the -e that init keeps in kplan.yaml', async () => {
    const folder = prod('v2.28.1', '1.32.8');
    rmSync(join(folder, 'kplan.yaml'));
    merge(folder);
    await judge(folder, 'init --from-tag v2.28.1 -e kubelet_max_pods=120');
    expect(read(folder, 'kplan.yaml')).toContain('kubelet_max_pods=120');
    expect(await changeIn(folder)).toEqual([]);
  });
});

describe('a pending change of settings', () => {
  async function pending() {
    const folder = await recorded();
    append(folder, VARS, 'kubelet_max_pods: 200');
    merge(folder);
    return folder;
  }
  const runsOf = async (folder: string, line: string) =>
    (await judge(folder, line)).json.runs.map(({ kind, pending }) => `${kind} ${pending}`);

  test('runs alone, by the commands of its runbook', async () => {
    const folder = await pending();
    const { runs } = (await judge(folder, 'runbook --next')).json;
    const line = runs[0].execute.flatMap(({ commands }) => commands).find((each) => each.startsWith('kplan preflight'));
    const flags = line.replace(/^kplan | --before .*/g, '');
    const snapshot = `--snapshot ${outside(nodesAt('1.32.8'))}`;
    expect((await judge(folder, `${flags} ${snapshot}`)).json.run).toMatchObject({ kind: 'settings', pending: true });
    expect((await judge(folder, `verify --record ${snapshot}`)).json.recorded).toBe(true);
    expect(await changeIn(folder)).toEqual([]);
    expect((await judge(folder, 'status')).json.clusters[0].history).toMatchObject([{ kind: 'settings' }]);
  });

  test('goes with the upgrade that a flag names or apply prepares', async () => {
    const folder = await pending();
    expect(await runsOf(folder, 'path --to-tag v2.29.1')).toEqual(['upgrade false']);
    expect(await changeIn(folder, '--to-tag v2.29.1')).toEqual(['kubelet_max_pods']);
    expect((await run(folder, 'path')).stdout).toContain('take the change along with run 2 (kplan apply)');
    await judge(folder, 'apply');
    expect((await judge(folder, 'review --base main')).outcome).toBe('pass');
    expect((await runsOf(folder, 'path'))[0]).toBe('upgrade true');
  });

  test('stays pending when a prepared run is given up', async () => {
    const folder = await pending();
    await judge(folder, 'apply');
    git(folder, 'checkout', '-q', VARS, 'kplan.yaml');
    await judge(folder, 'record --from-tag v2.28.1 --from 1.32.8');
    expect(await changeIn(folder)).toEqual(['kubelet_max_pods']);
  });

  test('does not make verify pass for another state than was asked', async () => {
    const { json } = await judge(await pending(), `verify --to-tag v2.29.1 --snapshot ${outside(nodesAt('1.32.8'))}`);
    expect(json).toMatchObject({ verdict: 'fail', expected: { tag: 'v2.29.1' } });
  });
});

describe('the inventory that ran is found', () => {
  test.each(['committed', 'not committed'])('after a squash that hides it, where it was %s', async (how) => {
    const folder = await recorded();
    append(folder, VARS, 'kubelet_max_pods: 200');
    if (how === 'committed') commit(folder);
    await judge(folder, 'record');
    append(folder, VARS, 'ntp_enabled: true');
    commit(folder);
    git(folder, 'checkout', '-q', 'main');
    git(folder, 'merge', '--squash', 'change');
    commit(folder);
    expect(await changeIn(cloneOf(folder))).toEqual(['ntp_enabled']);
  });

  test('after a rebase onto a change of the same file', async () => {
    const folder = await recorded('a: 1\nb: 2\nc: 3\nd: 4');
    append(folder, VARS, 'kubelet_max_pods: 200');
    commit(folder);
    await judge(folder, 'record');
    commit(folder);
    git(folder, 'checkout', '-q', 'main');
    replace(folder, VARS, 'a: 1', 'ntp_enabled: true');
    commit(folder);
    git(folder, 'rebase', '-q', 'main', 'change');
    expect(await changeIn(cloneOf(folder))).toEqual(['ntp_enabled']);
  });

  test('after the whole history is squashed', async () => {
    const folder = await recorded();
    append(folder, VARS, 'kubelet_max_pods: 200');
    await judge(folder, 'record');
    git(folder, 'checkout', '-q', '--orphan', 'fresh');
    commit(folder);
    commit(folder, { [ALL]: 'ntp_enabled: true' });
    expect(await changeIn(cloneOf(folder))).toEqual(['ntp_enabled']);
  });

  test.each(['sha1', 'sha256'])('where init came before the first commit, with %s', async (hash) => {
    const folder = scratch(prodFiles('v2.28.1', '1.32.8'));
    git(folder, 'init', '-q', `--object-format=${hash}`);
    await judge(folder, 'init');
    expect(await changeIn(folder)).toEqual([]);
    commit(folder);
    append(folder, VARS, 'ntp_enabled: true');
    expect(await changeIn(folder)).toEqual(['ntp_enabled']);
  });

  test('where files were edited again before they were ever committed', async () => {
    const folder = scratch({ ...prodFiles('v2.28.1', '1.32.8', 'docker_password: Inv3nted'), [ALL]: 'own: 1\n' });
    git(folder, 'init', '-q');
    await judge(folder, 'init');
    append(folder, VARS, 'ntp_enabled: true');
    append(folder, ALL, 'kubelet_max_pods: 200');
    expect(await changeIn(folder)).toEqual(['kubelet_max_pods', 'ntp_enabled']);
    expect(git(folder, 'cat-file', '--batch', '--batch-all-objects')).not.toContain('Inv3nted');
  });

  test('where git changes the line ends', async () => {
    const folder = await recorded('', { '.gitattributes': '*.yml text eol=crlf' });
    write(folder, { [VARS]: 'kube_version: 1.32.8\r\nntp_enabled: true\r\n' });
    await judge(folder, 'record');
    expect(await changeIn(folder)).toEqual([]);
    commit(folder);
    commit(folder, { [ALL]: 'kubelet_max_pods: 200' });
    expect(await changeIn(folder)).toEqual(['kubelet_max_pods']);
  });
});

describe('where it cannot be had', () => {
  test('a shallow clone says so once the files have changed, and the command puts it right', async () => {
    const folder = await recorded();
    expect(await changeIn(cloneOf(folder, '--depth=1'))).toEqual([]);
    commit(folder, { [ALL]: 'ntp_enabled: true' });
    const clone = cloneOf(folder, '--depth=1');
    expect(await changeIn(clone)).toContain('git fetch --unshallow');
    expect((await judge(clone, 'status')).outcome).toBe('incomplete');
    git(clone, 'fetch', '-q', '--unshallow');
    expect(await changeIn(clone)).toEqual(['ntp_enabled']);
  });

  test('an old record says so, and the command puts it right', async () => {
    const folder = prod('v2.28.1', '1.32.8', '', recordOf('v2.28.1', '1.32.8'));
    expect(await changeIn(folder)).toContain('`kplan record --cluster prod`');
    await judge(folder, 'record --cluster prod');
    expect(await changeIn(folder)).toEqual([]);
  });
});

describe('secrets', () => {
  const places: [string, (secret: string) => Files][] = [
    ['a tracked file', (secret) => ({ [VARS]: `kube_version: 1.32.8\nexternal_openstack_password: ${secret}\n` })],
    ['a new file', (secret) => ({ [ALL]: `http_proxy: http://bob:${secret}@proxy.example.test\n` })],
    ['an ignored file', (secret) => ({ 'inventory/prod/group_vars/etcd.yml': `anything: ${secret}\n` })],
    ['a stray file', (secret) => ({ 'inventory/prod/group_vars/vault_pass': secret })],
    ['kplan.yaml', (secret) => prodFiles('v2.28.1', '1.32.8', '', `    extraVars: [docker_password=${secret}]\n`)],
  ];

  test.each(places)('the record is the same whatever secret %s holds that git does not', async (_, filesWith) => {
    const folder = await recorded('', { '.gitignore': 'etcd.yml' });
    const records = [];
    for (const secret of ['Inv3nted-one', 'Inv3nted-two']) {
      git(folder, 'checkout', '-q', RECORD);
      write(folder, filesWith(secret));
      await judge(folder, `record --at 2027-01-01 -e api_token=${secret}`);
      records.push(read(folder, RECORD));
      expect(await changeIn(folder)).toEqual([]);
    }
    expect(records[0]).toBe(records[1]);
  });

  test('the text of a file that git does not track stays out of it', async () => {
    const folder = await recorded();
    write(folder, { [ALL]: 'harmless_name: Inv3nted\n' });
    await judge(folder, 'record');
    expect(read(folder, RECORD)).not.toContain('Inv3nted');
  });

  test('one that ran before it was committed is known to change later', async () => {
    const folder = await recorded();
    append(folder, VARS, 'external_openstack_password: Inv3nted-one');
    await judge(folder, 'record');
    commit(folder);
    expect(await changeIn(folder)).toEqual([]);
    replace(folder, VARS, 'Inv3nted-one', 'Inv3nted-two');
    commit(folder);
    expect(await changeIn(folder)).toEqual(['external_openstack_password']);
  });
});

test('line edits lead from any text to any other', async () => {
  const text = fc
    .array(fc.constantFrom('', 'a', 'b', '@1,2', '+c', 'd\r'), { maxLength: 12 })
    .map((lines) => lines.join('\n'));
  await fc.assert(
    fc.asyncProperty(text, text, async (before, after) => {
      fc.pre(before !== after);
      expect(applyLineEdits(before, await lineEdits(before, after))).toBe(after);
    }),
    { seed: 23, numRuns: 300 },
  );
});
