import { isIP } from 'node:net';
import type { Snapshot } from './snapshot.js';

const PATIENCE_MS = 3000;

/** Go, and so kubectl, takes no proxy to this machine, nor to a host that NO_PROXY names. */
function isProxied(host: string): boolean {
  const { HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy } = process.env;
  const exempt = (NO_PROXY ?? no_proxy ?? '').split(/\s*,\s*/);
  return Boolean(HTTPS_PROXY ?? https_proxy) && !/^(?:localhost$|127\.|::1$)/.test(host) && !exempt.includes(host);
}

/** Shakes hands with the server and sends nothing. Undefined where it cannot be reached directly. */
export async function readServingCertificate(server: string = ''): Promise<Snapshot['servingCertificate']> {
  const url = URL.parse(server);
  const host = url?.hostname.replace(/^\[|\]$/g, '') ?? '';
  if (url?.protocol !== 'https:' || isProxied(host)) return undefined;
  const { connect } = await import('node:tls');
  const servername = isIP(host) ? undefined : host;
  const socket = connect({ host, port: Number(url.port || 443), servername, rejectUnauthorized: false });
  return new Promise<Snapshot['servingCertificate']>((resolve) => {
    socket.setTimeout(PATIENCE_MS, () => resolve(undefined)).on('error', () => resolve(undefined));
    socket.on('secureConnect', () => {
      const { valid_to: ends, subject, subjectaltname = '' } = socket.getPeerCertificate();
      const isApiServer = subject?.CN === 'kube-apiserver' || subjectaltname.includes('DNS:kubernetes.default');
      resolve({ ends: new Date(ends).toISOString(), isApiServer });
    });
  }).finally(() => socket.destroy());
}
