import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { read } from '../support/files.js';
import { judge } from '../support/in-process.js';
import { FIXTURES } from '../support/kplan.js';
import { scratchRepository } from '../support/scratch.js';

// What the lab's real nodes answered, held against the lab's inventory.

const INVENTORY = ['hosts.ini', 'group_vars/all/lab.yml', 'group_vars/k8s_cluster/k8s-cluster.yml'];
const RUN = '--from-tag v2.29.1 --from 1.33.4 --to-tag v2.30.0 --to 1.34.3';

function labRepository(kubeVersion = '1.33.4') {
  const files = INVENTORY.map((path) => [
    `inventory/lab/${path}`,
    read(join(packageRoot, 'test/lab/inventory'), path)
      .replace('1.33.4', kubeVersion)
      .replace(/^\w+_checksum: .*\n/gm, ''),
  ]);
  return scratchRepository(Object.fromEntries(files));
}

/** On the day of the snapshot, as its certificates expire. */
async function alerts(folder, command, file) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(JSON.parse(read(FIXTURES, file)).takenAt) });
  const { findings } = await judge(folder, `${command} ${RUN} --snapshot ${join(FIXTURES, file)}`);
  return findings.flatMap(({ severity, code }) => (severity === 'info' ? [] : `${severity} ${code}`)).sort();
}

afterEach(() => vi.useRealTimers());

test('the healthy cluster gets no warning before or after its run', async () => {
  expect(await alerts(labRepository(), 'preflight', 'lab/healthy-before.json')).toEqual([]);
  expect(await alerts(labRepository('1.34.3'), 'verify', 'formats/snapshot-3.json')).toEqual([]);
});

test('a full disk, a short certificate and a stopped scheduler are found', async () => {
  expect(await alerts(labRepository(), 'preflight', 'lab/four-faults.json')).toEqual(
    expect.arrayContaining(['blocker control-plane-not-ready', 'blocker disk-too-full', 'warning certificate-expires']),
  );
});

test.each([
  ['blocking-budget', 'drain-blocked'],
  ['killed-after-drain', 'node-left-cordoned'],
])('half way through the run, %s gives the one blocker %s', async (name, code) => {
  const found = await alerts(labRepository('1.34.3'), 'preflight', `lab/${name}.json`);
  expect(found.filter((alert) => alert.startsWith('blocker'))).toEqual([`blocker ${code}`]);
});

test('a blocked drain is told from its log', async () => {
  const { json, blockers } = await judge(labRepository(), `diagnose ${join(FIXTURES, 'lab/blocked-drain.log')} ${RUN}`);
  expect([json.failures[0].hosts, blockers]).toEqual([['node2'], ['drain-blocked']]);
});
