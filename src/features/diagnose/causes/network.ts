import { type Asked, phraseFor, type Phrases, type Rule } from './cause.js';

export const NOT_THERE = 'the server does not have it';

/** Why a server did not give what it was asked for, in the words of Python, Go, curl and the package managers. */
const SERVER_FAULTS: Phrases = [
  [/no match for platform|no matching manifest/, "there is none for the node's architecture"],
  [
    /404 +Not Found|(?:error|status|code)\W{1,3}404\b|: not found\W*$|manifest unknown|manifest for \S+ not found|repository does not exist|name unknown|NotFound/im,
    NOT_THERE,
  ],
  [/HTTP Error 429|toomanyrequests|Too Many Requests|rate limit/i, 'the server limits the number of requests'],
  [/proxyconnect|Tunnel connection failed|Proxy Authentication|connect to proxy/i, 'the proxy does not pass it on'],
  [
    /(?:error|status|code)\W{1,3}40[13]\b|unauthorized|forbidden|access (?:\w+ ){0,5}denied|^denied|no basic auth|authorization failed/im,
    'the server refuses access',
  ],
  [/gave HTTP response to HTTPS client|WRONG_VERSION_NUMBER/, 'the server speaks HTTP, and was asked over HTTPS'],
  [
    /x509|CERTIFICATE_VERIFY_FAILED|certificate (?:verif\w+ failed|problem|has expired)|Failed to validate the SSL/i,
    "the server's certificate is not trusted",
  ],
  [
    /no such host|name resolution|Name or service not known|server misbehaving|lookup \S+ on |failure resolving|n't resolve host|not resolve /i,
    "the server's name does not resolve",
  ],
  [/reset by peer|\bEOF\b|IncompleteRead|Remote end closed/, 'the connection broke off'],
  [
    /timed out|timeout|deadline exceeded|refused|unreachable|no route to host|request canceled|Cannot assign requested address/i,
    'the server cannot be reached',
  ],
  [/HTTP Error 5\d\d|\b50[0234] (?:Internal|Bad Gateway|Service|Gateway)/, 'the server has an error of its own'],
];

export const CHECK_THE_WAY = "Check the node's way to that server: DNS, proxy, certificate and credentials.";

export function serverFault({ stop }: Asked): string | undefined {
  return phraseFor(stop.text.errors, SERVER_FAULTS);
}

/** `what` with the server's fault, where the error names one. */
export function withServerFault(what: string, why: string | undefined): string {
  return `${what}${why ? `: ${why}` : ''}.`;
}

const NO_ANSWERS: Phrases = [
  [/server gave HTTP response to HTTPS client/, 'What listens at that address speaks plain HTTP.'],
  [/proxyconnect/, 'The request went to a proxy: add the address to no_proxy.'],
  [/lookup \S+(?: on \S+)?: (?:no such host|server misbehaving)/, 'Its name does not resolve.'],
  [
    /no route to host|network is unreachable/,
    'There is no route to ADDRESS: that host is down, or a firewall rejects the port.',
  ],
  [
    /dial tcp \S+ i\/o timeout|canceled while waiting for connection/,
    'ADDRESS does not answer: a firewall may drop the port, or the address is wrong.',
  ],
  [/dial tcp .*connection refused|server \S+ was refused/, 'Nothing listens on ADDRESS. This log does not show why.'],
];

/** What a program's own attempt to connect shows, which it often logs as a mere warning. */
export function whyNoAnswer({ stop: { text } }: Asked): string {
  // kubeadm's checks warn of other servers, such as a registry.
  const lines = text.all.split('\n').filter((line) => !line.startsWith('[WARNING '));
  const why = phraseFor(lines.join('\n'), NO_ANSWERS);
  const line = lines.find((each) => phraseFor(each, NO_ANSWERS) === why) ?? '';
  const address = /(?:dial tcp|server) (\S+:\d+)/.exec(line)?.[1] ?? /https?:\/\/([\w.:-]+)/.exec(line)?.[1];
  return why?.replace('ADDRESS', () => address ?? 'that address') ?? 'This log does not show why.';
}

/** For a server that no other rule knows. */
export const NETWORK_RULES: readonly Rule[] = [
  {
    code: 'server-unreachable',
    error: /Timeout when waiting for (\S+:\d+)$/m,
    say: ([, address], { host }) => ({
      message: `${host} got no answer from ${address} in time. This log does not show why.`,
      isSymptom: true,
    }),
  },
  {
    code: 'server-unreachable',
    error:
      /dial (?:tcp|udp)[ :]|urlopen error|TLS handshake timeout|curl: \((?:6|7|28|35|56|60)\)|Name or service not known|failure in name resolution|Could not resolve host|Failed to establish a new connection|No route to host|Network is unreachable/i,
    say: (_, asked) => {
      const [, ...names] = /https?:\/\/([\w.:-]+)|dial \w+ (\S+:\d+)/.exec(asked.stop.text.errors) ?? [];
      return {
        message: withServerFault(
          `${asked.host} got no good answer from ${names.find(Boolean) ?? 'a server'}`,
          serverFault(asked),
        ),
        remedy: CHECK_THE_WAY,
        isSymptom: true,
      };
    },
  },
];
