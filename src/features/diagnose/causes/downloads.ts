import { phraseFor, type Rule } from './cause.js';

const WHY: readonly [RegExp, string][] = [
  [
    /HTTP Error 404|\b404\b|: not found$|manifest unknown|repository does not exist|name unknown|NotFound/m,
    'the server does not have it',
  ],
  [/HTTP Error 429|toomanyrequests|Too Many Requests|rate limit/i, 'the server limits the number of requests'],
  [/\b40[13]\b|unauthorized|forbidden|denied|no basic auth|authorization failed/i, 'the server refuses access'],
  [/server gave HTTP response to HTTPS client/, 'the server speaks HTTP, and was asked over HTTPS'],
  [
    /x509|CERTIFICATE_VERIFY_FAILED|certificate verify failed|Failed to validate the SSL/,
    "the server's certificate is not trusted",
  ],
  [
    /no such host|name resolution|Name or service not known|server misbehaving|lookup \S+ on /,
    "the server's name does not resolve",
  ],
  [/no match for platform|no matching manifest/, "there is none for the node's architecture"],
  [/timed out|timeout|refused|unreachable|no route to host|reset by peer/i, 'the server cannot be reached'],
  [/HTTP Error 5\d\d|\b50[0234] /, 'the server has an error of its own'],
];

function remedyFor(why: string | undefined): string {
  return why === 'the server does not have it'
    ? 'Put it on the mirror, or correct its version or address. `kplan downloads --check` lists all that a mirror lacks.'
    : "Check the node's way to that server: DNS, proxy, certificate and credentials.";
}

export const DOWNLOAD_RULES: readonly Rule[] = [
  {
    code: 'checksum-mismatch',
    error: /The checksum for (\S+) did not match|Checksum mismatch/i,
    say: ([, file], { stop }) => ({
      message: `${/^url: (\S+)/m.exec(stop.text.all)?.[1] ?? file ?? 'A download'} does not have the checksum that is expected.`,
      remedy:
        "Check that the address gives this version, and not another file or a proxy's error page. Change the checksum only if the file's publisher confirms it.",
    }),
  },
  {
    code: 'image-pull-failed',
    error: /invalid reference format/,
    say: () => ({
      message: 'The name of an image is not valid.',
      remedy: 'Check the variables that end in _image_repo and _image_tag: no http://, no final slash, and none empty.',
    }),
  },
  {
    code: 'image-pull-failed',
    error:
      /failed to resolve reference \\*"([^"\\]+)|(?:failed to pull|pulling)(?: and unpack)? image \\*"?([\w.:/@-]+[\w])|manifest for (\S+) not found|pull access denied for ([^\s,]+)|Error response from daemon: (?:Get|Head|toomany)|pinging container registry|failed to copy: httpReadSeeker/,
    say: ([, ...images], { stop, host }) => {
      const why = phraseFor(stop.text.errors, WHY);
      const image = images.find(Boolean);
      return {
        message: `${host} could not pull ${image ? `the image ${image}` : 'an image'}${why ? `: ${why}` : ''}.`,
        remedy: remedyFor(why),
        isSymptom: why === undefined,
      };
    },
  },
  {
    code: 'download-failed',
    error: /HTTP Error 304/,
    say: (_, { host }) => ({
      message: `The server says that the copy on ${host} is current (304), which this Kubespray takes for a failure.`,
      remedy: 'Delete that copy from local_release_dir, and from the download cache.',
    }),
  },
  {
    code: 'download-failed',
    task: /Download|fetch|repo key|^$/i,
    error:
      /Request failed|HTTP Error \d+|urlopen error|Connection failure|Failed to (?:download|validate the SSL|connect to)|Download failed|failed to create temporary content file/,
    say: (_, { stop, host }) => {
      const why = phraseFor(stop.text.errors, WHY);
      const url = /^url: (\S+)/m.exec(stop.text.all)?.[1] ?? /https?:\/\/[^\s"']*[\w/]/.exec(stop.text.errors)?.[0];
      if (/\/(?:healthz?|readyz|livez)\b/.test(url ?? '')) return undefined;
      return {
        message: `${host} could not download ${url ?? 'a file'}${why ? `: ${why}` : ''}.`,
        remedy: remedyFor(why),
        isSymptom: why === undefined,
      };
    },
  },
  {
    code: 'download-failed',
    error: /looks like \\*"([^"\\]+)\\*" is not a valid chart repository/,
    say: ([, url], { stop, host }) => {
      const why = phraseFor(stop.text.errors, WHY);
      return {
        message: `${host} could not read the chart repository ${url}${why ? `: ${why}` : ''}.`,
        remedy: remedyFor(undefined),
      };
    },
  },
  {
    code: 'download-failed',
    task: /Download_file \| Download item/i,
    error: /output has been hidden/,
    say: (
      _,
      {
        host,
        stop: {
          task: { role = 'download' },
        },
      },
    ) => ({
      message: `A download${role === 'download' ? '' : ` of the role ${role}`} failed on ${host}. The log does not show its address or why, as Kubespray hides this task's result.`,
      remedy:
        'To see it, add -e \'{"unsafe_show_logs": true}\', which prints secrets too. `kplan downloads --check` asks a mirror for every file.',
      isSymptom: true,
    }),
  },
];
