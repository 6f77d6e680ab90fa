import { valueIfKnown } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { type Finding, finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { architecturesOf } from '../../inventory/architectures.js';
import { readByNode } from '../../inventory/node-hosts.js';
import { nodesOf } from '../../inventory/nodes.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { ARCHITECTURES } from '../../model/state.js';
import { minorOf } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

export function runtimeFindings(settings: Settings): Finding[] {
  const nodes = nodesOf(settings).filter(({ runtime }) => runtime);
  // Without an inventory, the default would be taken for the user's choice.
  if (nodes.length === 0 || settings.draft.request.sources.length === 0) return [];
  const hostOf = new Map(nodes.flatMap(({ name, host }) => (host === undefined ? [] : [[name, host] as const])));
  const readingOf = readByNode(settings, 'container_manager', { hostOf });
  const mismatches = nodes.flatMap((node) => {
    const reading = readingOf(node.name);
    const running = node.runtime;
    const wanted = reading && !reading.secret ? valueIfKnown(reading) : undefined;
    if (!running || wanted === undefined || toText(wanted) === running) return [];
    return [{ node: node.name, running, wanted: toText(wanted), definition: reading?.definition }];
  });
  return [...groupBy(mismatches, ({ running, wanted }) => `${running} ${wanted}`).values()].map((group) => {
    const [{ running, wanted, definition }] = group;
    const names = listWords(group.map(({ node }) => node));
    return finding('runtime-differs', {
      message: `container_manager is ${wanted}, but ${running} runs on ${names}. The run would replace the runtime, which Kubespray does not support.`,
      remedy: `Set container_manager: ${running}.`,
      variable: 'container_manager',
      file: definition?.file,
      line: definition?.line,
    });
  });
}

/** The plan has judged its own architectures. One more is a blocker only if the release cannot install it. */
function architectureFindings(settings: Settings): Finding[] {
  const { release, kubeVersion } = settings;
  const architectures = architecturesOf(settings);
  return [...groupBy(nodesOf(settings), (node) => node.architecture)].flatMap(([name, group]) => {
    const architecture = ARCHITECTURES.find((known) => known === name);
    if (name === undefined || (architecture && architectures.includes(architecture))) return [];
    const missing =
      architecture && release.kubeVersions[architecture].includes(kubeVersion)
        ? (release.downloadProblems[architecture]?.[minorOf(kubeVersion)] ?? [])
        : [`Kubernetes ${kubeVersion}`];
    const planned = `The plan is for ${listWords(architectures)}, but ${name} runs on ${listWords(group.map((node) => node.name))}.`;
    const all = [...architectures, name].map((each) => `--arch ${each}`).join(' ');
    return finding('architecture-differs', {
      severity: missing.length > 0 ? 'blocker' : 'warning',
      message:
        missing.length > 0 ? `${planned} For it, ${release.tag} cannot download ${listWords(missing)}.` : planned,
      remedy: architecture ? `Plan with ${all}, or set arch in kplan.yaml.` : 'Upgrade those nodes another way.',
    });
  });
}

/** Where the nodes contradict the inventory. */
export function checkNodes({ after }: Transition): CheckResult {
  return { findings: [...runtimeFindings(after), ...architectureFindings(after)] };
}
