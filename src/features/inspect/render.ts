import type { Definition } from '../../ansible/definition.js';
import { Float, toJson } from '../../ansible/value.js';
import { KplanError } from '../../model/errors.js';
import { describeState, plainState } from '../../model/state.js';
import { describePlace, listWords, plural } from '../../model/words.js';
import { notCheckedForTerminal } from '../../render/not-checked.js';
import { startJson } from '../../render/plan-json.js';
import { findingsForTerminal } from '../../render/findings.js';
import { describeRelease, describeStart } from '../../render/plan-words.js';
import { joinSections, plain, type Terminal, wrap } from '../../render/terminal.js';
import type { Result } from '../../schemas/common.js';
import type { inspectSchema } from '../../schemas/plan.js';
import type { Inspected, Inspection } from './inspect.js';

type InspectJson = Result<typeof inspectSchema>;

export function inspectionJson(inspection: Inspection): InspectJson {
  const { view, release, record, plan, groups, variables, neverLoaded, findings, notChecked } = inspection;
  const byHost = new Map((groups.get('all') ?? []).map((host) => [host, [] as Inspected[]]));
  for (const variable of variables) for (const host of variable.hosts) byHost.get(host)?.push(variable);
  const table = <Cell>(cell: (variable: Inspected) => Cell): Record<string, Record<string, Cell>> =>
    Object.fromEntries(
      [...byHost].map(([host, own]) => [host, Object.fromEntries(own.map((each) => [each.name, cell(each)]))]),
    );
  return {
    cluster: view.cluster.name,
    release: release?.tag ?? null,
    recorded: record ? { tag: record.tag, kubeVersion: record.kubeVersion, prepared: record.prepared } : null,
    from: plan instanceof KplanError ? null : plainState(plan.start),
    start: plan instanceof KplanError ? null : startJson(plan),
    pins: view.pins.map(({ kind, ref, description, file, line }) => ({ kind, ref, description, file, line })),
    groups: {
      kube_control_plane: [],
      etcd: [],
      kube_node: [],
      ...Object.fromEntries([...groups].map(([name, hosts]) => [name, [...hosts]])),
    },
    hosts: table(({ value }) => toJson(value ?? null)),
    origins: table(({ status, definition, why, concealed, losers, outrankedBy }) => ({
      status,
      file: definition?.file,
      line: definition?.line,
      why,
      concealed: concealed || undefined,
      loses: losers.length > 0 ? losers.map(({ file, line }) => ({ file, line })) : undefined,
      outrankedBy: outrankedBy.length > 0 ? outrankedBy : undefined,
    })),
    neverLoaded,
    findings,
    notChecked,
  };
}

export function inspectionForTerminal(inspection: Inspection, verbose: boolean, terminal: Terminal): string {
  const { view, release, plan, groups, variables } = inspection;
  const { paint, width } = terminal;
  const row = (label: string, text: string, column: number = 11): string =>
    wrap(plain(text), width, `  ${plain(label).padEnd(column)}`);
  const shown = [...groups].filter(([name, hosts]) => name !== 'all' && (name !== 'ungrouped' || hosts.length > 0));
  const column = Math.min(30, Math.max(...shown.map(([name]) => name.length)) + 2);
  return joinSections([
    [
      `${paint('bold', plain(view.cluster.name))}   ${plural(groups.get('all')?.length ?? 0, 'host')}`,
      row('Inventory', view.cluster.inventory.join(', ')),
      ...view.pins.map((pin) => row('Pin', `${pin.ref}, ${pin.description}`)),
      row('Read as', release ? `Kubespray ${describeRelease(release)} would` : 'Ansible alone would'),
      row(
        'Start',
        plan instanceof KplanError
          ? `not known. ${plan.message}`
          : `${describeState(plan.start)}, ${describeStart(plan)}`,
      ),
    ],
    [
      paint('bold', 'Groups'),
      ...shown.map(([name, hosts]) => row(`${name} `, listWords(hosts, 8) || '(empty)', column)),
    ],
    ...[...new Set(variables.map(({ name }) => name))].map((name) => variableSection(inspection, name, terminal)),
    findingsForTerminal(inspection.findings, verbose, terminal),
    notCheckedForTerminal(inspection.notChecked, terminal, verbose),
  ]);
}

function describeValue({ status, value, concealed, why }: Inspected): string {
  if (concealed) return 'not shown, unless --var names it';
  if (value instanceof Float) return `${value.source}, which Ansible reads as the number ${value.value}`;
  if (value !== undefined) return JSON.stringify(toJson(value));
  return status === 'unknown' ? `unknown, because ${why}` : status === 'encrypted' ? 'encrypted' : 'not set';
}

function variableSection(
  { variables, neverLoaded, groups }: Inspection,
  name: string,
  { paint, width }: Terminal,
): string[] {
  const detail = (label: string, text: string): string =>
    wrap(plain(text), width, `    ${paint('dim', label.padEnd(14))}`);
  const place = (definition: Definition): string => describePlace(definition) || '-e';
  const everyone = groups.get('all')?.length;
  return [
    paint('bold', plain(name)),
    ...variables
      .filter((each) => each.name === name)
      .flatMap((each) => [
        wrap(
          plain(
            `${describeValue(each)} on ${each.hosts.length === everyone ? (each.status === 'unset' ? 'any host' : 'every host') : listWords(each.hosts, 4)}`,
          ),
          width,
          '  ',
          4,
        ),
        ...(each.definition ? [detail('wins', place(each.definition))] : []),
        ...each.losers.map((loser) => detail('loses', place(loser))),
        ...each.outrankedBy.map((file) => detail('may outrank', `${file}, which was not read`)),
      ]),
    ...neverLoaded
      .filter((each) => each.name === name)
      .map((each) => detail('never loaded', `${describePlace(each)}: ${each.why}`)),
  ];
}
