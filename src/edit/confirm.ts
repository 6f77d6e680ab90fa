import type { Definition } from '../ansible/definition.js';
import { definitionsOf } from '../ansible/hosts/hosts-file.js';
import { valueIfKnown } from '../ansible/reading.js';
import { sameValue, sameValues, type Value } from '../ansible/value.js';
import type { Variables } from '../ansible/variables.js';
import { joined } from '../model/collections.js';
import { CannotEdit } from '../model/splice.js';
import { listWords } from '../model/words.js';
import type { Spliced } from './change-splices.js';

type Assignment = Pick<Definition, 'name' | 'scope' | 'value'>;

/** Every definition that the inventory loads, for any host. */
export function allDefinitions(variables: Variables, wanted: (file: string) => boolean = () => true): Definition[] {
  const inHostsFiles = variables.inventory.hostsFiles.filter(({ file }) => wanted(file)).map(definitionsOf);
  const files = variables.files(variables.groups.get('all') ?? []).filter(({ file = '' }) => wanted(file));
  return joined([...inHostsFiles, ...files.map(({ definitions }) => definitions)]);
}

function position({ file, syntax }: Definition): string {
  return `${file} ${syntax.kind === 'fixed' ? '' : syntax.written.start}`;
}

function intended(
  definitions: readonly Definition[],
  spliced: readonly Spliced[],
  passedWithE: ReadonlySet<string | undefined>,
): Assignment[] {
  const changes = new Map<string, Spliced['change'][]>();
  for (const { change } of spliced) {
    if (change.kind === 'add') continue;
    const at = position(change.definition);
    changes.set(at, [...(changes.get(at) ?? []), change]);
  }
  const kept = definitions.flatMap((definition) => {
    let { name, value } = definition;
    for (const change of changes.get(position(definition)) ?? []) {
      if (change.kind === 'remove') return [];
      if (change.kind === 'set') value = change.value;
      if (change.kind === 'rename') name = change.to;
    }
    return { name, value, scope: definition.scope };
  });
  const added = spliced.flatMap(({ change, scope, file }) => {
    // One file may be loaded twice, as a group's and with -e.
    const scopes = passedWithE.has(file) ? [{ kind: 'extra' } as const] : [];
    return change.kind === 'add'
      ? [scope, ...scopes].map((each) => ({ name: change.variable, value: change.value, scope: each }))
      : [];
  });
  return [...kept, ...added];
}

function winners(assignments: readonly Assignment[]): Map<string, { name: string; values: Value[] }> {
  const found = new Map<string, { name: string; values: Value[] }>();
  for (const { name, scope, value } of assignments) {
    const key = `${name}\n${scope.kind}\n${scope.kind === 'extra' ? '' : scope.name}`;
    if (!found.get(key)?.values.push(value)) found.set(key, { name, values: [value] });
  }
  return found;
}

/** Reads the edited files again, and throws unless exactly the intended values changed. `mayFollow` may be aliases. */
export function confirmChanges(
  before: Variables,
  after: Variables,
  spliced: readonly Spliced[],
  mayFollow: readonly string[],
): void {
  const files = new Set(spliced.map(({ file }) => file));
  const isEdited = (file: string): boolean => files.has(file);
  const passedWithE = new Set(before.inventory.extraVars.map(({ file, path }) => path && file));
  const expected = winners(intended(allDefinitions(before, isEdited), spliced, passedWithE));
  const actual = winners(allDefinitions(after, isEdited));
  const surprises = [...new Map([...expected, ...actual])]
    .filter(([, { name }]) => !mayFollow.includes(name))
    .filter(([key]) => !sameValues(expected.get(key)?.values, actual.get(key)?.values))
    .map(([, { name }]) => name);
  if (surprises.length > 0) {
    throw new CannotEdit(`${listWords([...new Set(surprises)])} would not have the intended value afterwards`);
  }
}

/** A new variable must win where it is meant to, and take nothing from a host that sets its own. */
export function confirmAdditions(
  before: Variables,
  after: Variables,
  spliced: readonly Spliced[],
  hosts: readonly string[],
): void {
  for (const { change, file } of spliced) {
    if (change.kind !== 'add' || change.beside || change.group !== undefined) continue;
    const { variable } = change;
    const everyone = before.groups.get('all') ?? [];
    const loses = after.read(variable, change.hosts ?? hosts).some(({ definition }) => definition === undefined);
    const overrides = before
      .read(variable, everyone)
      .filter(({ definition }) => definition !== undefined)
      .some((own) => after.read(variable, own.hosts).some((now) => !sameValue(valueIfKnown(now), valueIfKnown(own))));
    if (loses) throw new CannotEdit(`a line in ${file} would not reach every host that needs it`);
    if (overrides) throw new CannotEdit(`a line in ${file} would override hosts that set ${variable} themselves`);
  }
}
