import { posix } from 'node:path';
import { RENAMED_GROUPS } from '../ansible/membership.js';
import { isUnknown } from '../ansible/reading.js';
import { unloadedDefinitions } from '../ansible/unloaded.js';
import { Encrypted } from '../ansible/value.js';
import { finding, type Finding, notChecked, type NotChecked, type Report, usualGap } from '../findings/finding.js';
import { statedArchitectures } from '../inventory/architectures.js';
import { nodeVersions } from '../inventory/kube-version.js';
import { onceRenamed } from '../inventory/legacy-groups.js';
import { describeSource } from '../inventory/readings.js';
import type { Settings } from '../inventory/settings.js';
import { compareVersions, minorsBetween } from '../model/version.js';
import { listWords } from '../model/words.js';
import type { Declared } from './declared.js';

/** What is wrong with one version of a cluster's files, whatever the runs are. */
export function reportOnFiles(declared: Declared): Report {
  const { settings } = declared;
  const { view } = declared.inventory;
  const files = [...settings.draft.hostsFiles, ...settings.variables.files(settings.clusterHosts)];
  const orphans = orphanedGroupVars(settings);
  const remedy = 'A version on a playbook command outranks the inventory: change it there too, or remove it.';
  return {
    findings: [
      ...view.findings,
      ...files.flatMap(({ findings }) => findings),
      ...orphans,
      ...(orphans.length > 0 ? [] : unloadedVersions(onceRenamed(settings))),
      ...hostsThatDisagree(settings),
      ...(view.versionProblem === undefined
        ? []
        : [finding('command-version-unclear', { variable: 'kube_version', message: view.versionProblem, remedy })]),
    ],
    notChecked: [
      ...view.notChecked,
      ...(declared.status === 'unknown'
        ? [notChecked('value-unknown', `The Kubernetes version that the files ask for. ${declared.why}`, true)]
        : []),
      ...unreadSecrets(settings),
      ...assumptions(settings),
    ],
  };
}

function orphanedGroupVars({ variables, hasHosts }: Settings): Finding[] {
  if (!hasHosts) return [];
  return [...RENAMED_GROUPS].flatMap(([old, now]) =>
    variables.inventory.folders.flatMap(({ groups }) => {
      const file = groups.entryFor(old);
      if (file === undefined || variables.groups.has(old) || !variables.groups.has(now)) return [];
      if (groups.filesFor(old).every(({ definitions, unread }) => definitions.length === 0 && !unread)) return [];
      const replaced = groups.entryFor(now) !== undefined;
      return finding('orphaned-legacy-group-vars', {
        severity: replaced ? 'info' : 'blocker',
        file,
        message: `No group is called ${old}, so Ansible silently skips these variables${replaced ? '' : ', and role defaults take their place'}.`,
        remedy: replaced
          ? 'Delete it.'
          : `If the cluster was built with them, rename it to ${posix.join(groups.path, posix.basename(file).replace(old, now))}.`,
      });
    }),
  );
}

/** Reported only where the reader may take it for the version that counts. */
function unloadedVersions(settings: Settings): Finding[] {
  if (settings.read('kube_version').some(({ definition }) => definition)) return [];
  const unloaded = unloadedDefinitions(settings.variables, settings.clusterHosts, ['kube_version']);
  return unloaded.slice(0, 3).map(({ file, line, why }) =>
    finding('file-never-loaded', {
      variable: 'kube_version',
      file,
      line,
      message: `This kube_version does not count: ${why}.`,
    }),
  );
}

function nameOfHosts(settings: Settings, hosts: readonly string[]): string {
  const wanted = new Set(hosts);
  const group = [...settings.variables.groups].find(
    ([, members]) => members.length === wanted.size && members.every((host) => wanted.has(host)),
  );
  return group && hosts.length > 1 ? group[0] : listWords(hosts, 3);
}

function hostsThatDisagree(settings: Settings): Finding[] {
  const versions = nodeVersions(settings).flatMap(({ version, reading }) =>
    version === undefined ? [] : { version, reading },
  );
  const [oldest, newest] = [versions[0], versions.at(-1)];
  if (!oldest || !newest || oldest.version === newest.version) return [];
  const place = {
    variable: 'kube_version',
    file: oldest.reading.definition?.file,
    line: oldest.reading.definition?.line,
  };
  const parts = versions.map(
    ({ version, reading }) => `${version} on ${nameOfHosts(settings, reading.hosts)} (${describeSource(reading)})`,
  );
  const disagree = finding('hosts-disagree', {
    ...place,
    message: `The nodes do not have one kube_version: ${listWords(parts)}.`,
    remedy: 'The plan starts from the oldest, and takes no node down.',
  });
  const servers = nodeVersions(settings, settings.hosts('kube_control_plane')).flatMap(({ version }) => version ?? []);
  const [oldestServer = oldest.version, newestServer = newest.version] = [servers[0], servers.at(-1)];
  const allowedLag = compareVersions(oldest.version, '1.25') < 0 ? 2 : 3;
  const breaches = [
    minorsBetween(oldestServer, newestServer) > 1 &&
      `The API servers are more than one minor apart (${oldestServer} and ${newestServer}).`,
    minorsBetween(oldestServer, newest.version) > 0 &&
      minorsBetween(newestServer, newest.version) > 0 &&
      `A kubelet at ${newest.version} is newer than the API server at ${newestServer}.`,
    minorsBetween(oldest.version, newestServer) > allowedLag &&
      `A kubelet at ${oldest.version} is more than ${allowedLag} minors behind the API server at ${newestServer}.`,
  ];
  const remedy = 'Check what the nodes really run (`kplan preflight`), and correct the inventory.';
  return [
    disagree,
    ...breaches.flatMap((breach) =>
      breach
        ? finding('inventory-version-skew', {
            ...place,
            message: `${breach} That is outside Kubernetes' skew policy.`,
            remedy,
          })
        : [],
    ),
  ];
}

function unreadSecrets(settings: Settings): NotChecked[] {
  const outranking = new Set(settings.read('kube_version').flatMap(({ outrankedBy }) => outrankedBy));
  const remedy =
    settings.variables.inventory.request.vaultPasswords.length > 0
      ? 'The password given does not open it.'
      : 'Pass --vault-password-file.';
  const vaults = settings.unreadFiles().map(({ file = '', unread }) => {
    const reach = outranking.has(file)
      ? 'could outrank the kube_version found'
      : 'cannot outrank the kube_version found, but may set other variables';
    return notChecked(
      'vault-not-read',
      `${file}, which is ${unread}. It ${reach}. ${unread === 'encrypted' ? remedy : 'Restore or remove it.'}`,
      true,
    );
  });
  const inline = settings
    .names()
    .filter(
      (name) =>
        settings.definitions(name).some(({ value }) => value instanceof Encrypted) &&
        settings.read(name, settings.clusterHosts).some((each) => isUnknown(each) && each.failure === 'encrypted'),
    );
  return inline.length > 0
    ? [...vaults, notChecked('vault-not-read', `The encrypted values of ${listWords(inline)}.`)]
    : vaults;
}

function assumptions(settings: Settings): NotChecked[] {
  const { hasHosts, variables } = settings;
  const hostless =
    variables.inventory.request.sources.length === 0
      ? 'Your variables and hosts: no inventory was read, so role defaults apply and guards that need hosts do not affect the route. Pass -i or --cluster.'
      : 'Guards that need hosts, and the number of drains: the inventory names no host.';
  return [
    ...(hasHosts || variables.inventory.hostsFiles.some(({ unread }) => unread)
      ? []
      : [notChecked('no-hosts', hostless, true)]),
    ...variables.inventory.hostsFiles.flatMap(({ unread }) =>
      unread === undefined
        ? []
        : notChecked('no-hosts', `The hosts and variables of a source that was not read: ${unread}`, true),
    ),
    ...(statedArchitectures(settings).length > 0
      ? []
      : [
          usualGap(
            'architecture-assumed',
            "The nodes' architecture: amd64 is assumed (--arch).",
            'the architecture (amd64 is assumed)',
          ),
        ]),
  ];
}
