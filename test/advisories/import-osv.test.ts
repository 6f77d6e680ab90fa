import { describe, expect, test } from 'vitest';
import { parseRanges, type Correction } from '../../src/advisories/corrections.js';
import { entry, imported, ranges, record, RUNC } from './records.js';

const CONTAINERD = 'github.com/containerd/containerd';
const NGINX = 'k8s.io/ingress-nginx';
const PSEUDO = '0.0.0-20300101000000-0123456789ab';
const custom = (versions: string) => ({ ecosystem_specific: { custom_ranges: ranges(versions, 'ECOSYSTEM') } });
const events = (...list: object[]) => ({ ranges: [{ type: 'SEMVER', events: list }] });
const only = (...args: Parameters<typeof imported>) => Object.values(imported(...args).projects).flat();

test.each([
  ['custom ranges end an open range', [entry(NGINX, '0', custom('0 1.2.3'))], '<1.2.3'],
  ['custom ranges add to real ones', [entry(RUNC, '1.3.0 1.3.1', custom('0 1.2.3'))], '<1.2.3, >=1.3.0 <1.3.1'],
  ['a major', [entry(CONTAINERD, '0 1.7.2'), entry(`${CONTAINERD}/v2`, '0 2.0.4')], '<1.7.2, >=2.0.0 <2.0.4'],
  ['an open old path', [entry(CONTAINERD, '0'), entry(`${CONTAINERD}/v2`, '2.1.0 2.1.9')], '>=2.1.0 <2.1.9'],
  ['an old path with no fix', [entry(CONTAINERD, '1.7.0'), entry(`${CONTAINERD}/v2`, '0 2.0.4')], '>=1.7.0 <2.0.4'],
  ['two paths', [entry('github.com/kubernetes/ingress-nginx', '0'), entry(NGINX, '0 1.2.3')], '<1.2.3'],
  ['a pseudo-version fixes no release', [entry(NGINX, `0 ${PSEUDO}`)], '*'],
  ['a pseudo-version as a start', [entry(RUNC, '1.1.1-0.20300101000000-0123456789ab 1.2.0')], '>=1.1.0 <1.2.0'],
  ['a new range with no fix yet', [entry(RUNC, '0 1.2.3 1.4.0')], '<1.2.3, >=1.4.0'],
  ['branches that all start at 0', [entry(RUNC, '0 1.1.8 0 1.3.4 0 1.4.0')], '<1.1.8, >=1.2.0 <1.3.4'],
  ['pairs from the newest down', [entry(RUNC, '1.3.0 1.3.1 0 1.2.3')], '<1.2.3, >=1.3.0 <1.3.1'],
  ['events in any order', [entry(RUNC, '0', events({ fixed: '1.2.3' }, { introduced: '1.1.0' }))], '>=1.1.0 <1.2.3'],
  ['last affected', [entry(RUNC, '0', events({ introduced: '0' }, { last_affected: '1.2.3' }))], '<=1.2.3'],
  [
    'last known',
    [entry(RUNC, '0', { database_specific: { last_known_affected_version_range: '<= 1.2.3' } })],
    '<=1.2.3',
  ],
  [
    'last known, and excluded',
    [entry(RUNC, '0', { database_specific: { last_known_affected_version_range: '< 1.2.3' } })],
    '<1.2.3',
  ],
  ['a list of versions', [entry(RUNC, '0', { ranges: null, versions: ['v1.2.3'] })], '>=1.2.3 <=1.2.3'],
  ['commits only', [entry(RUNC, '0', { ranges: ranges('0 abcdef', 'GIT') })], '*'],
])('ranges: %s', (_, affected, wanted) => {
  expect(only([record('GO-1', affected)]).map((each) => each.ranges)).toEqual([parseRanges(wanted)]);
});

test('libraries and withdrawn records do not count', () => {
  const names = ['k8s.io/client-go', 'k8s.io/apiserver', 'stdlib', 'github.com/cilium/cilium-cli', `${RUNC}-fork`];
  expect(only(names.map((name) => record('GO-1', [entry(name, '0')])))).toEqual([]);
  expect(only([record('GO-1', [entry(RUNC, '0')], { withdrawn: '2030-01-01T00:00:00Z' })])).toEqual([]);
});

test("records merge by alias, and cve-feed-osv gives a severity but not Go's ranges", () => {
  const severity = [{ type: 'CVSS_V3', score: 'CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H' }];
  const kubelet = entry('', '0 1.22.9', { package: { name: 'k8s.io/kubelet', ecosystem: 'kubernetes' }, severity });
  const references = [{ url: 'https://example.com/' }, { url: 'https://github.com/kubernetes/kubernetes/issues/1' }];
  expect(
    only([
      record('CVE-2030-1', [kubelet], { published: '2030-01-02T00:00:00Z', references }),
      record('GO-1', [entry('k8s.io/kubernetes', '0 1.22.2')], {
        aliases: ['GHSA-a'],
        published: '0001-01-01T00:00:00Z',
      }),
      record('GHSA-a', [entry('k8s.io/kubernetes', '0')], { aliases: ['CVE-2030-1'] }),
    ]),
  ).toEqual([
    {
      id: 'CVE-2030-1',
      aliases: ['GHSA-a', 'GO-1'],
      severity: 'high',
      ranges: [{ fixed: '1.22.2' }],
      url: references[1]!.url,
      published: '2030-01-02',
    },
  ]);
});

test.each([
  [{ database_specific: { severity: 'MODERATE' } }, 'medium'],
  [{ severity: [{ score: 'CVSS:4.0/AV:L/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:H/SI:H/SA:H' }] }, 'critical'],
  [{ severity: [{ score: 'CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N' }] }, 'low'],
  [{ severity: [{ score: 'CVSS:3.1/AV:N' }] }, 'unknown'],
  [{ severity: [{ score: 'CVSS:4.0/AV:N' }] }, 'unknown'],
  [{}, 'unknown'],
])('the severity of %j is %s', (more, severity) => {
  expect(only([record('GHSA-a', [entry(RUNC, '0')], more)])[0]?.severity).toBe(severity);
});

describe('corrections', () => {
  const corrected = (versions: string, correction: Partial<Correction>) =>
    only([record('GO-1', [entry(RUNC, versions)], { aliases: ['CVE-2030-1'] })], {
      corrections: { vulnerabilities: { runc: [{ id: 'GO-1', source: 'https://a', ...correction }] }, endOfLife: {} },
    });

  test('add to ranges, or replace them', () => {
    expect(corrected(`0 ${PSEUDO}`, { ranges: '<1.2.3' })[0]?.ranges).toEqual([{ fixed: '1.2.3' }]);
    expect(corrected('0 1.3.0', { ranges: '<1.2.3' })[0]?.ranges).toEqual([{ fixed: '1.3.0' }]);
    expect(corrected('0 1.3.0', { ranges: '<1.2.3', replaces: true })[0]?.ranges).toEqual([{ fixed: '1.2.3' }]);
  });

  test('label, add and drop advisories', () => {
    const labels = { severity: 'low', setAside: 'a', needs: 'b' } as const;
    expect(corrected('0', labels)).toMatchObject([{ id: 'CVE-2030-1', ...labels }]);
    expect(corrected('0', { id: 'CVE-2030-2', ranges: '*' })[1]).toMatchObject({ ranges: [{}], url: 'https://a' });
    expect(corrected('0', { drop: 'a library' })).toEqual([]);
  });
});

describe('over earlier data', () => {
  const earlier = imported([record('GO-1', [entry(RUNC, '0 1.2.3')], { database_specific: { severity: 'HIGH' } })]);

  test.each([
    ['0 1.2.2', false, '1.2.2'],
    ['0 1.2.2', true, '1.2.3'],
    ['0 1.2.4', true, '1.2.4'],
    [`0 ${PSEUDO}`, false, '1.2.3'],
  ])('%s, only adding: %s', (versions, onlyAdds, fixed) => {
    const result = only([record('GO-1', [entry(RUNC, versions)])], { earlier, onlyAdds });
    expect(result).toMatchObject([{ severity: 'high', ranges: [{ fixed }] }]);
  });

  test('a source that only adds does not end an open range', () => {
    const open = imported([record('GO-1', [entry(RUNC, '0')])]);
    const fixed = [record('GO-1', [entry(RUNC, '0 1.2.3')])];
    expect(only(fixed, { earlier: open, onlyAdds: true })[0]?.ranges).toEqual([{}]);
    expect(only(fixed, { earlier: open })[0]?.ranges).toEqual([{ fixed: '1.2.3' }]);
  });

  test('a withdrawn record goes, but not for a withdrawn duplicate', () => {
    const withdrawn = (id: string) => [record(id, [entry(RUNC, '0')], { withdrawn: '2030-01-01', aliases: ['GO-1'] })];
    expect(only(withdrawn('GO-1'), { earlier })).toEqual([]);
    expect(only(withdrawn('GO-1'), { earlier, onlyAdds: true })).toHaveLength(1);
    expect(only(withdrawn('GHSA-a'), { earlier })).toHaveLength(1);
  });
});
