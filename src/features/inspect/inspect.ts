import type { Definition } from '../../ansible/definition.js';
import { loadInventory } from '../../ansible/inventory.js';
import { isUnknown, mayShowSecret, type Reading, valueIfKnown } from '../../ansible/reading.js';
import { holdsSecret, secretsIn } from '../../ansible/secrets.js';
import { type Unloaded, unloadedDefinitions } from '../../ansible/unloaded.js';
import { scalarsOf, toText, type Value } from '../../ansible/value.js';
import { Variables } from '../../ansible/variables.js';
import type { Release } from '../../catalog/release.js';
import { notChecked, type NotChecked, type Report } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { rolesOf } from '../../inventory/roles.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import { parseKubeVersion } from '../../model/version.js';
import type { Plan } from '../../plan/plan.js';
import { planCluster } from '../../plan/planner.js';
import type { PlanRequest } from '../../plan/request.js';
import type { ClusterView } from '../../repository/cluster.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';

/** A variable as some hosts have it. */
export interface Inspected extends Pick<Reading, 'name' | 'hosts' | 'definition' | 'outrankedBy'> {
  status: 'set' | 'unset' | 'encrypted' | 'unknown';
  value?: Value;
  why?: string;
  /** It may be a secret and was not asked for by name, so `value` is left out. */
  concealed: boolean;
  /** From the strongest down. */
  losers: Definition[];
}

export interface Inspection extends Report {
  view: ClusterView;
  release: Release | undefined;
  record: RecordEntry | undefined;
  /** Up to its pending run, or why there is none. People inspect an inventory because `path` refuses it. */
  plan: Plan | KplanError;
  groups: ReadonlyMap<string, readonly string[]>;
  variables: Inspected[];
  neverLoaded: Unloaded[];
}

const DECIDING = ['kube_version', 'container_manager', 'kube_network_plugin', 'etcd_deployment_type'];
const MOST_VALUES = 200_000;

/** `asked` are the names given with `--var`. Without any: every variable, or only those that decide a plan. */
export function inspect(request: PlanRequest, asked: readonly string[], every: boolean): Inspection {
  const { view, record } = request;
  if (view.cluster.inventory.length === 0) {
    throw new KplanError('no-inventory', 'No Kubespray inventory was found below this folder. Pass -i.');
  }
  const release = releaseOf(request);
  const variables = variablesOf(request, release);
  const hosts = variables.groups.get('all') ?? [];
  const set = variables.names(hosts);
  const fits = every && set.length * hosts.length <= MOST_VALUES;
  const names =
    asked.length > 0
      ? [...new Set(asked)]
      : [...new Set([...DECIDING, ...set.filter((name) => fits || name.endsWith('_version'))])];
  const { hostsFiles } = variables.inventory;
  const readings = names.flatMap((name) => variables.read(name, hosts));
  // A variable that a secret is taken from, through an anchor or a template, holds that secret too.
  const secrets = new Set(readings.flatMap((reading) => secretsIn(reading.name, valueIfKnown(reading) ?? null)));
  return {
    view,
    release,
    record,
    plan: planOrError(request),
    groups: variables.groups,
    variables: readings.flatMap((reading) => describe(variables, reading, asked.includes(reading.name), secrets)),
    neverLoaded: unloadedDefinitions(variables, hosts, names),
    ...applyWaivers(
      {
        findings: [...view.findings, ...[...hostsFiles, ...variables.files(hosts)].flatMap(({ findings }) => findings)],
      },
      request.waivers,
      view.cluster.name,
    ),
    notChecked: [...view.notChecked, ...gaps(variables, release, view, every && !fits && asked.length === 0)],
  };
}

function planOrError(request: PlanRequest): Plan | KplanError {
  try {
    return planCluster({ ...request, pendingOnly: true }).plan;
  } catch (error) {
    return asKplanError(error);
  }
}

function statusOf(reading: Reading): Inspected['status'] {
  if (isUnknown(reading)) return reading.failure === 'encrypted' ? 'encrypted' : 'unknown';
  return reading.status === 'known' ? 'set' : 'unset';
}

function releaseOf({ knowledge: { catalog }, view, record, fromTag }: PlanRequest): Release | undefined {
  if (fromTag !== undefined) return catalog.load(fromTag);
  return view.release ?? (record && catalog.load(record.prepared?.tag ?? record.tag));
}

function variablesOf({ view, knowledge, cache }: PlanRequest, release: Release | undefined): Variables {
  const inventory = loadInventory(view.tree, view.inventory, cache);
  if (!release) return new Variables(inventory, 'none');
  const first = new Variables(inventory, release.grouping, rolesOf(knowledge, release, release.defaultKubeVersion));
  const [host = ''] = ['kube_control_plane', 'kube-master', 'all'].flatMap(
    (group) => first.groups.get(group)?.slice(0, 1) ?? [],
  );
  const stated = parseKubeVersion(toText(valueIfKnown(first.readFor(host, 'kube_version')) ?? ''));
  return stated === undefined ? first : new Variables(inventory, release.grouping, rolesOf(knowledge, release, stated));
}

/** Hosts with one winner may have different losers. */
function describe(variables: Variables, reading: Reading, isAsked: boolean, secrets: ReadonlySet<string>): Inspected[] {
  const { name, definition } = reading;
  const value = valueIfKnown(reading);
  const status = statusOf(reading);
  const text = value === undefined ? '' : toText(value);
  const isVersion = name.endsWith('_version') && /^v?\d+(\.\d+){1,3}$/.test(text);
  const isSensitive =
    mayShowSecret(reading) ||
    holdsSecret(name, value ?? null) ||
    scalarsOf(value ?? null).some((each) => typeof each === 'string' && secrets.has(each));
  const concealed = status === 'set' && !isAsked && !isVersion && isSensitive;
  const shown = {
    ...reading,
    status,
    why: isUnknown(reading) && status === 'unknown' ? reading.why : undefined,
    value: status === 'set' && !concealed ? value : undefined,
    concealed,
  } as const;
  const byLosers = new Map<string, Inspected & { hosts: string[] }>();
  for (const host of reading.hosts) {
    const losers = variables
      .definitionsFor(host, name)
      .filter((each) => each !== definition)
      .reverse();
    const key = JSON.stringify(losers.map(({ file, line }) => [file, line]));
    if (!byLosers.get(key)?.hosts.push(host)) byLosers.set(key, { ...shown, losers, hosts: [host] });
  }
  return [...byLosers.values()];
}

function gaps(variables: Variables, release: Release | undefined, view: ClusterView, shortened: boolean): NotChecked[] {
  const unread = variables.files(variables.groups.get('all') ?? []).filter((file) => file.unread);
  const why = view.pinProblem ?? 'Nothing names the release.';
  return [
    ...unread.map(({ file, unread: why }) =>
      notChecked(
        'vault-not-read',
        `${file}, which is ${why}.${why === 'encrypted' ? ' Pass the right --vault-password-file.' : ''}`,
      ),
    ),
    ...(release
      ? []
      : [notChecked('value-unknown', `The groups that Kubespray adds at run time. ${why} Pass --from-tag.`)]),
    ...(variables.inventory.hasHosts
      ? []
      : [notChecked('no-hosts', 'The hosts: the inventory names none, and two stand-ins are shown.')]),
    ...(shortened
      ? [
          notChecked(
            'value-unknown',
            'Other variables, which are too many to list for every host. Name them with --var.',
          ),
        ]
      : []),
  ];
}
