import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readSnapshotFiles, serializeSnapshot } from '../../src/live/snapshot/file.js';
import { JsonSplitter } from '../../src/live/snapshot/json-splitter.js';
import { readLiveCluster } from '../../src/live/snapshot/live.js';
import { read } from '../support/files.js';
import { FIXTURES } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { helmRelease, list, node, pod, snapshotOf } from './objects.js';

const open = (content) => readSnapshotFiles([join(scratch({ 'cluster.json': content }), 'cluster.json')]);

test('the splitter gives what JSON.parse gives, wherever the chunks end', () => {
  const awkward = fc.string({ unit: fc.constantFrom('{', '}', '[', ']', '"', '\\', '\n', ' ', 'é', '🙂') });
  const fields = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 })), { maxKeys: 4 });
  // The same first key at two depths misleads the guess at where an item ends.
  const likePod = fields.map((metadata) => ({ metadata, claims: [{ metadata }, { metadata }] }));
  const item = fc.oneof(
    fields,
    likePod,
    fields.map((metadata) => ({ metadata })),
  );
  const property = fc.property(
    fc.array(item),
    item,
    fc.constantFrom(0, 2, 4, '\t'),
    fc.integer({ min: 1, max: 400 }),
    (items, metadata, indent, size) => {
      const bytes = Buffer.from(JSON.stringify({ metadata, items, kind: 'List' }, undefined, indent));
      const seen = [];
      const splitter = new JsonSplitter({
        item: (value, key) => seen.push([key, value]),
        document: (members) => seen.push([members.kind, members.metadata]),
      });
      for (let at = 0; at < bytes.length; at += size) splitter.write(bytes.subarray(at, at + size));
      splitter.end();
      const whole = JSON.parse(bytes.toString());
      expect(seen).toEqual([...whole.items.map((value) => ['items', value]), ['List', whole.metadata]]);
    },
  );
  fc.assert(property, { seed: 6, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});

describe('files', () => {
  const { kind: _, ...kindless } = node('a');

  test.each([
    ['a list', list([node('a')])],
    ['gzip', gzipSync(list([node('a')]))],
    ['a byte order mark and CRLF', `\uFEFF${list([node('a')]).replaceAll('\n', '\r\n')}`],
    ['one object', JSON.stringify(node('a'))],
    ['an array', JSON.stringify([node('a')])],
    ["the API server's own list", JSON.stringify({ kind: 'NodeList', items: [kindless] })],
    ['the same with its kind last', JSON.stringify({ items: [kindless], kind: 'NodeList' })],
    ['lists that overlap', list([node('a')]) + list([node('a')])],
    [
      "another group's Node",
      list([{ apiVersion: 'longhorn.io/v1beta2', kind: 'Node', metadata: { name: 'a' } }, node('a')]),
    ],
  ])('%s', async (_, content) => {
    expect((await open(content)).nodes).toMatchObject([{ name: 'a', kubeletVersion: '1.31.4' }]);
  });

  test('`kubectl version` may follow', async () => {
    const version = JSON.stringify({
      clientVersion: { gitVersion: 'v1.30.0' },
      serverVersion: { gitVersion: 'v1.31.4+x' },
    });
    expect((await open(list([]) + version)).serverVersion).toBe('1.31.4');
  });

  const own = serializeSnapshot(snapshotOf([node('a')]));

  test.each([
    ['', /is empty/],
    ['kind: List', /not JSON/],
    ['}{', /not JSON/],
    [list([node('a')]).slice(0, -30), /cut short/],
    ['{"hello": 1}', /no Kubernetes objects/],
    ['{"items": [1]}', /not Kubernetes objects/],
    ['{"kind": "PodList", "metadata": {"continue": "x"}, "items": []}', /one page/],
    [list([{ ...pod('a', 'a'), spec: { containers: 1 } }]), /wrong type/],
    [own.replace('"formatVersion":3', '"formatVersion":4'), /format 4.*Upgrade kplan/],
    [own.replace('"ready":true', '"ready":1'), /damaged in its nodes/],
    [own + list([]), /mixes/],
  ])('refuses case %#', async (content, message) => {
    await expect(open(content)).rejects.toMatchObject({ name: 'KplanError', message: expect.stringMatching(message) });
  });

  test('a snapshot reads back as it was written', async () => {
    const snapshot = await readSnapshotFiles([join(FIXTURES, 'cluster/drain/cluster.json')]);
    expect(await open(serializeSnapshot(snapshot))).toMatchObject(JSON.parse(JSON.stringify(snapshot)));
  });

  test.each([
    [1, ['addons', 'conditions', 'kubeadm', 'admission']],
    [2, ['conditions', 'kubeadm', 'admission']],
    [3, []],
  ])('format %i opens', async (format, unknown) => {
    const moreGaps = unknown.map((part) => expect.objectContaining({ part }));
    const text = read(FIXTURES, `formats/snapshot-${format}.json`);
    const { kind: _, formatVersion, ...content } = JSON.parse(text);
    expect(formatVersion).toBe(format);
    expect(await open(text)).toMatchObject({ ...content, gaps: [...content.gaps, ...moreGaps] });
  });
});

test('a snapshot keeps nothing secret', () => {
  const applied = {
    'kubectl.kubernetes.io/last-applied-configuration': '{"apiVersion":"batch/v1beta1","key":"hunter2"}',
  };
  const container = {
    image: 'app:1',
    command: ['hunter2'],
    args: ['--key=hunter2'],
    env: [{ name: 'KEY', value: 'hunter2' }],
  };
  const release = helmRelease('jobs', 'apiVersion: batch/v1beta1\nkind: CronJob\nspec: hunter2', {
    config: { key: 'hunter2' },
  });
  const snapshot = snapshotOf([
    pod('web-1', 'a', {
      namespace: 'kube-system',
      metadata: { annotations: applied },
      spec: { containers: [container] },
    }),
    { kind: 'CronJob', metadata: { name: 'a', annotations: applied } },
    { kind: 'Secret', metadata: { name: 'a' }, data: { key: 'hunter2' } },
    release,
  ]);
  expect(snapshot.apiWrites).toHaveLength(2);
  expect(serializeSnapshot(snapshot)).not.toContain('hunter2');
  expect(serializeSnapshot(snapshot)).not.toContain(release.data.release.slice(0, 20));
});

describe('a live cluster', () => {
  const page = (items, token?) => ({ body: JSON.stringify({ metadata: { continue: token }, items }) });
  const readWith = (answer) =>
    readLiveCluster(
      async (path, take) => {
        const { body, ...refusal } = answer(path) ?? page([]);
        if (body === undefined) return refusal;
        take(Buffer.from(body));
      },
      () => {},
      new Date(0),
    );

  test('an empty page does not end a list, and an expired token starts it over', async () => {
    let expired = false;
    const snapshot = await readWith((path) => {
      if (!path.startsWith('/api/v1/pods')) return undefined;
      const token = new URLSearchParams(path.split('?')[1]).get('continue');
      if (token === null) return page([pod('web-1', 'a')], 'a+b=');
      if (token === 'a+b=') return page([], 'last');
      if (expired) return page([pod('web-2', 'a')]);
      expired = true;
      return { reason: 'Expired', message: 'too old' };
    });
    expect(snapshot.pods.map(({ name }) => name)).toEqual(['web-1', 'web-2']);
    expect(snapshot.gaps.map(({ part }) => part)).toEqual(['etcd', 'kubeadm', 'kubeadm']);
  });

  test('the next page is asked for while one is read, and its items or its failure wait their turn', async () => {
    const read = (second) => {
      let asked;
      const secondAsked = new Promise((resolve) => (asked = resolve));
      const get = async (path, take) => {
        if (!path.startsWith('/api/v1/pods')) return void take(Buffer.from(page([]).body));
        if (path.includes('continue=')) {
          asked();
          return void take(Buffer.from(second().body));
        }
        const [head, tail] = page([pod('web-1', 'a'), pod('web-2', 'a')], 'next').body.split(/(?=web-2)/);
        for (const byte of head) take(Buffer.from(byte));
        await secondAsked;
        await setImmediate();
        take(Buffer.from(tail));
      };
      return readLiveCluster(get, () => {}, new Date(0));
    };
    const { pods } = await read(() => page([pod('web-3', 'a')]));
    expect(pods.map(({ name }) => name)).toEqual(['web-1', 'web-2', 'web-3']);
    const lost = () => {
      throw new Error('lost');
    };
    await expect(read(lost)).rejects.toThrow('lost');
  });

  test('a pod is read the same, whatever its managedFields hold and wherever they stand', async () => {
    const text = fc.constantFrom('a', ']', ']},"spec":{', ',"managedFields":[', 'spec', 'managedFields');
    const entry = fc.dictionary(text, fc.oneof(text, fc.array(text), fc.dictionary(text, fc.array(text))));
    const property = fc.asyncProperty(fc.array(entry), text, fc.boolean(), async (managedFields, label, isLast) => {
      const pods = ['web-1', 'web-2'].map((name) => pod(name, 'a', { metadata: { labels: { [label]: label } } }));
      const items = pods.map(({ metadata: { name, ownerReferences, ...rest }, spec, status }) => ({
        metadata: isLast
          ? { name, ...rest, ownerReferences, managedFields }
          : { name, ...rest, managedFields, ownerReferences },
        spec,
        status,
      }));
      const snapshot = await readWith((path) => (path.startsWith('/api/v1/pods') ? page(items) : undefined));
      expect(snapshot.pods).toEqual(snapshotOf(pods).pods);
    });
    await fc.assert(property, { seed: 7 });
  });

  test('a refusal is a gap', async () => {
    const { gaps } = await readWith((path) =>
      path.includes('/pods') ? { reason: 'Forbidden', message: '' } : undefined,
    );
    expect(gaps).toContainEqual({ part: 'pods', forbidden: 'pods' });
  });

  test("a server's failure on what the drains need is an error", async () => {
    const failing = (path) => (path.includes('/pods') ? { reason: 'InternalError', message: 'overloaded' } : undefined);
    await expect(readWith(failing)).rejects.toThrow(/pods failed \(InternalError: overloaded\)/);
  });

  test('a failing /readyz comes as an error', async () => {
    const message =
      'an error on the server ("[+]ping ok\\n[-]etcd failed: reason withheld\\n[+]etcd-readiness ok") has prevented';
    const snapshot = await readWith((path) =>
      path.startsWith('/readyz') ? { reason: 'InternalError', message } : undefined,
    );
    expect(snapshot.etcdHealthy).toBe(false);
  });
});
