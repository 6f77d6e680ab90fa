import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { read } from '../support/files.js';

/**
 * Does for a loopback control plane what kubelets would: reports bound pods as running, and ends deleted ones.
 * A pod's label `state` may say `unready` or `pending`. Returns the function that stops it.
 */
export function playKubelets(plane) {
  const { clusters, users } = JSON.parse(read(plane.folder, 'admin.kubeconfig'));
  const ca = read(plane.folder, 'tls.crt');
  const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/merge-patch+json' };
  const call = (method, path, body?) =>
    new Promise((resolve, reject) => {
      request(clusters[0].cluster.server + path, { method, ca, headers }, (answer) => resolve(json(answer)))
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });

  let started = 0;
  async function tend({ metadata, spec, status }) {
    const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
    const state = metadata.labels?.state;
    if (!spec.nodeName) return;
    if (metadata.deletionTimestamp) {
      if (metadata.deletionGracePeriodSeconds > 0) await call('DELETE', `${path}?gracePeriodSeconds=0`);
    } else if (status.phase === 'Pending' && state !== 'pending') {
      const conditions = [{ type: 'Ready', status: state === 'unready' ? 'False' : 'True' }];
      await call('PATCH', `${path}/status`, {
        status: { phase: 'Running', conditions, podIP: `203.0.113.${(++started % 250) + 1}` },
      });
    }
  }

  let stopped = false;
  const loop = (async () => {
    while (!stopped) {
      await Promise.all((await call('GET', '/api/v1/pods')).items.map(tend));
      await sleep(300);
    }
  })();
  return () => {
    stopped = true;
    return loop;
  };
}
