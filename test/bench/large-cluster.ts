// A made-up cluster whose objects have the shape and size of real ones, managedFields included.

const TIME = '2026-01-01T00:00:00Z';
const PODS_PER_NODE = 30;
const DAEMON_SETS = 3;
const REPLICAS = 15;

const uid = (index) => `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;
const nodeName = (index) => `node-${String(index).padStart(5, '0')}`;
const namespaceOf = (app) => `team-${app % 500}`;
const condition = (type) => ({ type, status: 'True', lastProbeTime: null, lastTransitionTime: TIME });

function fieldsOf(value) {
  if (typeof value !== 'object' || value === null) return {};
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [`f:${key}`, fieldsOf(item)]));
  const keyed = value.filter((item) => item.name ?? item.type);
  return Object.fromEntries(
    keyed.map((item) => [`k:{"name":"${item.name ?? item.type}"}`, { '.': {}, ...fieldsOf(item) }]),
  );
}

function managed(object) {
  const entry = (manager, part) => ({
    manager,
    operation: 'Update',
    apiVersion: 'v1',
    time: TIME,
    fieldsType: 'FieldsV1',
    fieldsV1: fieldsOf(part),
  });
  const managedFields = [
    entry('kube-controller-manager', { spec: object.spec }),
    entry('kubelet', { status: object.status }),
  ];
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

function node(index) {
  const name = nodeName(index);
  const room = { cpu: '16', memory: '65536Mi', 'ephemeral-storage': '100Gi', pods: '110' };
  const role = index < 3 ? { 'node-role.kubernetes.io/control-plane': '' } : {};
  return managed({
    metadata: {
      name,
      uid: uid(index),
      labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', zone: `z${index % 3}`, ...role },
    },
    spec: { podCIDR: '192.0.2.0/24' },
    status: {
      capacity: room,
      allocatable: room,
      conditions: [condition('Ready')],
      nodeInfo: {
        kubeletVersion: 'v1.31.4',
        containerRuntimeVersion: 'containerd://1.7.24',
        architecture: 'amd64',
        osImage: 'Ubuntu 24.04.1 LTS',
        kernelVersion: '6.8.0',
      },
      images: Array.from({ length: 30 }, (_, image) => ({
        names: [`example.invalid/app-${image}@sha256:${'0'.repeat(64)}`],
        sizeBytes: 1e8,
      })),
    },
  });
}

function pod(index, nodeCount) {
  const daemon = index < DAEMON_SETS * nodeCount;
  const app = daemon ? Math.floor(index / nodeCount) : Math.floor(index / REPLICAS);
  const name = `${daemon ? 'agent' : 'app'}-${app}`;
  const selector = { labelSelector: { matchLabels: { app: name } } };
  const image = `example.invalid/${name}:1.2.3`;
  const container = {
    name: 'app',
    image,
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    env: Array.from({ length: 8 }, (_, number) => ({ name: `SETTING_${number}`, value: `value-${app}-${number}` })),
    resources: { requests: { cpu: `${100 + (app % 8) * 50}m`, memory: '512Mi' }, limits: { memory: '1Gi' } },
    volumeMounts: [{ name: 'token', readOnly: true, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }],
    readinessProbe: { httpGet: { path: '/ready', port: 8080, scheme: 'HTTP' }, periodSeconds: 10, failureThreshold: 3 },
    terminationMessagePath: '/dev/termination-log',
    imagePullPolicy: 'IfNotPresent',
  };
  return managed({
    metadata: {
      name: `${name}-5d8f7c9b4-${index}`,
      namespace: daemon ? 'kube-system' : namespaceOf(app),
      uid: uid(index),
      creationTimestamp: TIME,
      labels: { app: name, 'pod-template-hash': '5d8f7c9b4' },
      ownerReferences: [
        {
          apiVersion: 'apps/v1',
          kind: daemon ? 'DaemonSet' : 'ReplicaSet',
          name: daemon ? name : `${name}-5d8f7c9b4`,
          uid: uid(app),
          controller: true,
        },
      ],
    },
    spec: {
      nodeName: nodeName(index % nodeCount),
      containers: [container],
      volumes: [
        { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
        ...(app % 4 ? [] : [{ name: 'cache', emptyDir: {} }]),
      ],
      nodeSelector: app % 3 ? undefined : { 'kubernetes.io/os': 'linux' },
      affinity:
        app % 5
          ? undefined
          : {
              podAntiAffinity: {
                requiredDuringSchedulingIgnoredDuringExecution: [
                  { ...selector, topologyKey: 'kubernetes.io/hostname' },
                ],
              },
            },
      topologySpreadConstraints:
        app % 7 ? undefined : [{ ...selector, topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
      tolerations: ['not-ready', 'unreachable'].map((key) => ({
        key: `node.kubernetes.io/${key}`,
        operator: 'Exists',
        effect: 'NoExecute',
        tolerationSeconds: 300,
      })),
      restartPolicy: 'Always',
      dnsPolicy: 'ClusterFirst',
      schedulerName: 'default-scheduler',
    },
    status: {
      phase: 'Running',
      conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map(condition),
      podIP: '192.0.2.1',
      startTime: TIME,
      containerStatuses: [
        {
          name: 'app',
          ready: true,
          image,
          containerID: `containerd://${String(index).padStart(64, '0')}`,
          state: { running: { startedAt: TIME } },
        },
      ],
    },
  });
}

/** By resource: its kind, how many there are, and the object at an index. */
export function largeCluster(nodeCount: number) {
  const firstApp = (DAEMON_SETS * nodeCount) / REPLICAS;
  const apps = Math.floor((PODS_PER_NODE * nodeCount) / REPLICAS - firstApp);
  const metadataOf = (index) => ({
    name: `app-${Math.floor(firstApp + index)}`,
    namespace: namespaceOf(Math.floor(firstApp + index)),
  });
  return {
    nodes: { kind: 'Node', count: nodeCount, at: node },
    pods: { kind: 'Pod', count: PODS_PER_NODE * nodeCount, at: (index) => pod(index, nodeCount) },
    deployments: {
      kind: 'Deployment',
      count: apps,
      at: (index) => ({
        metadata: metadataOf(index),
        spec: { replicas: REPLICAS },
        status: { readyReplicas: REPLICAS },
      }),
    },
    daemonsets: {
      kind: 'DaemonSet',
      count: DAEMON_SETS,
      at: (index) => ({ metadata: { name: `agent-${index}`, namespace: 'kube-system' } }),
    },
    poddisruptionbudgets: {
      kind: 'PodDisruptionBudget',
      count: Math.floor(apps / 2),
      at: (index) => ({
        metadata: metadataOf(index * 2),
        spec: { selector: { matchLabels: { app: metadataOf(index * 2).name } } },
        status: {
          currentHealthy: REPLICAS,
          expectedPods: REPLICAS,
          desiredHealthy: REPLICAS - 1,
          disruptionsAllowed: index % 500 ? 1 : 0,
        },
      }),
    },
  };
}
