import { rewriteTags } from '../../edit/rewrite-templates.js';
import type { Definition } from '../../ansible/definition.js';
import { valueIfKnown } from '../../ansible/reading.js';
import { fromJson, sameValue, toText } from '../../ansible/value.js';
import { literalDefault } from '../../catalog/release.js';
import type { FixAction } from '../../edit/edit.js';
import { expandNames } from '../../hazards/variable-tests.js';
import type { Transition } from '../../hazards/transition.js';
import { variablesReadBy } from '../../inventory/readings.js';
import type { FixRule } from '../../knowledge/hazard-schema.js';
import { shortFilterCalls } from '../../knowledge/hazards.js';
import { RESHAPERS } from './reshapes.js';
import { moveToGroup, setFor } from './writes.js';

/** Undefined where a person has to do it: a value is unknown, or the new variable is set already. */
export function actionsFor(
  rules: readonly FixRule[],
  hosts: readonly string[],
  transition: Transition,
): FixAction[] | undefined {
  const actions = rules.map((rule) => actionsOf(rule, hosts, transition));
  return actions.every((each) => each !== undefined) ? actions.flat() : undefined;
}

function actionsOf(rule: FixRule, hosts: readonly string[], transition: Transition): FixAction[] | undefined {
  const { after } = transition;
  if ('keep' in rule) return keep(rule, hosts, transition);
  if ('set' in rule) return setFor(after, rule.set, fromJson(rule.value), hosts);
  if ('reshape' in rule) return RESHAPERS[rule.reshape](transition, hosts);
  if ('remove' in rule) {
    const definitions = expandNames(rule.remove, after).flatMap((name) => after.definitions(name));
    return definitions.map((definition) => ({ kind: 'remove', definition }));
  }
  if ('substitute' in rule) return substitute(rule.substitute, rule.with, transition);
  if ('qualify' in rule) return qualify(rule.qualify, rule.collection, transition);
  if ('translate' in rule) {
    return after.read(rule.translate, hosts).flatMap((reading) => {
      const { definition } = reading;
      const text = toText(valueIfKnown(reading) ?? null);
      return definition && Object.hasOwn(rule.values, text)
        ? { kind: 'set', definition, value: fromJson(rule.values[text] ?? null) }
        : [];
    });
  }
  const definitions = after.definitions(rule.rename);
  if (definitions.length === 0) return [];
  if (rule.group !== undefined) return moveToGroup(after, rule.rename, rule.to, rule.group);
  const existing = after.definitions(rule.to);
  if (existing.length === 0) return definitions.map((definition) => ({ kind: 'rename', definition, to: rule.to }));
  const isRepeated = (old: Definition): boolean => existing.every((each) => sameValue(each.value, old.value));
  return definitions.every(isRepeated) ? definitions.map((definition) => ({ kind: 'remove', definition })) : undefined;
}

function substitute(old: string, replacement: string, { after }: Transition): FixAction[] {
  const readers = after
    .names()
    .flatMap((name) => after.definitions(name))
    .filter((each) => variablesReadBy(each).includes(old));
  return rewriteTags(readers, (tag) => tag.replace(new RegExp(`(?<![\\w.'"])${old}\\b`, 'g'), replacement));
}

function qualify(filters: readonly string[], collection: string, { after }: Transition): FixAction[] {
  return rewriteTags(after.templates(), (tag) => tag.replace(shortFilterCalls(filters), `$1${collection}.`));
}

function keep(
  { keep: variable, value, from }: Extract<FixRule, { keep: string }>,
  hosts: readonly string[],
  { before, after }: Transition,
): FixAction[] | undefined {
  const unset = after.read(variable, hosts).filter((reading) => !reading.definition);
  if (unset.length === 0) return [];
  const lacking = unset.length === 1 ? unset[0]?.hosts : unset.flatMap((reading) => reading.hosts);
  const old = value ?? literalDefault(before.release, variable);
  // What the cluster ran with is the old default, unless this very change removes a line that set it.
  const wasSet = before.isSet(variable) && before.read(variable, lacking).some(({ definition }) => definition);
  const [source, other] = wasSet || from !== undefined ? before.read(wasSet ? variable : (from ?? ''), lacking) : [];
  const kept = source ? valueIfKnown(source) : old === undefined ? old : fromJson(old);
  if (kept === undefined || other || source?.secret) return undefined;
  return [{ kind: 'add', variable, value: kept, hosts: [...(lacking ?? hosts)] }];
}
