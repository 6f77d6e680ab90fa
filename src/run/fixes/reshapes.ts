import type { Definition } from '../../ansible/definition.js';
import { isTemplate } from '../../ansible/jinja/render.js';
import { isUnknown, type Reading } from '../../ansible/reading.js';
import { isTrue, toText, type Value, type ValueMap } from '../../ansible/value.js';
import type { FixAction } from '../../edit/edit.js';
import type { Transition } from '../../hazards/transition.js';
import { isEmpty } from '../../inventory/readings.js';
import type { Reshape } from '../../knowledge/hazard-schema.js';
import { moveToGroup, removeAll, soleDefinition } from './writes.js';

/** Works on values as they are written, so that templates stay templates. Undefined leaves it to a person. */
type Reshaper = (transition: Transition, hosts: readonly string[]) => FixAction[] | undefined;

function mapOf(fields: Record<string, Value>): ValueMap {
  return new Map(Object.entries(fields));
}

function every<Item>(items: readonly (Item[] | undefined)[]): Item[] | undefined {
  return items.every((item) => item !== undefined) ? items.flat() : undefined;
}

function rewrite(variable: string, reshape: (written: Value) => Value | undefined): Reshaper {
  return ({ after }, hosts) =>
    every(
      [...new Set(after.read(variable, hosts).flatMap(({ definition }) => definition ?? []))].map(
        (definition): FixAction[] | undefined => {
          const value = reshape(definition.value);
          return value === undefined ? undefined : [{ kind: 'set', definition, value }];
        },
      ),
    );
}

function splitFlags(written: Value): Value[] | undefined {
  if (Array.isArray(written)) return written;
  if (typeof written !== 'string' || !/^\s*(?:-|$)/.test(written) || /\{[%#]/.test(written)) return undefined;
  // The kubelet gets them joined by spaces again, so any split at a space is safe outside a template.
  const flags = written
    .trim()
    .split(/\s+(?=--)/)
    .filter(Boolean);
  return flags.every((flag) => flag.split('{{').length === flag.split('}}').length) ? flags : undefined;
}

/** Until v2.19 the mode came from `ipip_mode`, and that from `ipip`. */
const calicoEncapsulation: Reshaper = ({ after }, hosts) => {
  const readings = ['ipip_mode', 'ipip'].map((name) => after.read(name, hosts));
  if (readings.some((all) => all.length > 1 || all.some(isUnknown))) return undefined;
  const [mode, enabled] = readings.map(([reading]) => (reading?.status === 'known' ? reading.value : undefined));
  const old = mapOf({
    calico_ipip_mode: mode ?? (enabled === undefined || isTrue(enabled) ? 'Always' : 'Never'),
    calico_vxlan_mode: 'Never',
    calico_network_backend: 'bird',
  });
  const additions = [...old].flatMap(([variable, value]): FixAction[] => {
    const unset = after.read(variable, hosts).flatMap((reading) => (reading.definition ? [] : reading.hosts));
    return unset.length > 0 ? [{ kind: 'add', variable, value, hosts: unset }] : [];
  });
  return [...additions, ...removeAll(after, 'ipip', 'ipip_mode')];
};

function mirrorsOf({ name, value }: Definition): [prefix: string, ValueMap][] | undefined {
  if (isEmpty(value)) return [];
  if (!(value instanceof Map) || [...value.keys()].some(isTemplate)) return undefined;
  return [...value].map(([prefix, endpoints]) => {
    const skip_verify = name === 'containerd_insecure_registries';
    const mirrors = (Array.isArray(endpoints) ? endpoints : [endpoints]).map((host) =>
      mapOf({ host, capabilities: ['pull', 'resolve'], skip_verify }),
    );
    return [prefix, mapOf({ prefix, mirrors })];
  });
}

const containerdMirrors: Reshaper = ({ after }, hosts) => {
  const names = ['containerd_registries', 'containerd_insecure_registries'];
  const [secure = [], insecure = []] = names.map((name) => after.definitions(name));
  const holdsList = (reading: Reading): boolean =>
    reading.status === 'known' &&
    reading.value instanceof Map &&
    [...reading.value].some(
      ([key, item]) =>
        Array.isArray(item) &&
        reading.definition.value instanceof Map &&
        !Array.isArray(reading.definition.value.get(key)),
    );
  const readings = names.flatMap((name) => after.read(name, hosts));
  if (after.isSet('containerd_registries_mirrors') || readings.some((reading) => reading.secret || holdsList(reading)))
    return undefined;
  const both = [...secure, ...insecure];
  const together = secure.length > 0 && insecure.length > 0;
  if (together && (both.length > 2 || JSON.stringify(both[0]?.scope) !== JSON.stringify(both[1]?.scope)))
    return undefined;
  return every(
    (together ? [both] : both.map((definition) => [definition])).map(([first, ...others]): FixAction[] | undefined => {
      const mirrors = first && every([first, ...others].map(mirrorsOf));
      if (!first || !mirrors) return undefined;
      const addition: FixAction = {
        kind: 'add',
        variable: 'containerd_registries_mirrors',
        value: [...new Map(mirrors).values()],
        beside: first,
      };
      return [addition, ...[first, ...others].map((definition): FixAction => ({ kind: 'remove', definition }))];
    }),
  );
};

const containerdRuntimes: Reshaper = ({ after }) => {
  if (after.isSet('containerd_runc_runtime') || after.isSet('containerd_additional_runtimes')) return undefined;
  const [beside, ...others] = after.definitions('containerd_runtimes');
  if (!beside || others.length > 0 || !Array.isArray(beside.value)) return undefined;
  const runc = beside.value.find((runtime) => runtime instanceof Map && runtime.get('name') === 'runc');
  const parts = mapOf({
    containerd_runc_runtime: runc ?? null,
    containerd_additional_runtimes: beside.value.filter((runtime) => runtime !== runc),
  });
  const additions = [...parts].flatMap(([variable, value]): FixAction[] =>
    isEmpty(value) ? [] : [{ kind: 'add', variable, value, beside }],
  );
  return [...additions, { kind: 'remove', definition: beside }];
};

/** One layer 2 pool. BGP and further pools have too many choices to make for someone. */
const metallbLayer2: Reshaper = ({ after }, hosts) => {
  const beside = soleDefinition(after.read('metallb_ip_range', hosts));
  const settings = [
    'metallb_protocol',
    'metallb_pool_name',
    'metallb_auto_assign',
    'metallb_avoid_buggy_ips',
    'metallb_peers',
    'metallb_additional_address_pools',
  ];
  const readings = settings.map((name) => after.read(name, hosts));
  if (!beside || readings.some((all) => all.length > 1 || all.some((reading) => isUnknown(reading) || reading.secret)))
    return undefined;
  const [protocol = 'layer2', name = 'loadbalanced', autoAssign = true, avoid = false, ...rest] = readings.map(
    ([reading]) => (reading?.status === 'known' ? reading.value : undefined),
  );
  if (protocol !== 'layer2' || !rest.every(isEmpty)) return undefined;
  const pool = mapOf({ ip_range: beside.value, auto_assign: autoAssign, avoid_buggy_ips: avoid });
  const value = mapOf({ address_pools: new Map([[toText(name), pool]]), layer2: [toText(name)] });
  return [
    { kind: 'add', variable: 'metallb_config', value, beside },
    ...removeAll(after, 'metallb_ip_range', ...settings),
  ];
};

function joined(shared: Value | undefined, own: Value): Value | undefined {
  if (own instanceof Map)
    return shared === undefined ? own : shared instanceof Map ? new Map([...shared, ...own]) : undefined;
  return every([splitFlags(shared ?? []), splitFlags(own)]);
}

/** Ansible replaces a list or a map, so the workers' one repeats the cluster's. */
const kubeletNodeVariables: Reshaper = ({ after }) =>
  every(
    ['kubelet_custom_flags', 'kubelet_config_extra_args'].map((target) => {
      const source = target.replace('kubelet_', 'kubelet_node_');
      if (after.definitions(source).every(({ value }) => isEmpty(value))) return removeAll(after, source);
      const [own, shared] = [source, target].map((name) => after.read(name, after.hosts('kube_node')));
      const [written, common] = [soleDefinition(own ?? []), soleDefinition(shared ?? [])];
      const value =
        written && (common || shared?.every(({ definition }) => !definition))
          ? joined(common?.value, written.value)
          : undefined;
      return value === undefined ? undefined : moveToGroup(after, source, target, 'kube_node', value);
    }),
  );

export const RESHAPERS: Readonly<Record<Reshape, Reshaper>> = {
  'calico-encapsulation': calicoEncapsulation,
  'containerd-mirrors': containerdMirrors,
  'containerd-runtimes': containerdRuntimes,
  'metallb-layer2': metallbLayer2,
  'kubelet-node-variables': kubeletNodeVariables,
  'split-kubelet-flags': rewrite('kubelet_custom_flags', splitFlags),
  'split-admission-plugins': rewrite('kube_apiserver_enable_admission_plugins', (written) => {
    if (!Array.isArray(written) || written.some((item) => typeof item !== 'string' || isTemplate(item)))
      return undefined;
    return written.flatMap((item) =>
      toText(item)
        .split(',')
        .map((plugin) => plugin.trim())
        .filter(Boolean),
    );
  }),
};
