import { sameValue, toText } from '../../ansible/value.js';
import { allDefinitions } from '../../edit/confirm.js';
import { type Finding, finding } from '../../findings/finding.js';
import { FIXED } from '../../inventory/recorded-settings.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import type { Plan } from '../../plan/plan.js';
import type { Cluster } from '../../repository/cluster.js';
import { folderOf, under } from '../../repository/files/paths.js';
import { HOST_ADDRESSES } from '../../workspace/addresses.js';
import { hostVariables, isOfMachine, type NewNames } from './hosts.js';

/** The variables that a new host does not get as the old one did. Hosts in the same groups differ only in their own. */
export function lostOnTheWay(carried: Settings, settings: Settings, names: NewNames): string[] {
  const { topology } = carried.draft;
  const kinds = groupBy(carried.clusterHosts, (host) => topology.hosts.get(host)?.groups.join());
  const differs = (host: string, name: string): boolean => {
    const [was, now] = [
      carried.variables.definitionsFor(host, name),
      settings.variables.definitionsFor(names.get(host)!, name),
    ].map((all) => all.at(-1));
    const isOwn = was?.scope.kind === 'host' && isOfMachine(was, host);
    return was !== undefined && !isOwn && name !== 'ansible_host' && !sameValue(was.value, now?.value);
  };
  const ofGroups = carried.names().filter((name) => [...kinds.values()].some(([host]) => differs(host, name)));
  const ofHosts = carried.clusterHosts.flatMap((host) =>
    hostVariables(carried, host, true)
      .map(({ name }) => name)
      .filter((name) => differs(host, name)),
  );
  return [...ofGroups, ...ofHosts];
}

/** What the variables find through `inventory_dir`, which is now another folder. The old cluster's keys are meant to stay. */
export function filesLeftBehind(carried: Settings, old: Cluster): string[] {
  const { tree } = carried.draft;
  const paths = carried
    .templates()
    .flatMap(({ name, value }) =>
      ['credentials_dir', 'artifacts_dir'].includes(name)
        ? []
        : [...toText(value).matchAll(/inventory_dir[\s}'"+~\\]*\/([\w./-]+)/g)].map(([, path = '']) => path),
    );
  return paths
    .map((path) => under(tree, folderOf(tree, old.inventory.at(-1)!), path))
    .filter((path) => tree.kind(path) !== 'missing' && !/\/credentials\b/.test(path));
}

/** Variables that still name a node of the old cluster, such as a certificate's extra names. */
export function namingOldHosts(settings: Settings, old: Settings, oldName: string): Finding[] {
  if (!old.hasHosts) return [];
  const addresses = HOST_ADDRESSES.flatMap((name) => old.read(name, old.clusterHosts)).flatMap((each) =>
    each.status === 'known' ? toText(each.value) : [],
  );
  // A name such as `master` is also a common word.
  const words = new Set([...old.clusterHosts.filter((host) => /[\d.]/.test(host)), ...addresses]);
  for (const own of ['localhost', '127.0.0.1']) words.delete(own);
  const naming = allDefinitions(settings.variables).filter(
    ({ name, value }) =>
      name !== 'etcd_member_name' && (toText(value).match(/[\w.-]+/g) ?? []).some((word) => words.has(word)),
  );
  return [...groupBy(naming, ({ name }) => name)].map(([variable, [{ file, line }]]) =>
    finding('rebuild-names-old-host', {
      variable,
      file,
      line,
      message: `${variable} names a node of ${oldName}.`,
      remedy: 'Name the new one, unless that is meant.',
    }),
  );
}

/**
 * What the plan found where a release changed a variable's meaning. The checks of the new cluster cross no release, and so
 * cannot find it again.
 */
export function changedOnTheWay({ runs }: Plan, settings: Settings): Finding[] {
  const crossings = groupBy(
    settings.knowledge.hazards.filter(({ fires }) => fires === 'crossing'),
    ({ code }) => code,
  );
  const found = runs
    .flatMap(({ findings }) => findings)
    .filter(({ code, severity }) => crossings.has(code) && severity !== 'info');
  // A migration that is still a finding is one that kplan could not make.
  const isMigration = ({ code }: Finding): boolean =>
    crossings.get(code)!.some(({ fix = [] }) => fix.some((rule) => !('keep' in rule)));
  const changed = found.filter(
    (each) =>
      !isMigration(each) &&
      each.severity === 'warning' &&
      settings.isSet(each.variable ?? '') &&
      !FIXED.includes(each.variable!),
  );
  const names = listWords([...new Set(changed.map(({ variable, code }) => `${variable} (${code})`))], 20);
  const message = `At ${settings.tag} these act otherwise than on the old cluster: ${names}.`;
  return [
    ...found.filter(isMigration),
    ...(changed.length > 0
      ? [finding('rebuild-meaning-changed', { message, remedy: '`kplan path` for the old cluster explains each.' })]
      : []),
  ];
}

/** `missing` holds variables and files. */
export function notCarried(missing: readonly string[]): Finding[] {
  const message = `Not carried over: ${listWords([...new Set(missing)], 20)}.`;
  const remedy = 'Add them by hand. kplan writes no secret in plain text, and copies no file but those of variables.';
  return missing.length > 0 ? [finding('rebuild-not-carried', { message, remedy })] : [];
}
