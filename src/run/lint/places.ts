import type { Definition } from '../../ansible/definition.js';
import { sameValue } from '../../ansible/value.js';
import { crossesHosts, effectsOf, stepsReading } from '../../inventory/reach.js';
import { hostsOfScope } from '../../inventory/scopes.js';
import type { Settings } from '../../inventory/settings.js';
import { describePlace, listWords } from '../../model/words.js';
import { type Remark, remark } from './remark.js';

/** A line that no host takes its value from. */
export function outranked(name: string, settings: Settings): Remark[] {
  const { variables, release, draft } = settings;
  const own = settings.definitions(name).filter(({ scope }) => scope.kind !== 'extra');
  const isRoleVar = release.roleVars.includes(name);
  if (!isRoleVar && (settings.definitions(name).length < 2 || !settings.hasHosts)) return [];
  const readings = variables.read(name, variables.groups.get('all') ?? []);
  const winners = new Set(readings.map(({ definition }) => definition));
  if (own.every((each) => winners.has(each))) return [];
  const winnerOver = new Map(
    readings.flatMap(({ hosts, definition: winner }) =>
      hosts.flatMap((host) => variables.definitionsFor(host, name).map((each) => [each, winner] as const)),
    ),
  );
  const hasExtra = readings.some(({ definition }) => definition?.scope.kind === 'extra');
  const isMerged = ({ value }: Definition): boolean => value instanceof Map && draft.request.hashBehaviour === 'merge';
  return own
    .filter((each) => !winners.has(each) && !isMerged(each))
    .map((definition) => {
      const winner = winnerOver.get(definition);
      const by = winner
        ? winner.scope.kind === 'extra'
          ? `-e ${winner.file ? `in ${describePlace(winner)}` : ''}`.trim()
          : describePlace(winner)
        : `the vars of a role of ${release.tag}`;
      // Another command may lack the -e, and other roles lack those vars.
      const isRemovable = winner !== undefined && !hasExtra;
      return remark(
        'variable-outranked',
        definition,
        {
          severity: sameValue(winner?.value, definition.value) ? 'info' : 'warning',
          message: `This ${name} counts for no host: ${by} outranks it.`,
          remedy: 'Set it there, or remove it.',
        },
        isRemovable,
      );
    });
}

/** A line in a group or a host on which nothing reads the variable. */
export function inWrongGroup(name: string, settings: Settings): Remark[] {
  const effects = effectsOf(settings);
  const narrow = settings.definitions(name).flatMap((definition) => {
    const { scope } = definition;
    return scope.kind === 'extra' || /^(?:all|k8s[-_]cluster)$/.test(scope.name) ? [] : { definition, scope };
  });
  if (!effects || !settings.hasHosts || narrow.length === 0 || crossesHosts(name, settings, effects)) return [];
  const lists = new Set(
    stepsReading(name, settings, effects).map(({ step }) => hostsOfScope(step.scope, settings, effects, 'groups')),
  );
  const readers = new Set([...lists].flat());
  return narrow.flatMap(({ definition, scope }) => {
    const hosts = scope.kind === 'host' ? [scope.name] : (settings.variables.groups.get(scope.name) ?? []);
    if (readers.size === 0 || hosts.some((host) => readers.has(host))) return [];
    return remark('variable-in-wrong-group', definition, {
      message: `${name} is set for ${scope.name}, and only ${listWords([...readers], 3)} ${readers.size === 1 ? 'reads' : 'read'} it.`,
      remedy: 'Move it to their group, or to all.',
    });
  });
}
