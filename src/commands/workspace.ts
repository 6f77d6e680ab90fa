import { resolve } from 'node:path';
import { maskArguments } from '../ansible/masking.js';
import { loadFromCheckout } from '../catalog/open.js';
import type { OpenCatalog } from '../catalog/release.js';
import type { Waivers } from '../findings/waivers.js';
import { attempt, KplanError } from '../model/errors.js';
import { shellLine } from '../model/shell.js';
import type { Hints } from '../render/plan-words.js';
import type { Evidence } from '../repository/evidence.js';
import type { RepositoryOptions } from '../repository/given.js';
import { openFacts } from '../repository/node-facts.js';
import { openRepository, viewsOf } from '../repository/repository.js';
import { assignEvidence } from '../workspace/evidence.js';
import { openRepositoryCatalog } from '../workspace/open-catalog.js';
import { describeIdleWaivers } from '../workspace/waivers.js';
import { Workspace } from '../workspace/workspace.js';
import type { PlanFlags } from './flags.js';
import { note, secrets } from './output.js';

/** In the user's time zone, as YYYY-MM-DD. */
function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function givenWaivers({ ignore = [] }: PlanFlags): Waivers {
  const codes = ignore.flatMap((each) => each.split(',')).flatMap((code) => code.trim() || []);
  return { list: codes.map((code) => ({ code, reason: '--ignore' })), today: today() };
}

/** A review passes a catalog without the work tree's releases, because it reads those of the change. */
export async function repositoryOptions(flags: PlanFlags, given?: OpenCatalog): Promise<RepositoryOptions> {
  const catalog = given ?? (await openRepositoryCatalog(flags.inventory?.at(-1)));
  if (flags.kubespray !== undefined) {
    await catalog.addCheckout(flags.kubespray);
    for (const name of [flags['from-tag'], flags['to-tag']])
      if (name !== undefined && name !== 'HEAD') await loadFromCheckout(catalog, name, flags.kubespray);
  }
  return {
    cwd: process.cwd(),
    catalog,
    environment: process.env,
    inventory: flags.inventory,
    cluster: flags.cluster,
    extraVars: flags['extra-vars'],
    vaultPasswordFiles: flags['vault-password-file'],
    runAnsibleInventory: flags['run-ansible-inventory'],
    architectures: flags.arch,
    kubespray: flags.kubespray,

    secrets: secrets(),
  };
}

/** Undefined without `--facts` and `--snapshot`. */
export async function readEvidence({ facts, snapshot }: PlanFlags): Promise<Evidence | undefined> {
  if (facts === undefined && snapshot === undefined) return undefined;
  return {
    factsOf: facts === undefined ? undefined : openFacts(resolve(facts)),
    seen:
      snapshot &&
      (await import('../live/seen.js')).seenIn(
        await (await import('../live/snapshot/file.js')).readSnapshotFiles(snapshot),
      ),
  };
}

async function addEvidence(workspace: Workspace, evidence: Evidence): Promise<void> {
  const { repository, knowledge } = workspace;
  const chosen = attempt(() => repository.select(), 'several-clusters');
  const views = chosen instanceof KplanError ? await viewsOf(repository) : [await repository.view(chosen)];
  for (const [name, own] of assignEvidence({ knowledge, views, record: repository.record }, evidence))
    workspace.addEvidence(name, own);
}

export async function openWorkspace(flags: PlanFlags): Promise<Workspace> {
  const options = await repositoryOptions(flags);
  const repository = await openRepository(options);
  const workspace = new Workspace(repository, options.catalog, {
    fromTag: flags['from-tag'],
    from: flags.from,
    target: { tag: flags['to-tag'], kubeVersion: flags.to, patch: flags.patch },
    unpin: flags.unpin,
    invocation: { cwd: repository.cwd, kubespray: flags.kubespray, vaultPasswordFiles: flags['vault-password-file'] },
    waivers: givenWaivers(flags),
  });
  describeIdleWaivers(workspace.options.waivers, workspace.knowledge, repository.clusters()).forEach(note);
  const evidence = await readEvidence(flags);
  if (evidence) await addEvidence(workspace, evidence);
  return workspace;
}

const REPEATED = {
  cluster: [
    'inventory',
    'cluster',
    'extra-vars',
    'vault-password-file',
    'run-ansible-inventory',
    'arch',
    'facts',
    'kubespray',
  ],
  // It shows the cluster before the run, so `preflight` and `verify` do not get it.
  snapshot: ['snapshot'],
  start: ['from-tag', 'from'],
  target: ['to-tag', 'to', 'patch', 'unpin'],
  waivers: ['ignore'],
} as const satisfies Record<string, readonly (keyof PlanFlags)[]>;

const SHORT: Partial<Record<keyof PlanFlags, string>> = { inventory: '-i', 'extra-vars': '-e' };

/** The user's flags of some kinds, as arguments for a command that kplan prints. */
export function repeatedFlags(flags: PlanFlags, ...kinds: (keyof typeof REPEATED)[]): string[] {
  return kinds
    .flatMap((kind) => REPEATED[kind])
    .flatMap((name) => {
      const option = SHORT[name] ?? `--${name}`;
      const values = [flags[name] ?? []].flat();
      return values.flatMap((value) => (typeof value === 'string' ? [option, value] : value ? [option] : []));
    });
}

export function hintsFor(flags: PlanFlags): Hints {
  const line = (command: string, ...kinds: (keyof typeof REPEATED)[]): string =>
    shellLine(['kplan', command, ...maskArguments(repeatedFlags(flags, ...kinds))]);
  return {
    apply: line('apply', 'cluster', 'snapshot', 'start', 'target', 'waivers'),
    applyFor: ({ tag, kubeVersion }) => hintsFor({ ...flags, 'to-tag': tag, to: kubeVersion, patch: false }).apply,
    rehearse: line('rehearse', 'cluster', 'snapshot', 'start', 'target', 'waivers'),
    downloads: line('downloads', 'cluster', 'snapshot', 'start', 'target'),
    preflight: line('preflight', 'cluster', 'start', 'target', 'waivers'),
    verify: `${line('verify', 'cluster', 'start')} --record`,
    // With the start's flags it would set the record to the old state.
    record: line('record', 'cluster'),
  };
}
