import { CONTAINERS, KUBELET_LOG, phraseFor, type Rule } from './cause.js';
import { notReady, silentApiServer } from './waits.js';

export const API_RULES: readonly Rule[] = [
  {
    code: 'request-refused',
    error:
      /(?:failed calling webhook \\*"|conversion webhook for )([\w.-]+)|admission webhook \\*"([\w.-]+)\\*" denied|ValidatingAdmissionPolicy '([\w.-]+)'/,
    say: ([, silent, ...others], { stop }) => ({
      message: silent
        ? `The webhook ${silent} ${stop.text.errors.includes('x509') ? 'has a certificate that is not accepted' : 'does not answer'}, so the API server refuses the request.`
        : `The admission rule ${others.find(Boolean)} denies the request.`,
      remedy: silent
        ? 'Check its pods, which a drain may have left without a node, and the network and the caBundle for them.'
        : 'Exempt what Kubespray applies.',
    }),
  },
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
    error: /is forbidden: User \\*"([\w:.@-]+)/,
    say: ([, user]) => ({
      message: `The API server does not allow the user ${user} what the task asks.`,
      remedy:
        user === 'kubernetes-admin'
          ? 'From 1.29 on, admin.conf needs the ClusterRoleBinding kubeadm:cluster-admins. Check it with super-admin.conf.'
          : undefined,
      isSymptom: true,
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
    code: 'request-refused',
    error:
      /another operation \(install\/upgrade\/rollback\) is in progress|has no deployed releases|cannot re-?use a name|invalid ownership metadata/,
    say: ([shown]) => ({
      message: `Helm refuses, because ${
        phraseFor(shown, [
          [/ownership/, 'an object of the chart exists and does not belong to its release'],
          [/a name/, 'the release exists already'],
        ]) ?? 'an earlier attempt left the release pending or failed'
      }.`,
      remedy: 'Look at the release with `helm history`. To uninstall the network plugin would cut every pod off.',
      kubectl: [['get', 'secrets', '--all-namespaces', '--selector=owner=helm', '--show-labels']],
    }),
  },
  {
    code: 'request-refused',
    error: /Client Version: +(\S+)\s+Cluster Version: +(\S+)\s+Use --allow-version-mismatch/,
    say: ([, client, cluster]) => ({
      message: `calicoctl ${client} refuses to work on a cluster whose Calico is ${cluster}.`,
      remedy: 'Check calico_version, and whether calico-node was upgraded.',
      kubectl: [['-n', 'kube-system', 'get', 'daemonset', 'calico-node', '--output=wide']],
      isSymptom: true,
    }),
  },
  {
    code: 'request-refused',
    error: /error parsing (\S+): .*(?:converting YAML to JSON|yaml: )/,
    say: ([, file], { host }) => ({
      message: `The manifest ${file} that Kubespray wrote on ${host} is not valid YAML.`,
      remedy: 'Find the variable behind the line that the error names. `kplan rehearse` shows the file.',
      isSymptom: true,
    }),
  },
  {
    code: 'file-missing',
    error:
      /connection to the server localhost:8080 was refused|http:\/\/localhost:8080\/.*connection refused|no configuration has been provided/,
    say: (_, { host }) => ({
      message: `The task found no kubeconfig on ${host}, so it does not know where the API server is.`,
      remedy: 'kubeadm writes admin.conf when it sets a control-plane node up. Check that this host is one already.',
      onNode: ['ls -l /etc/kubernetes /root/.kube'],
      isSymptom: true,
    }),
  },
  {
    code: 'certificate-refused',
    error: /You must be logged in to the server|asked for the client to provide credentials|: Unauthorized$/m,
    say: (_, { host }) => ({
      message: `The API server does not accept the credentials of ${host}: they have expired, or are of another cluster.`,
      onNode: ['date', 'kubeadm certs check-expiration'],
      isSymptom: true,
    }),
  },
  {
    code: 'api-server-down',
    error:
      /connection to the server (?!localhost:8080)\S+ was refused|Unable to connect to the server|:\d*443\/api\S*: (?:(?:unexpected )?EOF|.*connection reset by peer)|dial tcp \S+:\d*443: (?:connect: |i\/o timeout)|Timeout when waiting for \S+:\d*443|^url: \S+:\d*443\/(?:healthz|readyz|livez)/m,
    say: (_, asked) => silentApiServer(asked),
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
    say: ([, object, file]) => notReady(file ? "The network plugin's pod" : (object ?? 'A workload')),
  },
  {
    code: 'node-not-registered',
    error: /\bnodes? \\*"([\w.-]+)\\*" not found|resource does not exist: Node\(([\w.-]+)\)/,
    say: ([, ...names]) => ({
      message: `The cluster has no Node ${names.find(Boolean)}: its kubelet has not registered it, or has used another name.`,
      remedy: 'Compare the names with the inventory and kube_override_hostname. A new host joins with scale.yml.',
      kubectl: [['get', 'nodes']],
      isSymptom: true,
    }),
  },
  {
    code: 'request-refused',
    error: /Error from server \(NotFound\): .*?([\w.]+ \\*"[\w.:-]+\\*") not found|doesn't have a resource type (\S+)/,
    say: ([, object, kind]) => ({
      message: `The cluster has no ${object ?? `resource type ${kind}`}, which the task needs. This log does not show why.`,
      isSymptom: true,
    }),
  },
  {
    code: 'request-refused',
    error: /(?:complete list of server APIs:|get resource list for) ([\w.-]+\/\w+): /,
    say: ([, api]) => ({
      message: `The service behind the API ${api} does not answer, so a list of all APIs fails.`,
      remedy: 'Bring its pods back: a drain may have left them without a node.',
      kubectl: [['get', 'apiservices']],
      isSymptom: true,
    }),
  },
];
