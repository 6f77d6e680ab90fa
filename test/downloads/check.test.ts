import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePorts } from '../support/control-plane.js';
import { mirrored, stage } from './support.js';

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as { port: number }).port}`;
}

const check = (host: string, variables = '', ...flags: string[]) =>
  stage(mirrored(`http://${host}`, host) + variables).downloads('--check', '--to-tag', 'v2.41.0', ...flags);

const complete: RequestListener = ({ url }, response) =>
  response.end(
    JSON.stringify(url.includes('/blobs/') ? { architecture: 'amd64' } : { config: { digest: 'sha256:ff' } }),
  );

test('nothing is contacted without --check', async () => {
  let requests = 0;
  const host = await serve((request, response) => (requests++, complete(request, response)));
  await stage(mirrored(`http://${host}`, host)).downloads();
  expect(requests).toBe(0);
  expect((await check(host)).outcome).toBe('pass');
  expect(requests).toBeGreaterThan(0);
});

test.each<[string, RequestListener, string]>([
  ['never answers', () => {}, 'did not answer in 1 s'],
  ['fails', (_, response) => response.writeHead(503).end(), 'answered 503'],
  ['refuses', (_, response) => response.writeHead(401).end(), 'answered 401'],
  [
    'shows a login form',
    (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<form>'),
    'a web page',
  ],
  ['sends too much', (_, response) => response.end(' '.repeat(5 << 20)), 'larger than 4 MiB'],
])('a mirror that %s is no pass', async (what, listener, cause) => {
  const { status, findings } = await check(
    await serve(listener),
    '',
    '--timeout',
    what === 'never answers' ? '1' : '30',
  );
  expect(status).toBe(1);
  expect(findings).toMatchObject([{ code: 'mirror-unanswered', message: expect.stringContaining(cause) }]);
});

test('nor is a port where nothing listens', async () => {
  expect((await check(`127.0.0.1:${(await freePorts(1))[0]}`)).blockers).toEqual(['mirror-unanswered']);
});

test('an image that was copied for another architecture is missing', async () => {
  const { findings } = await check(await serve(complete), '', '--arch', 'arm64');
  expect(findings).toMatchObject([
    { code: 'mirror-lacks-download', message: expect.stringContaining('not there for arm64') },
  ]);
});

test('a manifest that does not tell its architecture counts', async () => {
  expect((await check(await serve((_, response) => response.end('{"schemaVersion": 1}')))).outcome).toBe('pass');
});

test('a server that refuses HEAD is asked with GET, and at most eight requests are open', async () => {
  let [open, most] = [0, 0];
  const host = await serve((request, response) => {
    most = Math.max(most, ++open);
    setTimeout(
      () => (open--, request.method === 'HEAD' ? response.writeHead(405).end() : complete(request, response)),
      20,
    );
  });
  expect((await stage(mirrored(`http://${host}`, host)).downloads('--check')).outcome).toBe('pass');
  expect(most).toBeLessThanOrEqual(8);
});

test("a registry's token is fetched with the inventory's login", async () => {
  const login = `Basic ${btoa('ops:made-up')}`;
  const host: string = await serve((request, response) => {
    const { url, headers } = request;
    if (url.startsWith('/token?service=mine&scope=repository'))
      return headers.authorization === login ? response.end('{"token": "t0"}') : response.writeHead(401).end();
    if (!url.startsWith('/v2/') || headers.authorization === 'Bearer t0') return complete(request, response);
    return response.writeHead(401, { 'www-authenticate': `Bearer realm="http://${host}/token",service="mine"` }).end();
  });
  expect((await check(host)).blockers).toEqual(['mirror-unanswered']);
  const auth = `containerd_registry_auth: [{registry: '${host}', username: ops, password: made-up}]`;
  expect((await check(host, auth)).outcome).toBe('pass');
});

test('upstream is never asked, so with no mirror there is no pass', async () => {
  let requests = 0;
  const host = await serve((request, response) => (requests++, complete(request, response)));
  expect((await stage('', {}, [`http://${host}`, host]).downloads('--check')).outcome).toBe('incomplete');
  expect(requests).toBe(0);
});

test("containerd's mirror gets its headers and the registry's name", async () => {
  const host = await serve((request, response) => {
    const isAsked = request.headers['x-key'] === 'a' && request.url.endsWith('?ns=images.example.test');
    return isAsked || !request.url.startsWith('/v2/') ? complete(request, response) : response.writeHead(404).end();
  });
  const mirrors = `containerd_registries_mirrors: [{prefix: images.example.test, mirrors: [{host: 'http://${host}', header: {X-Key: [a]}}]}]`;
  const { downloads } = stage(mirrored(`http://${host}`, 'images.example.test') + mirrors);
  expect((await downloads('--check', '--to-tag', 'v2.41.0')).outcome).toBe('pass');
});

test('the proxy of the environment is used, except for no_proxy', async () => {
  const [proxy, [closed]] = [await serve(complete), await freePorts(1)];
  const outcomes = [];
  for (const exception of ['', '127.0.0.1']) {
    vi.stubEnv('http_proxy', `http://${proxy}`).stubEnv('no_proxy', exception);
    const mirror = `http://127.0.0.1:${closed}`;
    const mirrors = `containerd_registries_mirrors: [{prefix: images.example.test, mirrors: [{host: '${mirror}'}]}]`;
    const { downloads } = stage(mirrored(mirror, 'images.example.test') + mirrors);
    outcomes.push((await downloads('--check', '--to-tag', 'v2.41.0')).outcome);
  }
  expect(outcomes).toEqual(['pass', 'fail']);
});
