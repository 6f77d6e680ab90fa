import { spawn } from 'node:child_process';
import { KplanError, messageOf } from '../../model/errors.js';

export interface Connection {
  kubeconfig?: string;
  context?: string;
  /** For each request. */
  timeoutSeconds: number;
}

/** `reason` is the API server's own word for a refusal, such as `Forbidden`. */
export type Answer = { body: string } | { reason: string; message: string };

/** Asks the API server for one path. It throws when there is no answer at all. */
export type Get = (path: string) => Promise<Answer>;

function unreachable(cause: string): KplanError {
  const remedy = 'Check --kubeconfig and --context, raise --timeout, or pass --snapshot FILE.';
  return new KplanError('cluster-unreachable', `kubectl could not read the cluster: ${cause}\n${remedy}`);
}

function cannotStart(error: NodeJS.ErrnoException): KplanError {
  const cause = error.code === 'ENOENT' ? 'is not on PATH' : `could not be started (${messageOf(error)})`;
  return new KplanError('missing-program', `kubectl ${cause}. Install it, or pass --snapshot FILE.`);
}

/** kubectl prints `Error from server (Forbidden): ...` for an answer, and other words where it got none. */
function refusalIn(stderr: string): Answer | undefined {
  const [, reason = 'Unknown', message] = /^Error from server(?: \((\w+)\))?: (.*)/m.exec(stderr) ?? [];
  return message === undefined ? undefined : { reason, message };
}

/** `get --raw` is the only command that kplan gives kubectl, and it can only send GET. */
export function kubectlGet({ kubeconfig, context, timeoutSeconds }: Connection): Get {
  // With `=`, a value that starts with a dash stays a value.
  const options = [
    ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
    ...(context === undefined ? [] : [`--context=${context}`]),
  ];
  return (path) =>
    new Promise((resolve, reject) => {
      // No --request-timeout: with it, kubectl inside a pod no longer finds the pod's service account.
      const child = spawn('kubectl', ['get', '--raw', path, ...options], { stdio: ['ignore', 'pipe', 'pipe'] });
      const chunks: Buffer[] = [];
      let stderr = '';
      const timer = setTimeout(() => {
        child.kill('SIGKILL');
        child.stdout.destroy();
        child.stderr.destroy();
        reject(unreachable(`no answer for ${path.split('?')[0]} within ${timeoutSeconds} s.`));
      }, timeoutSeconds * 1000);
      child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
      child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
      child.on('error', (error) => reject(cannotStart(error)));
      child.on('close', (status) => {
        clearTimeout(timer);
        const answer = status === 0 ? { body: Buffer.concat(chunks).toString() } : refusalIn(stderr);
        if (answer) resolve(answer);
        else reject(unreachable(stderr.trim().split('\n').at(-1)?.slice(0, 500) || `it ended with status ${status}.`));
      });
    });
}
