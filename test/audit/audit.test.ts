import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { allows } from '../../src/live/chart-constraint.js';
import { packageRoot } from '../../src/model/package-root.js';
import { ok } from '../fleet/support.js';
import { commit, read } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { FIXTURES, kplan, kplanJson } from '../support/kplan.js';
import { nodesAt, outside, prod, prodFiles, replace } from '../support/prod.js';
import { findProgram } from '../support/programs.js';
import { scratch, scratchRepository, write } from '../support/scratch.js';

const idsOf = (component) => component.advisories.map(({ id }) => id);
const named = (components, name: string) => components.find((each) => each.name === name);
const withAddons = (addons: string, tag = 'v2.28.1', version = '1.32.8') =>
  scratchRepository(prodFiles(tag, version, '', `    addons: ${addons}\n`));
const addonFindings = (runs) =>
  runs.map(({ findings }) =>
    findings.filter(({ code }) => code.startsWith('addon-')).map(({ subject, severity }) => `${subject} ${severity}`),
  );

describe('--component', () => {
  test('every checked row is affected at one version and not at the other', async () => {
    const rows = JSON.parse(read(FIXTURES, 'advisories/expected-cves.json'));
    const flags = rows.flatMap(({ component, affected, fixed }) =>
      [affected, fixed].flatMap((version) => ['--component', `${component}@${version}`]),
    );
    const { components } = kplanJson(scratch(), ['audit', ...flags]).json;
    for (const [at, { id }] of rows.entries())
      expect(
        [0, 1].map((side) => idsOf(components[2 * at + side]).includes(id)),
        id,
      ).toEqual([true, false]);
  });

  test.each([
    ['runc@1.1.11 --fail-on high', 'fail'],
    ['runc@1.1.11 --fail-on critical', 'pass'],
    ['runc@1.1.11', 'pass'],
    ['ingress-nginx@v1.12.0 --fail-on critical --ignore CVE-2025-1974', 'pass'],
    ['runc@1.1 --fail-on low', 'incomplete'],
    ['rnuc@1.1.11 --fail-on low', 'incomplete'],
    ['runc', 'error usage'],
  ])('%s is %s', async (flags, outcome) => {
    expect((await judge(scratch(), `audit --component ${flags}`)).outcome).toBe(outcome);
  });
});

describe('a cluster', () => {
  test('has only what it uses, with its pins, and each run agrees with path', async () => {
    const folder = prod('v2.27.1', 'v1.31.9', 'kube_network_plugin: flannel\nrunc_version: v1.1.13');
    const { json } = kplanJson(folder, ['audit', '--to', '1.32']);
    expect(json.components.map(({ name }) => name)).toEqual(['kubernetes', 'etcd', 'coredns', 'containerd', 'runc']);
    expect(named(json.runs[0].components, 'runc')).toMatchObject({ version: '1.1.13', source: 'pin', line: 3 });
    const states = [json.components, json.runs[0].components].map((components) => components.flatMap(idsOf));
    expect(json.runs[0].fixes.sort()).toEqual(states[0].filter((id) => !states[1].includes(id)).sort());
    const { runs } = (await judge(folder, 'path --to 1.32')).json;
    expect(runs[0].vulnerabilities).toEqual(json.runs[0].vulnerabilities);
    expect((await judge(folder, 'status')).json.clusters[0].vulnerabilities.total).toBe(new Set(states[0]).size);
  });

  test('gets each way out of a serious one, and following the pin fixes it', async () => {
    const folder = prod('v2.27.0', 'v1.31.4', 'ingress_nginx_enabled: true');
    const waysOf = async () =>
      named((await judge(folder, 'audit')).json.components, 'ingress-nginx').advisories.find(
        ({ id }) => id === 'CVE-2025-1974',
      )?.waysOut;
    const ways = await waysOf();
    expect(ways.map(({ kind }) => kind)).toEqual(['patch', 'pin', 'run']);
    commit(folder, prodFiles('v2.27.0', 'v1.31.4', `ingress_nginx_enabled: true\n${ways[1].lines.join('\n')}`));
    expect(await waysOf()).toBeUndefined();
  });

  test.each([
    [
      'v2.28.1',
      '1.32.8',
      '[amd64, arm64]',
      ['branch', 'pin'],
      /"sha256:b21fda1d\w{56}" {2}# for amd64\n# In .* arm64 hosts: .*"sha256:c155ae47\w{56}"$/,
    ],
    ['v2.28.1', '1.32.8', 'amd64', ['branch', 'pin'], /^runc_binary_checksum: "sha256:b21fda1d\w{56}" {2}# for amd64$/],
    ['v2.27.1', 'v1.31.9', 'amd64', ['pin', 'run'], /^runc_binary_checksum: "b21fda1d\w{56}" {2}# for amd64$/],
  ])(
    'on %s at %s for %s, runc is fixed within the line, and the pasted lines plan',
    async (tag, version, arch, kinds, checksum) => {
      const filesWith = (variables: string) => {
        const files = prodFiles(tag, version, variables);
        return { ...files, 'kplan.yaml': String(files['kplan.yaml']).replace('amd64', arch) };
      };
      const folder = scratchRepository(filesWith(''));
      const waysOf = async () =>
        named((await judge(folder, 'audit')).json.components, 'runc').advisories.find(
          ({ id }) => id === 'CVE-2025-31133',
        )?.waysOut;
      const ways = await waysOf();
      expect(ways.slice(0, 2).map(({ kind }) => kind)).toEqual(kinds);
      const { lines } = ways.find(({ kind }) => kind === 'pin');
      expect([lines[0], lines.slice(1).join('\n')]).toEqual([
        expect.stringMatching(/^runc_version: v?1\.2\.9$/),
        expect.stringMatching(checksum),
      ]);
      write(folder, filesWith(lines.join('\n')));
      expect((await judge(folder, 'review --base HEAD')).json.verdict).toBe('pass');
      commit(folder);
      expect(await waysOf()).toBeUndefined();
    },
  );

  test('an add-on that Kubespray drops is not called fixed', async () => {
    const { runs } = (await judge(prod('v2.30.0', '1.34.3', 'ingress_nginx_enabled: true'), 'audit')).json;
    const left = named(runs[0].components, 'ingress-nginx');
    expect([left.source, idsOf(left).includes('CVE-2026-3288'), runs[0].fixes.includes('CVE-2026-3288')]).toEqual([
      'left',
      true,
      false,
    ]);
  });

  test('a version that cannot be read is not called fixed, nor clean', async () => {
    const { json } = await judge(
      prod('v2.28.1', '1.32.8', "runc_version: \"{{ lookup('pipe', 'x') }}\""),
      'audit --fail-on critical --to 1.33 --ignore known-vulnerability',
    );
    expect([json.verdict, named(json.components, 'runc').checked]).toEqual(['incomplete', false]);
  });

  test('damaged data stops an audit, and changes the exit status of nothing else', () => {
    const [folder, env] = [
      prod('v2.30.0', '1.34.3'),
      { KPLAN_DATA_DIR: scratch({ 'projects/vulnerabilities.json': '{' }) },
    ];
    expect(kplanJson(folder, ['audit'], { env }).json.error.code).toBe('damaged-catalog');
    expect(kplan(folder, ['path'], { env })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('damaged'),
    });
  });

  test('path, review and the notices have one line a run, and the date of the data', async () => {
    const folder = prod('v2.28.1', '1.32.8');
    await ok(folder, 'apply');
    for (const line of [
      'path',
      'path --format markdown',
      'review --base main',
      'review --base main --format markdown',
      'schedule --format markdown',
    ]) {
      const text = (await run(folder, line)).stdout.replace(/\s+/g, ' ');
      expect(text, line).toMatch(/fixes \d+ known vulnerabilities.*\d+ remain.*vulnerabilities after 20\d\d-/i);
    }
  });
});

describe('ranges', () => {
  test.each(['{rook: 1.16.3}', '[Rook@v1.16.3]', '[{name: rook-ceph, version: 1.16.3}]'])(
    '%s names the run that leaves it, and the version that spans it',
    async (addons) => {
      const folder = withAddons(addons, 'v2.27.1', 'v1.31.9');
      for (const command of ['path', 'audit']) {
        const { json, findings } = await ok(folder, command);
        expect(addonFindings(json.runs)).toEqual([[], ['rook warning'], [], []]);
        expect(findings.find(({ subject }) => subject === 'rook')).toMatchObject({
          line: 7,
          remedy: expect.stringContaining('1.17.2'),
        });
      }
    },
  );

  test("a pin is the user's choice, Kubespray's own pairing is one note, and no data is not checked", async () => {
    const pinned = await judge(
      prod('v2.30.0', '1.34.3', 'kube_network_plugin: cilium\ncilium_version: 1.15.9'),
      'path',
    );
    expect(addonFindings(pinned.json.runs)).toEqual([['cilium warning']]);
    const own = await judge(prod('v2.28.1', '1.32.8', 'cert_manager_enabled: true'), 'path');
    expect([
      addonFindings(own.json.runs).flat(),
      own.codes.filter((code) => code === 'kubespray-pairing-untested').length,
    ]).toEqual([[], 1]);
    expect((await ok(withAddons('{rook: 9.9.9, ours: 1.0}'), 'path')).json.notChecked).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('rook 9.9.9 and ours 1.0') }),
    );
  });

  test('a change to the list alone is reviewed', async () => {
    const folder = withAddons('{rook: 1.17.2}', 'v2.29.1', '1.33.7');
    replace(folder, 'kplan.yaml', '1.17.2', '1.16.3');
    expect((await ok(folder, 'review --base main')).codes).toContain('addon-leaves-tested-range');
  });
});

describe('what a cluster shows', () => {
  function release(name: string, metadata: object) {
    const stored = gzipSync(
      JSON.stringify({
        name,
        manifest: '',
        config: { password: 'made-up' },
        chart: { metadata: { name, version: '1.0.0', ...metadata } },
      }),
    );
    const data = { release: Buffer.from(stored.toString('base64')).toString('base64') };
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name, namespace: 'shop', labels: { owner: 'helm', status: 'deployed' } },
      data,
    };
  }
  const operator = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'op', namespace: 'rook' },
    spec: { template: { spec: { containers: [{ image: 'mirror.example.test:5000/rook/ceph:v1.16.3@sha256:0' }] } } },
  };
  const objects = [
    release('old', { kubeVersion: '>=1.20.0-0 <1.33.0-0' }),
    release('later', { kubeVersion: '<1.35' }),
    release('fine', { kubeVersion: '>= 1.19-0' }),
    release('silent', {}),
    operator,
  ];

  test('preflight judges the next run, audit every run, and a saved snapshot keeps what they need', async () => {
    const folder = withAddons('{rook: 1.18.3}');
    const saved = join(scratch(), 'saved.json');
    await ok(folder, `snapshot --snapshot ${outside(nodesAt('1.32.8', undefined, objects))} --output ${saved}`);
    expect(read('/', saved)).not.toContain('made-up');
    const preflight = await judge(folder, `preflight --snapshot ${saved}`);
    expect(addonFindings([preflight.json])).toEqual([['shop/old blocker', 'rook warning']]);
    expect(
      preflight.json.notChecked
        .filter(({ code }) => code === 'addon-not-checked')
        .map(({ message }) => /shop\/\w+/g.exec(message)[0]),
    ).toEqual(['shop/silent']);
    const audit = await judge(folder, `audit --snapshot ${saved}`);
    expect([audit.status, addonFindings(audit.json.runs)]).toEqual([
      1,
      [['rook warning', 'shop/old blocker'], [], ['shop/later blocker']],
    ]);
    expect(audit.json.systems[0].endOfLife).toMatch(/^20/);
  });

  test.each([1, 2])('a snapshot of format %i opens, and says if it has no add-ons', async (format) => {
    const { json } = await judge(
      scratch(),
      `audit --from-tag v2.28.1 --from 1.32.8 --snapshot ${FIXTURES}/formats/snapshot-${format}.json`,
    );
    expect(json.notChecked.some(({ message }) => message.includes('An older kplan'))).toBe(format === 1);
  });

  const CONSTRAINTS = [
    '>=1.19.0-0',
    '>= 1.19-0',
    '<1.31',
    '<=1.30',
    '<= 1.30-0',
    '>1.30',
    '>=1.21.0-0 <1.31.0-0',
    '>=1.21, <1.31',
    '1.29 - 1.30',
    '1.30.x',
    '~1.30.0-0',
    '^1.20',
    '>=v1.31.0',
    '!=1.30.4',
    '<1.20 || >=1.31',
    '*',
    '=> 1.31',
    '1.30',
    '>=1.30.5',
    '~>1.30',
    '<1.31-0',
    '>=1.x',
  ];
  test.skipIf(!findProgram('helm')).each(CONSTRAINTS)('kubeVersion %s is read as real Helm reads it', (constraint) => {
    const chart = scratch({ 'Chart.yaml': `apiVersion: v2\nname: a\nversion: 1.0.0\nkubeVersion: "${constraint}"\n` });
    for (const version of ['1.30.4', '1.31.0']) {
      const { status } = spawnSync('helm', ['template', chart, '--kube-version', version], {
        env: { ...process.env, KUBECONFIG: '/dev/null' },
      });
      expect(allows(constraint, version), version).toBe(status === 0);
    }
  });

  test.each(['', 'soon', '>=', '1.30 ||'])('kubeVersion %j is neither allowed nor refused', (constraint) => {
    expect(allows(constraint, '1.30.4')).toBeUndefined();
  });
});

test('SARIF validates against its schema, and has each advisory at a file of the repository', async () => {
  const schema = JSON.parse(
    read(packageRoot, 'node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json'),
  );
  const validate = new (schema.$schema.includes('2020') ? Ajv2020 : Ajv)({
    strict: false,
    validateFormats: false,
    unicodeRegExp: false,
  }).compile(schema);
  const folder = withAddons('{rook: 1.16.3}');
  for (const line of ['audit --fail-on high', 'audit --component runc@1.1.11']) {
    const log = JSON.parse((await run(folder, `${line} --format sarif`)).stdout);
    expect(validate(log) || validate.errors).toBe(true);
    const { components } = (await judge(folder, line)).json;
    expect(log.runs[0].results.map(({ ruleId }) => ruleId)).toEqual(expect.arrayContaining(components.flatMap(idsOf)));
  }
  const [result] = JSON.parse((await run(join(folder, 'inventory'), 'audit --format sarif')).stdout).runs[0].results;
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'kplan.yaml' },
    region: { startLine: 5 },
  });
});

test('catalog sync takes a record from a folder, and keeps the old data after a bad source', () => {
  const record = {
    id: 'GO-2090-0001',
    modified: '2026-09-01T00:00:00Z',
    aliases: ['CVE-2090-1'],
    affected: [
      {
        package: { ecosystem: 'Go', name: 'github.com/opencontainers/runc' },
        ranges: [{ type: 'SEMVER', events: [{ introduced: '1.4.0' }, { fixed: '1.4.9' }] }],
      },
    ],
  };
  const [folder, env] = [
    scratch({ 'good/GO-2090-0001.json': JSON.stringify(record), 'bad/a.json': '{' }),
    { KPLAN_DATA_DIR: scratch() },
  ];
  expect(kplanJson(folder, ['catalog', 'sync', '--osv', 'good'], { env }).json.data).toMatchObject([
    { outcome: 'updated' },
  ]);
  expect(kplanJson(folder, ['catalog', 'sync', '--osv', 'bad'], { env }).json.error.code).toBe('data-not-refreshed');
  expect(idsOf(kplanJson(folder, ['audit', '--component', 'runc@1.4.2'], { env }).json.components[0])).toContain(
    'CVE-2090-1',
  );
});
