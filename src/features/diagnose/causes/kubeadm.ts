import { listWords } from '../../../model/words.js';
import {
  CONTAINERS,
  KUBELET_LOG,
  phraseFor,
  runtimeLog,
  type Asked,
  type Rule,
  whyNoAnswer,
  type Words,
} from './cause.js';

/** By the name of kubeadm's check. */
const CHECKS: readonly [RegExp, string][] = [
  [/^ControlPlaneNodesReady/, 'Every control-plane node must be Ready.'],
  [
    /^(?:FileAvailable|DirAvailable|Port-)/,
    'The host has files or processes of an earlier attempt or another cluster.',
  ],
  [/^Swap/, 'Switch swap off, or set kubelet_fail_swap_on: false.'],
  [/^(?:NumCPU|Mem)$/, 'Give the node more CPUs or memory.'],
  [/^SystemVerification/, 'Its kernel, its cgroups or a kernel module does not suit this Kubernetes.'],
  [/^FileExisting/, 'Install the program that it names.'],
  [/^FileContent/, 'Load br_netfilter, and set the sysctl that it names.'],
  [/^CoreDNS/, 'kubeadm cannot migrate this Corefile or this version of CoreDNS.'],
  [/^ExternalEtcd/, 'Check that etcd runs, and that the node has its client certificates.'],
  [/^KubeletVersion/, "The node's kubelet does not suit this control plane."],
];

function healthCheckJob(detail: string, { host }: Asked): Words {
  const [, policy, webhook] = /ValidatingAdmissionPolicy '([^']+)'|webhook "([^"]+)"/.exec(detail) ?? [];
  const refuser = policy ? `The ValidatingAdmissionPolicy ${policy}` : webhook && `The admission webhook ${webhook}`;
  if (refuser && /paramKind/.test(detail))
    return {
      message: `${refuser} denied the Job of kubeadm's health check (CreateJob), because the API server did not find the policy's paramKind. That happens for a short time after an API server restarts.`,
      remedy: 'Check that the CRD exists, and exempt kube-system from the policy or try again.',
    };
  if (refuser || /forbidden/.test(detail))
    return {
      message: `${refuser ?? 'The API server'} refused the Job of kubeadm's health check (CreateJob).`,
      remedy: 'Allow Jobs in kube-system for the time of the run.',
    };
  return {
    message: `The Job of kubeadm's health check (CreateJob) did not ${/not complete|timed out/.test(detail) ? 'complete in time' : 'run'}, so kubeadm changed nothing on ${host}. This log does not show why.`,
    remedy:
      'Its pod needs a schedulable node that can start the pause image within 15 seconds. If pods do start, try again, or add CreateJob to kubeadm_ignore_preflight_errors.',
    kubectl: [
      ['get', 'nodes'],
      ['-n', 'kube-system', 'get', 'events', '--sort-by=.lastTimestamp'],
    ],
    isSymptom: true,
  };
}

function whyNotJoined(asked: Asked): string {
  const { errors } = asked.stop.text;
  const refusal = phraseFor(errors, [
    [/JWS signature|token id/, 'the cluster does not know its bootstrap token'],
    [/downloading certs/, 'it could not fetch the certificates of the control plane'],
    [/crisocket/, 'its kubelet did not register it'],
    [/x509|certificate/, "the API server's certificate was not accepted"],
  ]);
  if (refusal) return `${refusal}. This log does not show why.`;
  const address = /https:\/\/([^\s/"]+)\/api/.exec(errors)?.[1];
  return `it got no answer from the API server${address ? ` at ${address}` : ''}. ${whyNoAnswer(asked)}`;
}

function staticPods(asked: Asked): string[] {
  return [CONTAINERS, KUBELET_LOG, runtimeLog(asked)];
}

export const KUBEADM_RULES: readonly Rule[] = [
  {
    code: 'kubeadm-preflight-failed',
    error: /\[ERROR CreateJob\]: (.*)/,
    say: ([, detail = ''], asked) => healthCheckJob(detail, asked),
  },
  {
    code: 'kubeadm-preflight-failed',
    error: /\[ERROR ([\w.-]+)\]/,
    say: (_, asked) => {
      const { stop, host } = asked;
      const names = [...new Set([...stop.text.errors.matchAll(/\[ERROR ([\w.-]+)\]/g)].map(([, name = '']) => name))];
      if (stop.text.attempts > 1 && names.every((name) => /^(?:FileAvailable|DirAvailable|Port-)/.test(name)))
        return {
          message: `kubeadm found files or ports in use on ${host}, which an earlier attempt of this task may have left. The log shows only the last attempt.`,
          onNode: staticPods(asked),
          isSymptom: true,
        };
      return {
        message: `${host} fails kubeadm's preflight check ${listWords(names, 3)}.`,
        remedy: [...new Set(names.flatMap((name) => phraseFor(name, CHECKS) ?? []))].join(' ') || undefined,
      };
    },
  },
  {
    code: 'kubeadm-config-not-read',
    error:
      /the ConfigMap "kubeadm-config" in the "?kube-system"? namespace.* was not found|configmaps "kubeadm-config" not found/,
    say: (_, { host }) => ({
      message: `kubeadm could not read its configuration from the cluster. Either the ConfigMap kube-system/kubeadm-config is missing, or there is no Node with the name in the kubelet's certificate of ${host}. The log does not show which.`,
      remedy:
        'To put the ConfigMap back, run `kubeadm init phase upload-config kubeadm --config /etc/kubernetes/kubeadm-config.yaml` there.',
      kubectl: [
        ['-n', 'kube-system', 'get', 'configmap', 'kubeadm-config'],
        ['get', 'nodes'],
      ],
    }),
  },
  {
    code: 'kubeadm-config-not-read',
    error:
      /could not retrieve API endpoints for node|doesn't have kubeadm\.alpha\.kubernetes\.io\/cri-socket annotation/,
    say: ([shown], { host }) => ({
      message: `kubeadm does not find what it once noted of ${host}: ${shown.includes('endpoints') ? "the address in an annotation of its API server's pod" : 'the cri-socket annotation of its Node'}.`,
      remedy: 'Check that the node has the name with which it joined, and that its kubelet runs.',
      kubectl: [['get', 'nodes']],
      isSymptom: true,
    }),
  },
  {
    code: 'kubeadm-preflight-failed',
    error: /found multiple CRI (?:endpoints|sockets)/i,
    say: (_, { host }) => ({
      message: `${host} runs several container runtimes, and kubeadm does not know which to use.`,
      remedy: 'Stop and remove the one that container_manager does not name.',
    }),
  },
  {
    code: 'kubeadm-version-refused',
    error:
      /(?:version .*is too (?:high|low)|at least one minor release higher|only supports deploying clusters with the control plane version|kubelets in this cluster that are too old|--version argument is invalid)/,
    say: () => ({
      message: 'kubeadm refuses to go from the version that the cluster runs to this one.',
      remedy: '`kplan path` with --from and the version that it really runs shows the runs that lead there.',
      kubectl: [['version'], ['get', 'nodes']],
    }),
  },
  {
    code: 'kubeadm-config-refused',
    task: /kubeadm|Join|^$/i,
    error:
      /error unmarshaling|error converting YAML to JSON|strict decoding error|unknown field "|invalid configuration|is not a valid feature name|invalid phase name|phase name .* invalid|can not mix '--config'|unknown flag: |uses (?:an old|a deprecated) API spec|Invalid value: |cannot unmarshal|already set in map/,
    say: (_, { host }) => ({
      message: `kubeadm refuses the configuration or the options that Kubespray gave it on ${host}.`,
      remedy:
        'Correct the variable behind what the error names. `kplan rehearse` shows the file without touching a node.',
    }),
  },
  {
    code: 'kubeadm-join-failed',
    error:
      /couldn't validate the identity of the API Server|could not find a JWS signature|token id "?\S+ is invalid|error downloading certs|error uploading crisocket/,
    say: (_, asked) => ({
      message: `${asked.host} could not join: ${whyNotJoined(asked)}`,
      onNode: [KUBELET_LOG, CONTAINERS],
      isSymptom: true,
    }),
  },
  {
    code: 'kubeadm-timed-out',
    task: /kubeadm|Join|^$/i,
    error:
      /wait-control-plane|waiting for the control plane|couldn't upgrade control plane|static Pod hash .* did not change|failed to obtain static Pod hash|kubelet (?:is not healthy|isn't running or healthy)|error execution phase kubelet-(?:start|wait)|^rc: (?:124|137|-9)$|^async task did not complete/m,
    say: ([shown], asked) => {
      const { host, stop } = asked;
      const isKubelet = /kubelet (?:is not healthy|isn't running)|phase kubelet-/.test(stop.text.errors);
      const what = isKubelet ? 'the kubelet' : 'the pods of the control plane';
      const isBack = /recovered everything|old state/.test(stop.text.errors);
      return {
        message: /^(?:rc|async)/.test(shown)
          ? `kubeadm was ended on ${host} before it had finished. This log does not show what it was waiting for.`
          : `kubeadm waited in vain for ${what} on ${host}${isBack ? ', and put the old manifests back' : ''}. This log does not show why ${isKubelet ? 'it' : 'they'} did not start.`,
        onNode: staticPods(asked),
        isSymptom: true,
      };
    },
  },
];
