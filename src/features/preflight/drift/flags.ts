import { possibly } from '../../../ansible/reading.js';
import { isTrue, toText, type Value } from '../../../ansible/value.js';
import { finding, type Finding } from '../../../findings/finding.js';
import { isEmpty } from '../../../inventory/readings.js';
import type { Settings } from '../../../inventory/settings.js';
import { staticPods } from '../../../live/health/control-plane.js';
import { digestOfFlag } from '../../../live/snapshot/kubeadm.js';
import { controlPlaneProgram, type Snapshot } from '../../../live/snapshot/snapshot.js';
import { listWords } from '../../../model/words.js';
import { KUBEADM, type KubeadmComponent } from '../kubeadm/knowledge.js';
import { certainValue, keepsClusterConfig } from './values.js';

function mayBeOn(settings: Settings, name: string): boolean {
  const reading = settings.first(name);
  const isOn = (value: Value | undefined): boolean =>
    value === undefined
      ? reading.status === 'unset' && reading.hasDefault
      : isTrue(value) || (!isEmpty(value) && !/^(?:false|no)$/i.test(toText(value)));
  return reading.outrankedBy.length > 0 || possibly(reading, isOn);
}

/** Undefined where the variable does not tell. */
function hasValue(settings: Settings, variable: string, flag: string, digest: string): boolean | undefined {
  const value = certainValue(settings, variable);
  if (value === undefined || digest === '') return undefined;
  const text = Array.isArray(value) ? value.map(toText).join() : toText(value);
  // kubeadm's own default.
  return digest === digestOfFlag(flag, text || (flag === 'enable-admission-plugins' ? 'NodeRestriction' : ''));
}

/** Whether these settings may have written the flag with this value. */
function explains(settings: Settings, component: KubeadmComponent, flag: string, digest: string): boolean {
  const [extra, patches] = [certainValue(settings, component.extraArgs), settings.first('kubeadm_patches')];
  if (extra === undefined && (settings.isSet(component.extraArgs) || settings.unreadFiles().length > 0)) return true;
  // Older releases keep the patches in a folder.
  if (
    possibly(patches, (value) =>
      value instanceof Map ? isTrue(value.get('enabled')) : toText(value ?? '').includes(`--${flag}`),
    )
  )
    return true;
  if (extra instanceof Map && extra.has(flag))
    return [digestOfFlag(flag, toText(extra.get(flag)!)), ''].includes(digest);
  const [, switches] = Object.entries(component.switches).find(([start]) => flag.startsWith(start)) ?? [];
  if (switches && !switches.some((name) => mayBeOn(settings, name))) return false;
  if (Object.hasOwn(component.values, flag)) return hasValue(settings, component.values[flag]!, flag, digest) ?? true;
  return switches !== undefined || component.always.includes(flag);
}

/** Flags of the control plane that neither the inventory that ran nor the next one would write. */
export function driftedFlags(snapshot: Snapshot, before: Settings, after: Settings): Finding[] {
  const pods = staticPods(snapshot);
  return Object.entries(KUBEADM.components).flatMap(([program, component]) => {
    const stored = snapshot.kubeadmConfig?.flags[component.section] ?? {};
    const places = [
      { place: 'kubeadm-config', flags: keepsClusterConfig(after) ? {} : stored },
      ...pods
        .filter((pod) => controlPlaneProgram(pod) === program)
        .map(({ node, flags = {} }) => ({ place: `its pod on ${node}`, flags })),
    ];
    const strays = places.flatMap(({ place, flags }) =>
      Object.entries(flags)
        .filter(([flag, digest]) => !(keepsClusterConfig(after) && stored[flag] === digest))
        .filter(([flag, digest]) => ![before, after].some((each) => explains(each, component, flag, digest)))
        .map(([flag]) => ({ place, flag })),
    );
    if (strays.length === 0) return [];
    const [flags, where] = [new Set(strays.map(({ flag }) => `--${flag}`)), new Set(strays.map(({ place }) => place))];
    const losesSecrets = flags.has('--encryption-provider-config');
    return finding('setting-drifted', {
      severity: losesSecrets ? 'blocker' : 'warning',
      message: `${program} has ${listWords([...flags], 8)} in ${listWords([...where], 3)}, and the inventory does not set ${flags.size > 1 ? 'them' : 'it'} so. The run writes the manifest again without that change.${losesSecrets ? ' The API server then cannot read its encrypted Secrets.' : ''}`,
      remedy: `Put what you need into ${component.extraArgs}, or into Kubespray's own variable for it.`,
      variable: component.extraArgs,
    });
  });
}
