import { type Asked, CONTAINERS, KUBELET_LOG, type Rule, runtimeLog, whyNoAnswer, type Words } from './cause.js';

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
    task: /wait for .*apiserver|Check api is up/i,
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
    error: NO_WORDS,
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
