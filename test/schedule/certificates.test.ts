import { expect, test } from 'vitest';
import { judge, run } from '../support/in-process.js';
import { scratchRepository } from '../support/scratch.js';
import { fleetFiles } from './fleets.js';

function recorded(certificates, vars = '') {
  const prod = { tag: 'v2.29.1', kubeVersion: '1.33.7', certificates };
  return scratchRepository({
    ...fleetFiles([{ name: 'prod', line: 29, vars }]),
    '.kplan-state.yaml': JSON.stringify({ version: 3, clusters: { prod } }),
  });
}

const NO_RENEWAL = 'kubeadm_upgrade_auto_cert_renewal: false\n';

// The two runs are on 2027-01-05 and 2027-01-12.
test.each([
  ['control-plane', '2027-01-05T12', '', [1, 'before this run renews it']],
  ['control-plane', '2027-01-06T12', '', []],
  ['control-plane', '2027-01-06T12', NO_RENEWAL, [2, 'no run renews it']],
  ['control-plane', '2027-01-05T12', 'auto_renew_certificates: true\n', []],
  ['authority', '2027-01-06T12', '', [2, 'no run renews it']],
  ['authority', '2036-01-06T12', '', []],
])('the schedule with a certificate of kind %s that ends at %s, and %j', async (kind, hour, vars, [number, words]) => {
  const folder = recorded({ [kind]: `${hour}:00:00Z` }, vars);
  const { json, status } = await judge(folder, ['schedule', '--start', '2027-01-04', '--to-tag', 'v2.31.0']);
  const found = json.slots.flatMap(({ findings }, index) =>
    findings.filter(({ code }) => code === 'certificate-expires-first').map(({ message }) => [index + 1, message]),
  );
  expect(found).toEqual(number ? [[number, expect.stringContaining(words)]] : []);
  expect(status).toBe(number ? 1 : 0);
});

test('status shows the first certificate to expire, and what renews it', async () => {
  const ends = new Date(Date.now() + 20.5 * 86_400_000).toISOString().replace(/\.\d+/, '');
  const folder = recorded({ authority: '2046-01-01T00:00:00Z', 'control-plane': ends });
  const { stdout } = await run(folder, 'status');
  expect(stdout).toContain(`${ends.slice(0, 10)}, run renews`);
  expect(stdout).toContain('certificate-expires');
  const metrics = (await run(folder, 'status --format prometheus')).stdout;
  const labels = '{cluster="prod",kind="control-plane"}';
  expect(metrics).toContain(`kplan_certificate_expiry_timestamp_seconds${labels} ${Date.parse(ends) / 1000}`);
  expect(metrics).toContain(`kplan_certificate_renewed_by_next_run${labels} 1`);
});
