import { maskArguments, secretsInArguments } from '../../ansible/masking.js';
import { refOf } from '../../catalog/refs.js';
import { codeHas } from '../../findings/codes.js';
import { finding, type Finding, usualGap } from '../../findings/finding.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import { recordCommand } from '../../model/shell.js';
import { plainState } from '../../model/state.js';
import type { Position } from '../../position/position.js';
import type { Cluster } from '../../repository/cluster.js';
import type { ListedCluster } from '../../repository/config/write.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { ignoredRecord } from '../../repository/repository.js';
import { recordWrites, save } from '../../repository/write/save.js';
import type { Result } from '../../schemas/common.js';
import type { initSchema } from '../../schemas/init.js';
import type { Unreadable } from '../../workspace/fleet.js';
import { startEntry, withInventory } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { configText } from './config-text.js';
import type { Ask } from './questions.js';
import { describeAssumption, settleInventory, settleStart } from './settle.js';

export type Initialised = Result<typeof initSchema>;

export interface InitOptions {
  dryRun: boolean;
  /** `--cluster` or `-i` names the one cluster that the start flags are about. */
  namesCluster: boolean;
  /** Absent where there is no terminal. */
  ask?: Ask;
}

interface Settled {
  cluster: Cluster;
  /** An error where its start is not known. */
  position: Position | KplanError;
  /** What discovery had to choose. */
  choices: Finding[];
}

async function settle(
  workspace: Workspace,
  found: Cluster,
  flagsFor: 'all' | 'open' | 'none',
  ask: Ask | undefined,
): Promise<Settled> {
  const cluster = await settleInventory(workspace, found, ask);
  const request = await workspace.request(cluster);
  const { view, record } = request;
  const unflagged = { ...request, fromTag: undefined, from: undefined };
  // Among several clusters, a flag answers only for those whose files do not.
  const fromTag = flagsFor === 'all' || (flagsFor === 'open' && !view.release) ? request.fromTag : undefined;
  const own = record ? unflagged : { ...unflagged, fromTag, from: flagsFor === 'all' ? request.from : undefined };
  const plain = await settleStart(own, request.from !== undefined && flagsFor === 'open' ? undefined : ask);
  const isOpen =
    flagsFor === 'open' && (plain instanceof KplanError || plain.start.kubeVersionOrigin.source === 'default');
  const position =
    isOpen && request.from !== undefined ? await settleStart({ ...own, from: request.from }, ask) : plain;
  const choices = view.findings.filter(
    ({ code }) =>
      codeHas(code, 'choice') && !(ask && (code === 'hosts-file-chosen' || code === 'parent-vars-not-read')),
  );
  return { cluster, position, choices: choices.map((each) => ({ ...each, cluster: cluster.name })) };
}

function isSecret(extraVars: string): boolean {
  return secretsInArguments(['-e', extraVars]).length > 0;
}

/** kplan.yaml is committed, so it gets no secret. */
function extraVarsToKeep({ extraVars }: Cluster): string[] {
  return extraVars.filter((each) => !isSecret(each));
}

function secretsLeftOut(clusters: readonly Cluster[]): Finding[] {
  return [...new Set(clusters.flatMap(({ extraVars }) => extraVars.filter(isSecret)))].map((each) =>
    finding('extra-vars-not-kept', {
      message: `${maskArguments(['-e', each]).join(' ')} holds a secret, so kplan.yaml does not keep it.`,
      remedy: 'Put it into a vault file, and name that in extraVars as @FILE.',
    }),
  );
}

async function listing(
  { repository }: Workspace,
  { cluster, position, choices }: Settled,
  isMeant: boolean,
): Promise<ListedCluster> {
  const known = position instanceof KplanError ? undefined : position;
  const view = known?.declared.inventory.view;
  // kplan.yaml stands in for a pin that is missing or names no release. It cannot settle pins that disagree.
  const needsPin = view && !view.release && !view.pinsDisagree;
  return {
    name: cluster.name,
    inventory: await repository.sourcesToList(cluster),
    kubespray: needsPin ? refOf(known.start.release) : undefined,
    architectures: cluster.architectures,
    extraVars: isMeant ? extraVarsToKeep(cluster) : [],
    comments: choices
      .filter(({ code, severity }) => severity === 'warning' && code !== 'pin-overridden')
      .map(({ message }) => `Check: ${message}`),
  };
}

/** Throws where the start of no cluster is known. */
async function settleAll(
  workspace: Workspace,
  namesCluster: boolean,
  ask: Ask | undefined,
): Promise<{ chosen?: Cluster; settled: Settled[]; errors: Unreadable[] }> {
  const { repository } = workspace;
  const chosen = namesCluster || repository.clusters().length === 0 ? repository.select() : undefined;
  const clusters = chosen && repository.clusters().length === 0 ? [chosen] : repository.clusters();
  if (clusters.every(({ inventory }) => inventory.length === 0)) {
    throw new KplanError(
      'no-inventory',
      'No Kubespray inventory was found below this folder. Pass -i with a hosts file or its folder.',
    );
  }
  const settled: Settled[] = [];
  for (const cluster of clusters) {
    const flagsFor = cluster.name === chosen?.name || clusters.length === 1 ? 'all' : chosen ? 'none' : 'open';
    const failed = (error: unknown): Settled => {
      const position = asKplanError(error);
      if (position.code === 'usage') throw position;
      return { cluster, position, choices: [] };
    };
    settled.push(await settle(workspace, cluster, flagsFor, ask).catch(failed));
  }
  const errors = settled.flatMap(({ cluster, position }) =>
    position instanceof KplanError ? { name: cluster.name, error: position } : [],
  );
  const [first] = errors;
  if (first && errors.length === settled.length)
    throw new KplanError(
      first.error.code,
      `Nothing was written, because kplan cannot tell what ${errors.length > 1 ? `any cluster runs. For ${first.name}:` : 'the cluster runs.'} ${first.error.message}`,
    );

  return { chosen, settled, errors };
}

/** Writes kplan.yaml unless there is one, and records each cluster that has no record and whose start is known. */
export async function initialise(
  workspace: Workspace,
  { dryRun, namesCluster, ask }: InitOptions,
): Promise<Initialised> {
  const { repository } = workspace;
  const { configFile, work } = repository;
  const { chosen, settled, errors } = await settleAll(workspace, namesCluster, ask);
  const fresh = settled.flatMap(({ cluster, position }) =>
    position instanceof KplanError || repository.record.has(cluster.name) ? [] : { cluster, position },
  );
  // A start that may belong to a renamed cluster's entry is not written over it.
  const isRenamed = ({ findings }: Position): boolean =>
    findings.some(({ code, severity }) => code === 'record-without-cluster' && severity === 'blocker');
  const sure = fresh.filter(({ position }) => !isRenamed(position));
  const isNew = repository.config.file === undefined && work.kind(configFile) === 'missing';
  const isMeant = ({ name }: Cluster): boolean => !chosen || chosen.name === name;
  const record = new Map<string, RecordEntry>();
  for (const { cluster, position } of sure)
    record.set(
      cluster.name,
      await withInventory(repository, startEntry(position, undefined), {
        kept: isNew && isMeant(cluster) ? extraVarsToKeep(cluster) : [],
        isDryRun: dryRun,
      }),
    );
  const text = isNew
    ? configText(await Promise.all(settled.map((each) => listing(workspace, each, isMeant(each.cluster)))), configFile)
    : undefined;
  const writes = text === undefined ? [] : [{ path: configFile, before: undefined, after: Buffer.from(text) }];
  const files = [...writes, ...recordWrites(repository, record, work)].map(({ path, after }) => ({
    path,
    text: after.toString(),
  }));
  if (!dryRun && files.length > 0) await save(repository, record, writes);
  return {
    outcome: files.length === 0 ? 'unchanged' : dryRun ? 'dry-run' : 'written',
    files,
    clusters: settled.map(({ cluster: { name, inventory }, position }) => ({
      name,
      inventory,
      start: position instanceof KplanError ? null : plainState(position.start),
    })),
    findings: [
      ...errors.map(({ name, error }) =>
        finding('cluster-not-recorded', {
          cluster: name,
          message: `${name} is not recorded. ${error.message.split('\nPass --from')[0]}`,
          remedy: `Say what it runs: ${recordCommand(name)}`,
        }),
      ),
      ...fresh.flatMap(({ position }) => position.findings.filter(({ code }) => code === 'record-without-cluster')),
      ...sure.flatMap(({ position }) => describeAssumption(position)),
      ...(isNew
        ? [...settled.flatMap(({ choices }) => choices), ...secretsLeftOut(settled.map(({ cluster }) => cluster))]
        : []),
      ...(record.size > 0 ? await ignoredRecord(repository) : []),
    ],
    notChecked: sure.some(({ position }) => position.start.basis === 'assumed')
      ? [
          usualGap(
            'live-cluster',
            'Whether the clusters run what their files say (kplan status --live).',
            'the live clusters (kplan status --live)',
          ),
        ]
      : [],
  };
}
