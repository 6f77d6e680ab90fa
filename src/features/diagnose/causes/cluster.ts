import { selects } from '../../../live/selectors.js';
import { qualifiedName } from '../../../live/snapshot/snapshot.js';
import { listWords } from '../../../model/words.js';
import { type Asked, CONTAINERS, KUBELET_LOG, type Rule, whyNoAnswer, type Words } from './cause.js';

interface Named {
  namespace: string;
  name: string;
}

/** A pod that was refused at first may have gone later, so those at which the drain gave up come first. */
function podsIn(text: string, patterns: readonly RegExp[]): Named[] {
  const matches = patterns.map((pattern) => [...text.matchAll(pattern)]).find((found) => found.length > 0) ?? [];
  const pods = matches.map(([, name = '', namespace = '']) => ({ namespace, name }));
  return [...new Map(pods.map((pod) => [qualifiedName(pod), pod])).values()];
}

const EVICTING = String.raw`error when evicting pods?[/ ]"([\w.-]+)"(?: -n "([\w-]+)")?`;

function blockedDrain({ stop, snapshot }: Asked): Words {
  const pods = podsIn(stop.text.errors, [new RegExp(`${EVICTING}: `, 'g'), new RegExp(EVICTING, 'g')]);
  const seen = snapshot?.pods.filter((each) => pods.some((pod) => qualifiedName(pod) === qualifiedName(each))) ?? [];
  const budgets = (snapshot?.budgets ?? []).filter(({ namespace, selector }) =>
    seen.some((pod) => pod.namespace === namespace && selector && selects(selector, pod)),
  );
  const named = budgets.map(
    (each) => `${qualifiedName(each)} (${each.currentHealthy} healthy, ${each.desiredHealthy} needed)`,
  );
  const which = named.length > 0 ? `The PodDisruptionBudget ${listWords(named, 3)}` : 'A PodDisruptionBudget';
  const namespaces = [...new Set(pods.map(({ namespace }) => namespace))].slice(0, 3);
  const what = `the eviction of ${listWords(pods.map(qualifiedName), 3) || 'a pod'} from ${listWords(stop.hosts, 3)}`;
  if (/more than one PodDisruptionBudget/.test(stop.text.errors))
    return {
      message: `Several PodDisruptionBudgets select one pod, which prevents ${what}.`,
      remedy: 'Leave one budget for each pod.',
      kubectl: [['get', 'pdb', '--all-namespaces']],
    };
  return {
    message: `${which} does not allow ${what}.`,
    remedy: `Give the workload another healthy replica, or relax the budget for the time of the run.${named.length > 0 ? '' : ' The log does not name the budget.'}`,
    kubectl: namespaces.map((namespace) => ['get', 'pdb', namespace ? `--namespace=${namespace}` : '--all-namespaces']),
  };
}

const ETCD_LOOK = ['journalctl -u etcd --no-pager -n 50', 'etcdctl.sh endpoint health --cluster'];

export const DRAIN_RULES: readonly Rule[] = [
  {
    code: 'drain-blocked',
    error: /violate the pod's disruption budget|more than one PodDisruptionBudget/,
    say: (_, asked) => {
      // The budget gave way in the end, and another pod held the drain up.
      const { errors } = asked.stop.text;
      return /error when waiting for pod/.test(errors) && !new RegExp(`${EVICTING}: `).test(errors)
        ? undefined
        : blockedDrain(asked);
    },
  },
  {
    code: 'drain-timed-out',
    task: /Drain node|^$/,
    error: /error when waiting for pod|[Dd]rain did not complete within|global timeout reached/,
    say: (_, { stop }) => {
      const pods = podsIn(stop.text.errors, [
        /waiting for pod "([\w.-]+)"(?: in namespace "([\w-]+)")?/g,
        new RegExp(EVICTING, 'g'),
      ]);
      return {
        message: `The drain of ${listWords(stop.hosts, 3)} ran out of time while ${listWords(pods.map(qualifiedName), 3) || 'a pod'} was still there. This log does not show why.`,
        remedy: 'Look for a finalizer, a volume or a long grace period. If it is only slow, raise drain_timeout.',
        kubectl: [
          ['get', 'pods', '--all-namespaces', `--field-selector=spec.nodeName=${stop.hosts[0]?.toLowerCase()}`],
        ],
        isSymptom: true,
      };
    },
  },
];

export const ETCD_RULES: readonly Rule[] = [
  {
    code: 'etcd-data-damaged',
    error:
      /walpb: crc mismatch|wal: (?:file not found|max entry size)|failed to find database snapshot file|etcdserver: corrupt cluster|alarm:CORRUPT|cluster cannot be downgraded|freepages: failed to get all reachable/,
    say: (_, { host }) => ({ message: `etcd cannot use its data, as seen from ${host}.`, onNode: ETCD_LOOK }),
  },
  {
    code: 'etcd-unhealthy',
    error: /database space exceeded|alarm:NOSPACE/,
    say: () => ({
      message: "etcd's database has reached its quota, and takes no more writes.",
      remedy: 'Compact and defragment it, and disarm the alarm.',
      onNode: ['etcdctl.sh endpoint status --cluster', 'etcdctl.sh alarm list'],
    }),
  },
  {
    code: 'etcd-unhealthy',
    error:
      /unhealthy cluster|is unhealthy: failed to|etcd cluster is (?:unavailable|not healthy)|etcdserver: (?:no leader|request timed out|leader changed)|"logger":"(?:etcd-)?client".*(?:DeadlineExceeded|Unavailable)/,
    say: (_, asked) => unhealthyEtcd(asked),
  },
  {
    code: 'etcd-unhealthy',
    task: /etcd.* to be healthy|etcd.*cluster is healthy|wait for etcd(?:-events)? up/i,
    error: /deadline exceeded|refused|timed out|Status code was|unhealthy|^$/i,
    say: (_, asked) => unhealthyEtcd(asked),
  },
];

function unhealthyEtcd(asked: Asked): Words {
  const { stop, host } = asked;
  const members = [...stop.text.all.matchAll(/^(https?:\/\/\S+) is unhealthy/gm)].map(([, member = '']) => member);
  const which = members.length > 0 ? `: no good answer from ${listWords([...new Set(members)], 3)}` : '';
  const tls = /x509: [^"\\]{1,120}|tls: bad certificate/.exec(stop.text.all)?.[0];
  return {
    message: `etcd is not healthy, as seen from ${host}${which}. ${tls ? `TLS fails with "${tls}".` : whyNoAnswer(asked)}`,
    remedy:
      'Make every member healthy before you go on: a run restarts them. If most have lost their data, only a restore is safe.',
    onNode: ETCD_LOOK,
    isSymptom: true,
  };
}

export const API_RULES: readonly Rule[] = [
  {
    code: 'certificate-refused',
    error:
      /x509: certificate (?:has expired or is not yet valid|is valid for .*?, not \S+|signed by unknown authority)/,
    say: ([shown], { host }) => ({
      message: shown.includes('expired')
        ? `A certificate has expired, or the clock of ${host} is wrong.`
        : shown.includes('unknown')
          ? `${host} does not trust the authority of a server's certificate.`
          : `A server's certificate is not valid for ${shown
              .split(' ')
              .at(-1)
              ?.replace(/["',.]+$/, '')}, the address that ${host} asks.`,
      onNode: ['date', 'kubeadm certs check-expiration'],
      isSymptom: true,
    }),
  },
  {
    code: 'request-refused',
    error:
      /failed calling webhook \\*"([\w.-]+)|admission webhook \\*"([\w.-]+)\\*" denied|ValidatingAdmissionPolicy '([\w.-]+)'/,
    say: ([, silent, ...others]) => ({
      message: silent
        ? `The admission webhook ${silent} does not answer, so the API server refuses the request.`
        : `The admission rule ${others.find(Boolean)} denies the request.`,
      remedy: silent
        ? 'Bring its pods back: a drain may have left them without a node.'
        : 'Exempt what Kubespray applies.',
    }),
  },
  {
    code: 'request-refused',
    error:
      /field is immutable|no matches for kind \\*"(\w+)|error validating data: (?!failed to download)|Error from server \((?:Invalid|BadRequest|Forbidden)\)|^The \w+ "[^"]+" is invalid/m,
    say: ([shown, kind]) => ({
      message: kind
        ? `The API server does not serve ${kind} in the version that the manifest names.`
        : `The API server refuses ${shown.includes('immutable') ? 'to change a field that is immutable' : 'what the task sent'}.`,
      remedy: 'The error names the object.',
      isSymptom: true,
    }),
  },
  {
    code: 'api-server-down',
    error:
      /connection to the server (?!localhost:8080)\S+ was refused|Unable to connect to the server|:\d*443\/api\S*: (?:(?:unexpected )?EOF|.*connection reset by peer)|dial tcp \S+:\d*443: (?:connect: |i\/o timeout)|Timeout when waiting for \S+:\d*443|^url: \S+:\d*443\/(?:healthz|readyz|livez)/m,
    say: (_, asked) => ({
      message: `The API server does not answer ${asked.host} as it should. ${whyNoAnswer(asked)}`,
      onNode: [CONTAINERS, KUBELET_LOG],
      isSymptom: true,
    }),
  },
  {
    code: 'api-server-down',
    error:
      /(?:failed to download openapi|:\d*443\/\S*): .*(?:deadline exceeded|Client\.Timeout|TLS handshake timeout)|the server was unable to return a response in the time allotted/,
    say: (_, { host }) => ({
      message: `The API server did not answer ${host} in time. This log does not show why.`,
      remedy: 'It may have been starting, or it or etcd is overloaded. Go on once it is ready.',
      kubectl: [['get', '--raw=/readyz?verbose']],
      onNode: ['uptime', CONTAINERS],
      isSymptom: true,
    }),
  },
  {
    code: 'pods-not-ready',
    error: /^url: \S+:1025([79])\/healthz/m,
    say: ([, port], { host }) => ({
      message: `The ${port === '9' ? 'scheduler' : 'controller manager'} on ${host} did not become healthy. This log does not show why.`,
      onNode: [CONTAINERS, KUBELET_LOG],
      isSymptom: true,
    }),
  },
  {
    code: 'pods-not-ready',
    error:
      /timed out waiting for the condition on (\S+)|exceeded its progress deadline|Timeout when waiting for file (\/etc\/cni\S+|\/run\/flannel\S+)/,
    say: ([, object, file]) => ({
      message: `${file ? "The network plugin's pod" : (object ?? 'A workload')} did not become ready in time. This log does not show why.`,
      kubectl: [['get', 'pods', '--all-namespaces', '--output=wide']],
      isSymptom: true,
    }),
  },
];
