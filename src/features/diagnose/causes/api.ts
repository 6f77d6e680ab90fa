import { CONTAINERS, KUBELET_LOG, type Rule, whyNoAnswer } from './cause.js';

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
