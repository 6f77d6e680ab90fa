import { type Asked, CONTAINERS, KUBELET_LOG, type Rule, rulesFor, runtimeLog, type Words } from './cause.js';
import { whyNoAnswer } from './network.js';

export function silentRuntime(asked: Asked): Words {
  return {
    message: `The container runtime of ${asked.host} does not answer. This log does not show why.`,
    onNode: [runtimeLog(asked), 'crictl info'],
    isSymptom: true,
  };
}

export function silentApiServer(asked: Asked): Words {
  return {
    message: `The API server does not answer ${asked.host} as it should. ${whyNoAnswer(asked)}`,
    onNode: [CONTAINERS, KUBELET_LOG],
    isSymptom: true,
  };
}

export function notReady(what: string): Words {
  return {
    message: `${what} did not become ready in time. This log does not show why.`,
    kubectl: [['get', 'pods', '--all-namespaces', '--output=wide']],
    isSymptom: true,
  };
}

/** The error says no more than that the wait is over. Any other words may well show why. */
const NO_WORDS = /^(?![^]*\b(?:error|fatal|invalid|denied)\b)|timed out|deadline exceeded|connection refused/i;

/** A task that only waits often has no words of its own, so its name tells what did not come. */
export const WAIT_RULES: readonly Rule[] = [
  {
    code: 'api-server-down',
    task: /wait for .*api ?server|Check api is up/i,
    error: NO_WORDS,
    say: (_, asked) => silentApiServer(asked),
  },
  {
    code: 'service-not-started',
    task: /wait for (?:containerd|docker)$|verify that crio is running/i,
    error: NO_WORDS,
    say: (_, asked) => silentRuntime(asked),
  },
  {
    code: 'pods-not-ready',
    task: /Cilium . Wait for pods|Wait for (?:cilium|weave)/i,
    error: new RegExp(`${NO_WORDS.source}|no matching resources found`, 'i'),
    say: () => notReady("The network plugin's pod"),
  },
  {
    code: 'pods-not-ready',
    task: /Wait for new control plane nodes/,
    error: NO_WORDS,
    say: () => ({
      message: 'Not every host of kube_control_plane is a Ready control-plane node. This log does not show why.',
      kubectl: [['get', 'nodes']],
      isSymptom: true,
    }),
  },
  {
    code: 'api-server-down',
    task: /Create kubeadm token|Upload certificates|Create hardcoded kubeadm token/i,
    error: /timed out waiting for the condition|deadline exceeded|rate limiter Wait/,
    say: (_, { host }) => ({
      message: `kubeadm on ${host} could not write to the API server in time. This log does not show why.`,
      onNode: [CONTAINERS, KUBELET_LOG],
      isSymptom: true,
    }),
  },
];

export const CUT_OFF_RULES = rulesFor(
  { code: 'task-cut-off' },
  [
    [/^rc: (?:-9|137)$|\bKilled$/m, 'was killed'],
    [/^rc: (?:-11|139)$|Segmentation fault|^panic: /m, 'crashed'],
    [
      /^rc: 124$|^Timer expired|^Timeout (?:exceeded|when waiting for)|task did not complete within|in the expected time frame|timed out waiting for the condition|deadline exceeded/m,
      'ran out of time',
    ],
  ],
  (how, { host }) => ({
    message: `The task ${how} on ${host}. This log does not show why.`,
    onNode: ['uptime', 'journalctl -p err --no-pager -n 50'],
    isSymptom: true,
  }),
);
