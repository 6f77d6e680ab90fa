import { execFile, spawn } from 'node:child_process';
import { KplanError, messageOf } from '../../model/errors.js';

export interface Connection {
  kubeconfig?: string;
  context?: string;
  /** For each request. */
  timeoutSeconds: number;
}

/** `reason` is the API server's own word, such as `Forbidden`. */
export interface Refusal {
  reason: string;
  message: string;
}

/** Asks the API server for one path, and hands the body to `take` as it comes. It throws when there is no answer. */
export type Get = (path: string, take: (chunk: Buffer) => void) => Promise<Refusal | undefined>;

function unreachable(cause: string): KplanError {
  const remedy = 'Check --kubeconfig and --context, raise --timeout, or pass --snapshot FILE.';
  return new KplanError('cluster-unreachable', `kubectl could not read the cluster: ${cause}\n${remedy}`);
}

function cannotStart(error: NodeJS.ErrnoException): KplanError {
  const cause = error.code === 'ENOENT' ? 'is not on PATH' : `could not be started (${messageOf(error)})`;
  return new KplanError('missing-program', `kubectl ${cause}. Install it, or pass --snapshot FILE.`);
}

/** kubectl prints `Error from server (Forbidden): ...` for an answer, and other words where it got none. */
function refusalIn(stderr: string): Refusal | undefined {
  const [, reason = 'Unknown', message] = /^Error from server(?: \((\w+)\))?: (.*)/m.exec(stderr) ?? [];
  return message === undefined ? undefined : { reason, message };
}

/** The address of the context's server, and the proxy on the way to it. Empty inside a pod, which has no context. */
function serverOf(options: readonly string[], timeoutSeconds: number): Promise<[server?: string, proxy?: string]> {
  const fields = '{.clusters[0].cluster.server} {.clusters[0].cluster.proxy-url}';
  const args = ['config', 'view', '--minify', `--output=jsonpath=${fields}`, ...options];
  return new Promise((resolve, reject) =>
    execFile('kubectl', args, { timeout: timeoutSeconds * 1000, killSignal: 'SIGKILL' }, (error, printed) => {
      if (error?.killed) reject(unreachable(`no answer for its own settings within ${timeoutSeconds} s.`));
      // Any other fault stops the first request too.
      else resolve(printed.trim().split(' ') as [string?, string?]);
    }),
  );
}

/** kplan gives kubectl only `config view` and `get --raw`, which can only send GET. */
export async function connect({
  kubeconfig,
  context,
  timeoutSeconds,
}: Connection): Promise<{ get: Get; directServer?: string }> {
  // With `=`, a value that starts with a dash stays a value.
  const options = [
    ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
    ...(context === undefined ? [] : [`--context=${context}`]),
  ];
  const [server = '', proxy] = await serverOf(options, timeoutSeconds);
  // `get --raw` drops the path of the context's server, and behind a gateway such as Rancher another cluster then answers.
  const prefix = URL.parse(server.includes('://') ? server : `https://${server}`)?.pathname.replace(/\/+$/, '') ?? '';
  const get = rawGet(options, timeoutSeconds);
  return { get: (path, take) => get(prefix + path, take), directServer: prefix || proxy ? undefined : server };
}

function rawGet(options: readonly string[], timeoutSeconds: number): Get {
  return (path, take) =>
    new Promise((resolve, reject) => {
      // No --request-timeout: with it, kubectl inside a pod no longer finds the pod's service account.
      const child = spawn('kubectl', ['get', '--raw', path, ...options], { stdio: ['ignore', 'pipe', 'pipe'] });
      let stderr = '';
      const abandon = (error: unknown): void => {
        child.kill('SIGKILL');
        child.stdout.destroy();
        child.stderr.destroy();
        reject(error);
      };
      const late = (): void => abandon(unreachable(`no answer for ${path.split('?')[0]} within ${timeoutSeconds} s.`));
      const timer = setTimeout(late, timeoutSeconds * 1000);
      child.stdout.on('data', (chunk: Buffer) => {
        try {
          take(chunk);
        } catch (error) {
          abandon(error);
        }
      });
      child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
      child.on('error', (error) => reject(cannotStart(error)));
      child.on('close', (status) => {
        clearTimeout(timer);
        const refusal = status === 0 ? undefined : refusalIn(stderr);
        if (status === 0 || refusal) resolve(refusal);
        else reject(unreachable(stderr.trim().split('\n').at(-1)?.slice(0, 500) || `it ended with status ${status}.`));
      });
    });
}
