import { parseArguments, relocateArguments, rewriteOptions, valuesOf, withoutOptions } from '../ansible/arguments.js';
import type { Definition } from '../ansible/definition.js';
import { withoutVariables } from '../ansible/extra-vars.js';
import { safeSources } from '../ansible/hosts/sources.js';
import { maskArguments } from '../ansible/masking.js';
import { RENAMED_GROUPS } from '../ansible/membership.js';
import { holdsSecret } from '../ansible/secrets.js';
import { Encrypted, mapScalars, sameValue, toJson, Unsafe, type Value } from '../ansible/value.js';
import type { Finding } from '../findings/finding.js';
import { tagsToSkip } from '../hazards/skipped-tags.js';
import { spell } from '../inventory/roles.js';
import type { Settings } from '../inventory/settings.js';
import { withRealBooleans } from '../inventory/switches.js';
import { isSecretName } from '../model/secret-shapes.js';
import type { ClusterView } from '../repository/cluster.js';
import { SET_AT_RUN_TIME } from '../repository/scripts/extra-vars.js';
import { playbookEnvironment } from './ansible-environment.js';
import { type Invocation, leadingPin, playbookFolder } from './playbook-folder.js';

/** Stands in a command for a hosts file that is not at hand. */
export const INVENTORY = '$INVENTORY';

export interface PlaybookCommand {
  /** Kubespray's folder from the working folder; `.` for a collection, `/kubespray` in an image, else `$KUBESPRAY_DIR`. */
  cwd: string;
  /** Its paths are right from `cwd`, and its secrets are starred out. */
  argv: string[];
}

/** The parts of a run's command, with their real values. */
export interface PlaybookCall {
  cwd: string;
  environment: Record<string, string>;
  /** With `-i` before each. */
  inventory: string[];
  playbook: string;
  args: string[];
  findings: Finding[];
}

/** `-e kube_version` on kplan's own command line tells the present version, and would hold every run at it. */
export function withoutGivenVersion<Extra extends string | Definition>(
  extraVars: readonly Extra[],
): (Extra | string)[] {
  return extraVars.flatMap((extra): (Extra | string)[] => {
    const kept = typeof extra === 'string' ? withoutVariables(extra, (name) => name === 'kube_version') : extra;
    return kept === undefined ? [] : [kept];
  });
}

/** `before` is what the cluster runs with until then. */
export function playbookCall(
  view: ClusterView,
  settings: Settings,
  invocation: Invocation,
  before: Settings = settings,
): PlaybookCall {
  const { cluster, pins } = view;
  const { release, kubeVersion, variables, knowledge } = settings;
  const folder = playbookFolder(view, invocation);
  const { cwd, fromFolder } = folder;
  const hasInventory = cluster.inventory.length > 0;
  const passed = variables.inventory.request.extraVars;
  const standIns = passed.filter((extra) => typeof extra !== 'string').filter(({ standsIn }) => standsIn);
  const extraVars = passed.flatMap((extra) => {
    if (typeof extra !== 'string') {
      // The command is right even before the operator has made the edit that kplan could not.
      const edited = standIns.findLast(({ name }) => name === extra.name) ?? extra;
      return extra.standsIn || isRepeated(extra, cluster.ansibleArgs) ? [] : asExtraVars(edited);
    }
    return extra.startsWith('@') ? `@${fromFolder(extra.slice(1))}` : extra;
  });
  const ownArgs = withNewGroupNames(withoutOverruled(cluster.ansibleArgs, settings), settings);
  const given = [
    ...(invocation.vaultPasswordFiles ?? []).flatMap((file) => ['--vault-password-file', file]),
    ...ownArgs,
  ];
  const access = withoutOptions(
    view.accessArgs ?? [],
    parseArguments(given).flatMap(({ option }) => option ?? []),
  );
  const environment = playbookEnvironment(view, knowledge.ansibleSettings, folder);
  return {
    cwd,
    environment: environment.variables,
    inventory: (hasInventory
      ? cluster.inventory.flatMap((source) => safeSources(variables.inventory, source)?.map(fromFolder) ?? INVENTORY)
      : [INVENTORY]
    ).flatMap((path) => ['-i', path]),
    playbook: leadingPin(pins)?.kind === 'galaxy' ? 'kubernetes_sigs.kubespray.upgrade_cluster' : 'upgrade-cluster.yml',
    args: withRealBooleans(
      [
        ...[...new Set(extraVars)].filter((extra) => !ownArgs.includes(extra)).flatMap((extra) => ['-e', extra]),
        ...(hasInventory ? [] : ['-e', `kube_version=${spell(release, 'kube_version', kubeVersion)}`]),
        ...relocateArguments([...access, ...given], fromFolder),
        ...tagsToSkip({ before, after: settings, commandLines: [cluster.ansibleArgs] }).flatMap((tag) => [
          '--skip-tags',
          tag,
        ]),
      ],
      release,
    ),
    findings: environment.findings,
  };
}

/** The words that set variables for the program after them. */
export function withEnvironment(environment: Readonly<Record<string, string>>): string[] {
  const words = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  return words.length > 0 ? ['env', ...words] : [];
}

export function printedCommand(call: PlaybookCall, oneTimeArgs: readonly string[]): PlaybookCommand {
  const { cwd, environment, inventory, playbook, args } = call;
  const argv = [...withEnvironment(environment), 'ansible-playbook', ...inventory, '--become', playbook, ...args];
  return { cwd, argv: [...maskArguments(argv), ...oneTimeArgs] };
}

/** A limit by an old name would match no host once the run's edits have renamed the group. */
export function withNewGroupNames(args: readonly string[], { draft: { topology } }: Settings): string[] {
  const renamed = (name: string): string => (topology.groups.has(name) ? name : (RENAMED_GROUPS.get(name) ?? name));
  return rewriteOptions(args, (option, value) =>
    option === '--limit' && !value.startsWith('@') ? value.replace(/[\w.-]+/g, renamed) : value,
  );
}

/** A secret among the user's own arguments is not named a second time. */
function isRepeated({ name, value }: Definition, args: readonly string[]): boolean {
  const setsIt = (text: string): boolean =>
    withoutVariables(text, (other, own) => other === name && sameValue(own, value)) !== text;
  return holdsSecret(name, value) && valuesOf(args, '--extra-vars').some(setsIt);
}

/** The user's arguments come last and so win. A value in them that the plan has edited or outranked must go. */
function withoutOverruled(args: readonly string[], settings: Settings): string[] {
  const isOverruled = (name: string, value: Value): boolean => {
    const { definition } = settings.first(name);
    return definition?.scope.kind === 'extra' && !sameValue(definition.value, value);
  };
  return rewriteOptions(args, (option, text) =>
    option === '--extra-vars' ? withoutVariables(text, isOverruled) : text,
  );
}

/** A secret that the repository's own command takes from its environment is left to that command. */
export function asExtraVars({ name, value }: Definition): string[] {
  if (value === SET_AT_RUN_TIME && isSecretName(name)) return [];
  const isWord = typeof value === 'string' && /^[\w./:@+-]+$/.test(value);
  return [isWord ? `${name}=${value}` : JSON.stringify({ [name]: toJson(mapScalars(value, tagged)) })];
}

/** As Ansible spells `!vault` and `!unsafe` in JSON. */
function tagged(value: Value): Value {
  if (value instanceof Encrypted) return new Map([['__ansible_vault', value.ciphertext]]);
  return value instanceof Unsafe ? new Map([['__ansible_unsafe', value.text]]) : value;
}
