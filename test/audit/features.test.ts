import { expect, test } from 'vitest';
import { readShippedData } from '../../src/model/package-root.js';
import { judge } from '../support/in-process.js';
import { repository } from '../cluster/repository.js';

const VAULTED = '!vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3131';
const OVER_QUIC = 'CVE-2025-47950';

test('each feature is one that an advisory needs', () => {
  const { vulnerabilities } = readShippedData('projects/corrections.json');
  for (const [project, { mayBeOn }] of Object.entries(readShippedData('projects/features.json')))
    expect(vulnerabilities[project].map(({ needs }) => needs)).toEqual(expect.arrayContaining(Object.keys(mayBeOn)));
});

test.each([
  ['', false],
  ['coredns_additional_configs: any', false],
  ['coredns_external_zones: [{ zones: ["quic://.:853"], nameservers: [1.1.1.1] }]', true],
  ['coredns_additional_configs: import /etc/coredns/more', true],
  [`coredns_additional_configs: ${VAULTED}`, true],
])('with %j, an advisory about DNS over QUIC counts: %s', async (line, counts) => {
  const folder = repository({ variables: `${line}\n` });
  const { json } = await judge(folder, 'audit');
  const { advisories, setAside } = json.components.find(({ name }) => name === 'coredns');
  expect([advisories, setAside].map((list) => list.some(({ id }) => id === OVER_QUIC))).toEqual([counts, !counts]);
  const total = new Set(json.components.flatMap((each) => each.advisories.map(({ id }) => id))).size;
  expect((await judge(folder, 'status')).json.clusters[0].vulnerabilities.total).toBe(total);
  expect((await judge(folder, 'path')).json.runs[0].vulnerabilities).toEqual(json.runs[0].vulnerabilities);
});

test('with no inventory, nothing is known to be off', async () => {
  const { json } = await judge(repository(), 'audit --component coredns@1.11.3');
  expect(json.components[0].advisories.map(({ id }) => id)).toContain(OVER_QUIC);
});
