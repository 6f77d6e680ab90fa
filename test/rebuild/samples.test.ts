import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOSTS, sampleOf, SANDBOX } from '../rehearse/sandbox.js';
import { read, write } from '../support/files.js';
import { KPLAN, kplanJson } from '../support/kplan.js';
import { catalog, configPinning } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratch } from '../support/scratch.js';

const STARTS = catalog.refs
  .filter(({ released, tag, line }) => released && tag >= 'v2.20' && catalog.find(line).tag === tag)
  .map(({ tag }) => tag);
const HOSTS_FILE = 'inventory/next/hosts.ini';
const MARK = 'https://example.test/install-the-control-plane';

function rebuiltSample(tag: string) {
  const sample = Object.entries(sampleOf(tag)).map(([path, text]) => [`inventory/prod/${path}`, text]);
  const folder = scratch({
    ...configPinning({ prod: tag }),
    ...Object.fromEntries(sample),
    'inventory/prod/hosts.ini': HOSTS,
  });
  const { json, status } = kplanJson(folder, ['apply', '--rebuild', 'next']);
  expect([status, json.outcome]).toEqual([0, 'written']);
  let count = 100;
  const filled = read(folder, HOSTS_FILE).replace(
    /ansible_host=\S+\.invalid/g,
    () => `ansible_host=192.0.2.${++count} ip=192.0.2.${count}`,
  );
  write(folder, { [HOSTS_FILE]: filled });
  return { folder, target: json.rebuild.to.tag };
}

/** A rehearsal evaluates upgrade-cluster.yml of a checkout as its files are. In this one, that is cluster.yml. */
function checkoutThatInstalls(tag: string) {
  const folder = scratch();
  const archive = execFileSync('git', ['-C', KUBESPRAY_CLONE, 'archive', tag], { maxBuffer: 1 << 28 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  copyFileSync(join(folder, 'cluster.yml'), join(folder, 'upgrade-cluster.yml'));
  // A log does not name every play, so this one shows itself by a download.
  const marked = read(folder, 'playbooks/cluster.yml').replace(
    '- name: Install the control plane\n',
    `$&  post_tasks: [get_url: {url: '${MARK}', dest: /mark}]\n`,
  );
  write(folder, { 'playbooks/cluster.yml': marked });
  chmodSync(folder, 0o755);
  return folder;
}

describe.skipIf(!KUBESPRAY_CLONE)("Kubespray's sample, rebuilt at the newest release", { timeout: 900_000 }, () => {
  test.each(STARTS)('from %s passes lint, with no dead or misspelt line', (tag) => {
    const { json } = kplanJson(rebuiltSample(tag).folder, ['lint', '--cluster', 'next']);
    expect(json.verdict).toBe('pass');
    expect(json.findings.filter(({ code }) => /dead|misspelt|wrong/.test(code))).toEqual([]);
  });

  test.skipIf(!SANDBOX).each(STARTS)('from %s gets through cluster.yml in real Ansible', (tag) => {
    const { folder, target } = rebuiltSample(tag);
    chmodSync(folder, 0o755);
    const flags = ['--json', '--cluster', 'next', '--no-diff', '--kubespray', checkoutThatInstalls(target)];
    const { stdout } = spawnSync(SANDBOX, [scratch(), process.execPath, KPLAN, 'rehearse', ...flags], {
      cwd: folder,
      env: { ...process.env, ANSIBLE_COLLECTIONS_PATH: process.env.KPLAN_COLLECTIONS },
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    });
    const { verdict, findings, notChecked, tasks, downloads } = JSON.parse(stdout);
    // Only cluster.yml has this play.
    expect(
      downloads.files.map(({ url }) => url),
      stdout,
    ).toContain(MARK);
    expect([verdict, findings, notChecked.filter(({ affectsVerdict }) => affectsVerdict)]).toEqual(['pass', [], []]);
    expect(tasks.evaluated).toBeGreaterThan(500);
  });
});
