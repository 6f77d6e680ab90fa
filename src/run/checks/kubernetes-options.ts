import { isUnknown, possibly, type Reading, surely, valueIfKnown } from '../../ansible/reading.js';
import { isTrue, toText, type Value } from '../../ansible/value.js';
import type { FixAction } from '../../edit/edit.js';
import type { ByMinor, KubernetesOptions } from '../../knowledge/knowledge.js';
import type { Code } from '../../findings/codes.js';
import { finding, type Finding, mergeReports, notChecked } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { isEmpty, placeOf, unknownValue } from '../../inventory/readings.js';
import { RECORDED_OPTIONS } from '../../inventory/recorded-settings.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

const GATE_LISTS = ['kube', 'kubelet', 'kube_apiserver', 'kube_controller', 'kube_scheduler', 'kube_proxy'].map(
  (name) => `${name}_feature_gates`,
);

const PROGRAMS: Readonly<Record<string, string>> = {
  kubelet_custom_flags: 'kubelet',
  kubelet_node_custom_flags: 'kubelet',
  kube_kubeadm_apiserver_extra_args: 'kube-apiserver',
  kube_kubeadm_controller_extra_args: 'kube-controller-manager',
  kube_kubeadm_scheduler_extra_args: 'kube-scheduler',
};

const KUBELET_CONFIGS = ['kubelet_config_extra_args', 'kubelet_node_config_extra_args'];
const VARIABLES = new Set([...GATE_LISTS, ...Object.keys(PROGRAMS), ...KUBELET_CONFIGS]);

interface Refusal {
  code: Code;
  name: string;
  minor: string;
}

/** Goes through a value and gives it back without what Kubernetes refuses, which it notes. */
class OptionFilter {
  readonly refusals: Refusal[] = [];
  private readonly kubeVersion: string;
  private readonly options: KubernetesOptions;

  constructor({ kubeVersion, knowledge }: Settings) {
    this.options = knowledge.kubernetesOptions;
    this.kubeVersion = kubeVersion;
  }

  filter(variable: string, value: Value): Value {
    const program = PROGRAMS[variable];
    if (program !== undefined) return this.flags(program, value);
    if (!KUBELET_CONFIGS.includes(variable)) return this.gates(value);
    return value instanceof Map
      ? new Map([...value].map(([key, item]) => [key, key === 'featureGates' ? this.gates(item) : item]))
      : value;
  }

  private refuses(code: Code, table: ByMinor | undefined, name: string, shown: string): boolean {
    const minor = Object.keys(table ?? {}).find((each) => table?.[each]?.includes(name));
    return (
      minor !== undefined &&
      compareVersions(minor, this.kubeVersion) <= 0 &&
      this.refusals.push({ code, name: shown, minor }) > 0
    );
  }

  private keepsGate(name: string, setting: Value | undefined): boolean {
    const { removed, lockedOn, lockedOff } = this.options.gates;
    if (this.refuses('feature-gate-removed', removed, name, name)) return false;
    if (setting === undefined || !/^(?:true|false)$/i.test(toText(setting))) return true;
    return !this.refuses(
      'feature-gate-locked',
      isTrue(setting) ? lockedOff : lockedOn,
      name,
      `${name}=${isTrue(setting)}`,
    );
  }

  private gates(value: Value): Value {
    if (value instanceof Map) return new Map([...value].filter(([name, setting]) => this.keepsGate(name, setting)));
    if (Array.isArray(value)) return value.map((item) => this.gates(item)).filter((item) => item !== '');
    if (typeof value !== 'string') return value;
    const keeps = (pair: string): boolean =>
      this.keepsGate(pair.split('=')[0]?.trim() ?? '', pair.split('=')[1]?.trim());
    return value.split(',').filter(keeps).join(',');
  }

  private flags(program: string, value: Value): Value {
    const keeps = (name: string): boolean =>
      !this.refuses('component-flag-removed', this.options.flags[program], name, `--${name}`);
    if (value instanceof Map) {
      const kept = [...value]
        .filter(([name]) => keeps(name))
        .map(([name, item]) => [name, name === 'feature-gates' ? this.gates(item) : item] as const);
      return new Map(kept.filter(([name, item]) => name !== 'feature-gates' || item !== ''));
    }
    if (Array.isArray(value)) return value.map((item) => this.flags(program, item)).filter((item) => item !== '');
    if (typeof value !== 'string') return value;
    const flags = value.split(/\s+(?=--)/).flatMap((flag) => {
      const [, head = '', name = '', rest = ''] = /^(\s*--([\w-]+)[= ]?)([^]*)$/.exec(flag) ?? [];
      if (name !== 'feature-gates') return keeps(name) ? flag : [];
      const gates = toText(this.gates(rest));
      return gates === '' ? [] : head + gates;
    });
    return flags.join(' ');
  }
}

function describe(refusals: readonly Refusal[], variable: string): string {
  const minor = refusals
    .map((refusal) => refusal.minor)
    .sort(compareVersions)
    .at(-1);
  return `Kubernetes ${minor} does not start with ${listWords([...new Set(refusals.map(({ name }) => name))])} in ${variable}.`;
}

function judgeReading(reading: Reading, settings: Settings): CheckResult {
  const { name, definition, secret } = reading;
  if (!definition) return {};
  const notChecked = isUnknown(reading) ? [unknownValue(reading, true)] : [];
  const [seen, written] = [new OptionFilter(settings), new OptionFilter(settings)];
  seen.filter(name, valueIfKnown(reading) ?? definition.value);
  const [first] = seen.refusals;
  if (!first) return { notChecked };
  const kept = written.filter(name, definition.value);
  const reason = secret
    ? `Kubernetes ${first.minor} does not start with an option in ${name}.`
    : describe(seen.refusals, name);
  // kubeadm upgrades the control plane with its old settings. The kubelet gets its new binary and settings together.
  const beforeMinor = !name.startsWith('kubelet_');
  // A component whose own list is emptied falls back on the cluster's, which is a change of its own.
  const fallsBack =
    isEmpty(kept) &&
    GATE_LISTS.includes(name, 1) &&
    possibly(settings.first('kube_feature_gates'), (gates) => !isEmpty(gates));
  if (written.refusals.length === seen.refusals.length && !fallsBack) {
    const actions: FixAction[] = [{ kind: 'set', definition, value: kept }];
    return { notChecked, fixes: [{ code: first.code, severity: 'blocker', reason, actions, beforeMinor }] };
  }
  const remedy = `Remove it${beforeMinor ? ', and roll that out in a run of its own before the minor moves' : ''}.`;
  return { notChecked, findings: [finding(first.code, { ...placeOf(reading), message: reason, remedy })] };
}

/** What the control plane last ran with, by the record, and the Kubernetes version of `after` does not start with. */
export function refusedInRecord(
  before: Settings,
  after: Settings,
): (Pick<Finding, 'code' | 'variable'> & { reason: string })[] {
  return RECORDED_OPTIONS.flatMap((variable) => {
    const seen = new OptionFilter(after);
    seen.filter(variable, before.recorded?.settings?.[variable] ?? '');
    const [first] = seen.refusals;
    return first ? { code: first.code, variable, reason: describe(seen.refusals, variable) } : [];
  });
}

function holdsOptions(reading: Reading): boolean {
  return (
    !KUBELET_CONFIGS.includes(reading.name) ||
    surely(reading, (value) => value instanceof Map && value.has('featureGates'))
  );
}

/** Feature gates and flags that the run's Kubernetes version exits on. */
export function checkKubernetesOptions({ after }: Transition): CheckResult {
  const readings = after
    .names()
    .flatMap((name) => (VARIABLES.has(name) ? after.read(name) : []))
    .filter(({ definition }) => definition && !isEmpty(definition.value));
  const results = readings.map((reading) => judgeReading(reading, after));
  const minor = minorOf(after.kubeVersion);
  if (readings.some(holdsOptions) && !after.knowledge.kubernetesOptions.probed.includes(minor)) {
    const message = `Whether Kubernetes ${minor} takes all the feature gates and flags that are set: kplan knows only some of what it removed.`;
    results.push({ notChecked: [notChecked('kubernetes-options-unchecked', message)] });
  }
  return { ...mergeReports(results), fixes: results.flatMap(({ fixes = [] }) => fixes) };
}
