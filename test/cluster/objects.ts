import { gzipSync } from 'node:zlib';
import { Collector } from '../../src/live/snapshot/collector.js';

// Kubernetes objects as kubectl prints them, with only what a test cares about spelled out.

export const HOSTNAME = 'kubernetes.io/hostname';

const readiness = (ready) => [{ type: 'Ready', status: ready ? 'True' : 'False' }];

export function node(
  name,
  { version = '1.31.4', cpu = '4', ready = true, labels = {}, spec = {}, info = {}, uid = name } = {},
) {
  const room = { cpu, memory: '16Gi', pods: '110' };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, uid, labels: { [HOSTNAME]: name, ...labels } },
    spec,
    status: {
      conditions: readiness(ready),
      capacity: room,
      allocatable: room,
      nodeInfo: { kubeletVersion: `v${version}`, architecture: 'amd64', osImage: 'Ubuntu 24.04.1 LTS', ...info },
    },
  };
}

export function containers(cpu?, image = 'example.invalid/app:1') {
  return [{ name: 'app', image, resources: { requests: cpu && { cpu } } }];
}

/** `web-1` has the label `app: web` and belongs to the StatefulSet `web`, unless `owner` says otherwise. */
export function pod(
  name,
  nodeName,
  { owner = 'StatefulSet', namespace = 'shop', cpu, image, ready = true, metadata, spec } = {},
) {
  const app = name.replace(/-\w+$/, '');
  const ownerReferences = owner ? [{ kind: owner, name: app, controller: true }] : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels: { app }, ownerReferences, ...metadata },
    spec: { nodeName, containers: containers(cpu, image), ...spec },
    status: { phase: 'Running', conditions: readiness(ready) },
  };
}

export function budget(app, healthy, required) {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: app, namespace: 'shop' },
    spec: { minAvailable: required, selector: { matchLabels: { app } } },
    status: {
      currentHealthy: healthy,
      expectedPods: healthy,
      desiredHealthy: required,
      disruptionsAllowed: healthy - required,
    },
  };
}

export function deployment(name, replicas, readyReplicas) {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'shop' },
    spec: { replicas },
    status: { readyReplicas },
  };
}

export function helmRelease(name, manifest, { status = 'deployed', config = {} } = {}) {
  const release = gzipSync(JSON.stringify({ name, manifest, config })).toString('base64');
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: {
      name: `sh.helm.release.v1.${name}.${status}`,
      namespace: 'default',
      labels: { owner: 'helm', name, status },
    },
    data: { release: Buffer.from(release).toString('base64') },
  };
}

export function list(items) {
  return JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, undefined, 4);
}

export function snapshotOf(items) {
  const collector = new Collector();
  for (const item of items) collector.add(item.kind, item);
  return collector.snapshot;
}

/** It shows that the pods were read, and takes no part in a drain. */
export const FINISHED_POD = { ...pod('finished', undefined), status: { phase: 'Succeeded' } };
