import { describe, expect, test } from 'vitest';
import { budget, helmRelease, list, node, pod } from '../cluster/objects.js';
import { commit, git, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { FIXTURES, kplan, kplanJson } from '../support/kplan.js';
import { clusterFiles, configPinning } from '../support/planning.js';
import { HOSTS } from '../support/repositories.js';
import { scratchRepository } from '../support/scratch.js';
import { awkwardFleet, EVENINGS, exampleRepository, fleetFiles } from './fleets.js';

const FILE = '.kplan-schedule.yaml';
const SAVED = read(FIXTURES, 'formats/schedule-1.yaml');
const SCHEDULE = 'schedule --start 2027-01-04';
const CLUSTERS = [
  { name: 'lab', wave: 1 },
  { name: 'prod', line: 29, wave: 2 },
];
const fleet = (saved = SAVED) => scratchRepository({ ...fleetFiles(CLUSTERS), [FILE]: saved });
const startsOf = ({ slots }) => slots.map(({ cluster, start }) => `${cluster} ${start.slice(5, 16)}`);
const withRules = (clusters, rules = {}) => ({
  'kplan.yaml': fleetFiles(clusters, { schedule: { ...EVENINGS, ...rules } })['kplan.yaml'],
});

describe('the saved schedule', () => {
  test.each([
    ['as version 1 wrote it', SAVED],
    ['with Windows line breaks and a byte order mark', `\uFEFF${SAVED.replaceAll('\n', '\r\n')}`],
    ['with a time that was typed in UTC', SAVED.replace('2027-01-14T20:00:00+01:00', '2027-01-14 19:00 UTC')],
  ])('is kept %s', (_, text) => {
    const { json } = kplanJson(fleet(text), SCHEDULE.split(' '));
    expect(startsOf(json)).toEqual(['lab 01-12T21:00', 'prod 01-14T20:00', 'prod 01-26T22:00']);
    expect(json.announced).toEqual({ kept: 3, moved: [], added: [], dropped: [] });
  });

  test('is written again as it was, and a move changes only its own lines', async () => {
    const folder = fleet();
    await run(folder, `${SCHEDULE} --save`);
    expect(git(folder, 'status', '--porcelain')).toBe('');
    commit(folder, withRules([CLUSTERS[0], { ...CLUSTERS[1], freezes: { from: '2027-01-25', to: '2027-01-27' } }]));
    const { json } = kplanJson(folder, [...SCHEDULE.split(' '), '--save']);
    expect(json.announced.moved).toMatchObject([
      {
        cluster: 'prod',
        run: 2,
        start: '2027-01-28T20:00:00+01:00',
        minutes: 46 * 60,
        cause: { constraint: 'freezes' },
      },
    ]);
    expect(git(folder, 'diff', '-U0').match(/^[-+] .*/gm)).toEqual([
      '-      start: 2027-01-26T22:00:00+01:00',
      '-      end: 2027-01-26T22:15:00+01:00',
      '+      start: 2027-01-28T20:00:00+01:00',
      '+      end: 2027-01-28T20:15:00+01:00',
      '+      movedFrom: 2027-01-26T22:00:00+01:00',
    ]);
  });

  test('keeps the slots of a cluster that is not shown, or cannot be planned', async () => {
    const folder = fleet();
    await run(folder, 'schedule --start 2027-03-01 --save --cluster lab');
    const afterOne = read(folder, FILE);
    write(folder, { 'inventory/c1/group_vars/all.yml': 'a: [' });
    await run(folder, 'schedule --start 2027-03-01 --save');
    expect([read(folder, FILE), afterOne.slice(afterOne.indexOf('  prod:'))]).toEqual([
      afterOne,
      SAVED.slice(SAVED.indexOf('  prod:')),
    ]);
    expect(afterOne).toContain('start: 2027-03-02T20:00');
  });

  test('takes any name of a cluster', async () => {
    const folder = scratchRepository(awkwardFleet());
    await run(folder, `${SCHEDULE} --save`);
    expect((await judge(folder, SCHEDULE)).json.announced).toEqual({ kept: 3, moved: [], added: [], dropped: [] });
    expect((await run(folder, `${SCHEDULE} --format notices`)).stdout).not.toMatch(/<script|<img/);
  });

  test.each([
    [SAVED.replace('version: 1', 'version: 2'), /format version 2.*Upgrade kplan/],
    [
      SAVED.replace('2027-01-14T20:00:00+01:00', '2027-01-14 20:00'),
      /:16 is damaged: start must read like .* with its offset/,
    ],
    [SAVED.replace('T21:15', 'T20:15'), /:10 is damaged: end must be after start/],
    [SAVED.replace('movedFrom', 'moved'), /:11 is damaged: a slot has only the keys/],
    [`${SAVED}<<<<<<< HEAD\n`, /merge-conflict marker/],
    ['', /no format version/],
  ])('is an error where it is damaged, and --save does not overwrite it: %#', async (text, message) => {
    const folder = fleet(text);
    const { status, stderr } = await run(folder, `${SCHEDULE} --save`);
    expect([status, stderr, read(folder, FILE)]).toEqual([2, expect.stringMatching(message), text]);
  });
});

test("a cluster's own notice replaces the fleet's, and a booking that is too soon is a warning", async () => {
  const clusters = [{ name: 'a' }, { name: 'b', notice: '1d' }, { name: 'c', nextRun: '2027-01-07 22:00' }];
  const { json, findings } = await judge(
    scratchRepository(fleetFiles(clusters, { schedule: { ...EVENINGS, notice: '2 weeks' } })),
    SCHEDULE,
  );
  expect(startsOf(json)).toEqual(['b 01-05T20:00', 'c 01-07T22:00', 'a 01-19T20:00']);
  expect(json.decidedBy).toBe('notice');
  expect(findings).toContainEqual(
    expect.objectContaining({ code: 'next-run-breaks-rule', subject: 'notice', cluster: 'c' }),
  );
});

test('status shows the next slot, and a run that is overdue until it is recorded', async () => {
  const folder = fleet(SAVED.replaceAll('2027-01-12', '2026-01-13').replaceAll('2027-01-14', '2127-01-14'));
  const look = () => kplanJson(folder, ['status']).json.clusters;
  expect(look()).toMatchObject([
    { nextSlot: { overdue: true }, findings: [{ code: 'run-overdue' }] },
    { nextSlot: { run: 1, start: '2127-01-14T20:00:00+01:00', overdue: false }, findings: [] },
  ]);
  expect((await run(folder, 'status --format prometheus')).stdout).toContain('kplan_cluster_overdue{cluster="lab"} 1');
  await run(folder, 'apply --cluster lab');
  commit(folder);
  expect(look()[0].nextSlot.overdue).toBe(true);
  await run(folder, 'record --cluster lab');
  expect(look()[0]).toMatchObject({ nextSlot: null, findings: [] });
});

describe('review', () => {
  // It judges by the clock, so these slots lie far ahead.
  async function announced() {
    const folder = scratchRepository(fleetFiles(CLUSTERS));
    await run(folder, 'init');
    await run(folder, 'schedule --start 2127-01-04 --save');
    commit(folder);
    return folder;
  }
  const movesIn = async (folder, flags = '') => {
    const { json, status } = await judge(folder, `review --base main ${flags}`.trim());
    expect(status).toBe(0);
    return json.findings.filter(({ code }) => code === 'announced-slot-moves');
  };
  const FREEZE = { freezes: [{ from: '2127-01-14', to: '2127-01-14' }] };

  test('names the slots that a new rule moves, also once the change has saved them', async () => {
    const folder = await announced();
    git(folder, 'checkout', '-q', '-b', 'freeze');
    commit(folder, withRules(CLUSTERS, FREEZE));
    const message = expect.stringMatching(
      /prod\. Run 2 moves from Tue 2127-01-14 20:30 to Thu 2127-01-16 20:00 \(1 day 23 h 30 min later: /,
    );
    expect(await movesIn(folder, '--head freeze')).toMatchObject([
      { severity: 'warning', cluster: 'prod', message, remedy: expect.stringContaining('--save') },
    ]);
    expect(await movesIn(folder, '--cluster lab')).toEqual([]);
    await run(folder, 'schedule --save');
    expect(await movesIn(folder)).toMatchObject([{ message, remedy: expect.stringContaining('Once it is merged') }]);
  });

  test('names a slot that a nearer target drops, and rules that leave no schedule', async () => {
    const folder = await announced();
    write(folder, withRules([CLUSTERS[0], { ...CLUSTERS[1], target: 'v2.30.0' }]));
    expect(await movesIn(folder)).toMatchObject([
      { message: expect.stringContaining('Run 2, to v2.31.0 / 1.35.4 on 2127-01-14, is dropped') },
    ]);
    write(folder, withRules([CLUSTERS[0], { ...CLUSTERS[1], duration: '5h' }]));
    expect(await movesIn(folder)).toMatchObject([{ message: expect.stringContaining('prod fits no window') }]);
  });

  test('names the slots that wait for a run which a change of settings adds', async () => {
    const folder = await announced();
    commit(folder, withRules(CLUSTERS, { notice: '5300w' }));
    write(folder, { 'inventory/c1/group_vars/k8s_cluster/more.yml': 'kubelet_max_pods: 60\n' });
    expect(await movesIn(folder)).toMatchObject([
      { cluster: 'prod', message: expect.stringContaining('the soak after run 1') },
    ]);
  });

  test('says nothing of the announced run itself, nor of what had moved before the change', async () => {
    const folder = await announced();
    commit(folder, withRules(CLUSTERS, FREEZE));
    await run(folder, 'apply --cluster prod');
    expect(await movesIn(folder)).toEqual([]);
  });

  test('refuses a change that damages the file, and not the one that repairs it', async () => {
    const folder = await announced();
    const whole = read(folder, FILE);
    write(folder, { [FILE]: whole.replace('start:', 'begin:') });
    expect((await judge(folder, 'review --base main')).outcome).toBe('error invalid-config');
    commit(folder);
    write(folder, { [FILE]: whole });
    expect(await judge(folder, 'review --base main')).toMatchObject({
      outcome: 'pass',
      codes: ['announced-not-compared'],
    });
  });
});

describe('notices', () => {
  const notices = (folder, ...flags) => kplan(folder, [...SCHEDULE.split(' '), '--format', 'notices', ...flags]);

  test('hold nothing internal, and leave the blockers to standard error', () => {
    const { stdout, stderr, status } = notices(exampleRepository());
    expect(stdout.match(/^# .*/gm)).toHaveLength(3);
    expect(stdout).not.toMatch(
      /kplan|kubespray|ansible|git |inventory|\.ya?ml|v2\.\d|vulnerab|CVE|helm_version|blocker/i,
    );
    expect(stdout.match(/provisional/g)).toHaveLength(3);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/helm_version[^]*Add --save/)]);
  });

  test("give the times in the cluster's zone, what moved and what is cancelled", () => {
    const folder = fleet();
    write(
      folder,
      withRules([
        { ...CLUSTERS[0], timezone: 'Asia/Tokyo', windows: { start: '00:00', end: '24:00' } },
        { ...CLUSTERS[1], target: 'v2.30.0' },
      ]),
    );
    const [lab, prod] = notices(folder).stdout.split('\n---\n');
    expect(lab).toMatch(
      /Asia\/Tokyo[^]*Wed 2027-01-13 05:00-05:15\*\*: Kubernetes 1.34.3 → 1.35.4. Moved from Wed 2027-01-06 04:00/,
    );
    expect(prod).toContain('announced for Tue 2027-01-26 22:00 is cancelled');
    expect(prod).toMatch(/Before \*\*Thu 2027-01-14 20:00\*\*:[^]*`admissionregistration.k8s.io\/v1beta1` goes away/);
  });

  test.each([
    [HOSTS, '', 'your workloads are down'],
    [HOSTS.replace('w1', 'w[1:3]'), '', 'Each node is drained once'],
    [HOSTS, 'drain_nodes: false\n', 'while your pods stay on it'],
  ])('say what the users will notice: %#', (hosts, variables, words) => {
    const folder = scratchRepository({
      ...configPinning({ prod: 'v2.30.0' }),
      ...clusterFiles(`kube_version: 1.34.3\n${variables}`, hosts),
    });
    expect(notices(folder).stdout).toContain(words);
  });

  test("list each namespace's own budgets and APIs, under the run that needs them", () => {
    const manifest =
      'apiVersion: autoscaling/v2beta2\nkind: HorizontalPodAutoscaler\nmetadata: {name: api, namespace: billing}\n';
    const items = [
      ...['cp1', 'w1', 'w2'].map((name) => node(name, { version: '1.24.6' })),
      pod('db-1', 'w1'),
      budget('db', 1, 1),
      pod('web-1', 'w1'),
      pod('web-2', 'w2'),
      budget('web', 2, 1),
      helmRelease('api', manifest),
    ];
    const folder = scratchRepository({
      ...configPinning({ prod: 'v2.20.0' }),
      ...clusterFiles('kube_version: v1.24.6\n', HOSTS.replace('w1', 'w[1:2]')),
    });
    const { stdout } = kplan(
      folder,
      [...SCHEDULE.split(' '), '--to', '1.26', '--format', 'notices', '--snapshot', '-'],
      { input: list(items) },
    );
    const [, billing, shop, ...others] = stdout.split('### Namespace ');
    expect(billing).toMatch(
      /^billing\n\nBefore \*\*Mon 2027-01-11 .*\n\n- HorizontalPodAutoscaler `api` \(Helm release `api`\) uses `autoscaling\/v2beta2`.* Use `autoscaling\/v2`/,
    );
    expect(shop).toMatch(
      /^shop\n\nBefore \*\*Mon 2027-01-04 09:00.*\n\n- The PodDisruptionBudget `db` lets no pod be stopped[^\n]*\n$/,
    );
    expect(others).toEqual([]);
  });
});
