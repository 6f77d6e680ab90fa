import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit, git, read, write } from '../support/files.js';
import { judge } from '../support/in-process.js';
import { HOSTS as HOSTS_TEXT } from '../support/planning.js';
import { HOSTS, nodesAt, outside, prodFiles, RECORD, VARS } from '../support/prod.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const OTHER_VARS = 'inventory/prod/group_vars/all.yml';
const VALUES = {
  kubelet_max_pods: [110, 150, 200],
  own_note: [0, 1, 2],
  drain_timeout: ['360s', '60s', '90s'],
  helm_enabled: [false, true, true],
  bin_dir: ['/usr/local/bin', '/opt/bin', '/usr/bin'],
  own_password: ['first-secret-1', 'second-secret-2', 'third-secret-3'],
};
/** The first value of each is the release's default. The others are the repository's own, or steer only the run. */
const REACH_NODES = ['kubelet_max_pods', 'helm_enabled', 'bin_dir'];

/** A repository, with what is true of its cluster worked out from the manual's rules alone. */
class History {
  folder = scratchRepository({ ...prodFiles('v2.28.1', '1.32.8'), [OTHER_VARS]: '' });
  values: Record<string, unknown> = {};
  workers = 2;
  ran = { tag: 'v2.28.1', kubeVersion: '1.32.8', inventory: this.effective() };
  prepared?: { tag: string; kubeVersion: string };
  notes = 0;

  effective() {
    return JSON.stringify([REACH_NODES.map((name) => this.values[name] ?? VALUES[name][0]), this.workers]);
  }

  /** The run that is pending, if any. */
  get pending() {
    const { tag, kubeVersion, inventory } = this.ran;
    return this.prepared ?? (inventory === this.effective() ? undefined : { tag, kubeVersion });
  }

  set(name: string, choice: number) {
    this.values[name] = VALUES[name][choice];
    const lines = Object.entries(this.values).map(([key, value]) => `${key}: ${String(value)}\n`);
    write(this.folder, { [OTHER_VARS]: lines.join('') });
  }

  comment() {
    write(this.folder, { [VARS]: `${read(this.folder, VARS)}# note ${++this.notes}\n` });
  }

  addHost() {
    const names = Array.from({ length: ++this.workers }, (_, at) => `w${at + 1}\n`);
    write(this.folder, { [HOSTS]: HOSTS_TEXT.replace('w1\nw2\n', names.join('')) });
  }

  commit() {
    commit(this.folder);
  }

  /** The branch is merged, and work goes on in a fresh clone, which lacks the branch's own commits. */
  land(how: 'squash' | 'rebase') {
    const { folder } = this;
    commit(folder);
    git(folder, 'checkout', '-q', 'main');
    commit(folder, { 'README.md': `${++this.notes}\n` });
    if (how === 'squash') git(folder, 'merge', '--squash', 'work');
    else git(folder, 'rebase', '-q', 'main', 'work');
    if (how === 'rebase') git(folder, 'checkout', '-q', '-B', 'main');
    commit(folder);
    this.folder = scratch();
    git(folder, 'clone', '-q', '--no-local', '--single-branch', '-b', 'main', '.', this.folder);
    git(this.folder, 'checkout', '-q', '-b', 'work');
  }

  async apply() {
    const { json, status } = await judge(this.folder, 'apply');
    expect(status, JSON.stringify(json)).toBe(0);
    const { run } = json.clusters[0];
    if (run) this.prepared = { tag: run.tag, kubeVersion: run.kubeVersion };
    // It takes a pending change along, and goes on to the upgrade while there is one.
    expect(this.prepared?.tag !== this.ran.tag || this.ran.tag === 'v2.31.0').toBe(true);
  }

  async record() {
    expect((await judge(this.folder, 'record')).status).toBe(0);
    this.ran = { ...this.ran, ...this.prepared, inventory: this.effective() };
    this.prepared = undefined;
  }

  /** What each command takes for the pending run, and all that `path` says. */
  async ask() {
    const names = ['cp1', ...Array.from({ length: this.workers }, (_, at) => `w${at + 1}`)];
    const snapshot = `--snapshot ${outside(nodesAt(this.ran.kubeVersion, names))}`;
    const of = async (line: string) => (await judge(this.folder, line)).json;
    const stateOf = (run) => (run?.pending ? { tag: run.tag, kubeVersion: run.kubeVersion } : undefined);
    const [plan, status] = [await of('path'), (await of('status')).clusters[0]];
    const pending = {
      path: stateOf(plan.runs[0]),
      status: stateOf({ ...status.next, pending: status.pending }),
      runbook: stateOf((await of('runbook --next')).runs[0]),
      schedule: stateOf((await of('schedule --start 2027-01-07')).slots[0]),
      preflight: stateOf((await of(`preflight ${snapshot}`)).run),
      verify: stateOf((await of(`verify ${snapshot}`)).run),
    };
    return { pending, plan: JSON.parse(JSON.stringify(plan).replaceAll(this.folder, '')), of };
  }
}

const edit = fc.tuple(fc.constantFrom(...Object.keys(VALUES)), fc.nat(2)).map((args) => ['set', ...args]);
const step = fc.oneof(
  { weight: 4, arbitrary: edit },
  { weight: 3, arbitrary: fc.constant(['record']) },
  { weight: 2, arbitrary: fc.constant(['commit']) },
  { weight: 2, arbitrary: fc.constantFrom(['land', 'squash'], ['land', 'rebase']) },
  { weight: 2, arbitrary: fc.constantFrom(['apply'], ['comment'], ['addHost']) },
);

test('after any history the commands agree on the pending run, and a commit alone changes no result', async () => {
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 10 }), async (steps) => {
      const history = new History();
      await judge(history.folder, 'init');
      commit(history.folder);
      git(history.folder, 'checkout', '-q', '-b', 'work');
      let last = await history.ask();
      for (const [name, ...args] of steps) {
        await history[name](...args);
        const now = await history.ask();
        const { pending } = history;
        for (const [command, run] of Object.entries(now.pending)) expect(run, command).toEqual(pending);
        expect(now.plan.notChecked.map(({ code }) => code)).not.toContain('inventory-not-recorded');
        if (name === 'commit' || name === 'land') expect(now.plan).toEqual(last.plan);
        seen.add(pending ? (pending.tag === history.ran.tag ? 'change' : 'upgrade') : 'none');
        last = now;
      }
      expect(read(history.folder, RECORD)).not.toContain('secret-');
      if (KUBESPRAY_CLONE && history.pending)
        expect((await last.of(`downloads --kubespray ${KUBESPRAY_CLONE}`)).runs[0]).toMatchObject(history.pending);
    }),
    { seed: 23, numRuns: Number(process.env.FUZZ_RUNS ?? 14), endOnFailure: true },
  );
  expect([...seen].sort()).toEqual(['change', 'none', 'upgrade']);
}, 0);
