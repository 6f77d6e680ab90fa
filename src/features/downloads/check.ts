import pMap from 'p-map';
import { finding, type Finding } from '../../findings/finding.js';
import { withoutCredentials } from '../../catalog/remote.js';
import { groupBy } from '../../model/collections.js';
import { unreadable } from '../../model/errors.js';
import { basic } from '../../model/http.js';
import { readBounded } from '../../model/read-file.js';
import { describeState, type State } from '../../model/state.js';
import { listWords, plural } from '../../model/words.js';
import { shown } from './hidden.js';
import { MirrorClient, NoAnswer, refuseWebPage } from './mirror-client.js';
import type { Need } from './needs.js';
import { hostOf, mirrorNameOf } from './registries.js';
import { askRegistry, savedLogins } from './registry-client.js';

export interface CheckOptions {
  timeoutSeconds: number;
  /** Files with the certificates of more authorities. */
  caFiles: readonly string[];
}

type Answer = { status: 'present' } | { status: 'missing' | 'unanswered'; why: string };
export type Answers = ReadonlyMap<Need, Answer>;

const AT_ONCE = 8;

/** Says what is missing, if anything. */
async function askServer(
  client: MirrorClient,
  { address, login, isInsecure }: Extract<Need, { kind: 'file' }>,
): Promise<string | undefined> {
  const headers: Record<string, string> = login ? { authorization: basic(login) } : {};
  let response = await client.ask(address, { method: 'HEAD', headers, isInsecure });
  // Some servers, and addresses that are signed for GET, refuse HEAD.
  if ([403, 405, 501].includes(response.status))
    response = await client.ask(address, { method: 'GET', headers, isInsecure });
  await response.body?.cancel();
  if ([404, 410].includes(response.status)) return 'not there';
  if (!response.ok) throw new NoAnswer(`it answered ${response.status}`);
  refuseWebPage(response);
  return response.headers.get('content-length') === '0' && response.headers.has('last-modified') ? 'empty' : undefined;
}

function readAuthority(file: string): string {
  const text = readBounded(file).toString();
  if (!text.includes('-----BEGIN CERTIFICATE-----')) throw unreadable(file, 'it holds no certificate in PEM');
  return text;
}

function serverOf(need: Need): string {
  return hostOf(withoutCredentials(need.kind === 'file' ? need.address : need.source.api));
}

/** What several runs need is asked for once. */
export async function askMirrors(needs: readonly Need[], { timeoutSeconds, caFiles }: CheckOptions): Promise<Answers> {
  const client = new MirrorClient(
    timeoutSeconds,
    [...caFiles, process.env.SSL_CERT_FILE].flatMap((file) => (file ? readAuthority(file) : [])),
  );
  const logins = needs.some(({ kind }) => kind === 'image') ? savedLogins() : undefined;
  const ask = async (need: Need): Promise<Answer> => {
    try {
      const why = await (need.kind === 'file'
        ? askServer(client, need)
        : askRegistry(
            client,
            { ...need.source, login: need.source.login ?? logins?.get(serverOf(need)) },
            need.architecture,
          ));
      return why === undefined ? { status: 'present' } : { status: 'missing', why };
    } catch (error) {
      if (error instanceof NoAnswer) return { status: 'unanswered', why: error.message };
      throw error;
    }
  };
  const alike = [
    ...groupBy(needs, (need) =>
      need.kind === 'file'
        ? need.address
        : `${mirrorNameOf(need.source)} ${need.source.namespace} ${need.architecture}`,
    ).values(),
  ];
  const answers = await pMap(alike, ([first]) => ask(first), { concurrency: AT_ONCE }).finally(() => client.close());
  return new Map(alike.flatMap((same, at) => same.map((need) => [need, answers[at]!] as const)));
}

export function missingFindings(needs: readonly Need[], answers: Answers, state: State, run: number): Finding[] {
  const missing = new Set(
    needs.flatMap((need) => {
      const answer = answers.get(need);
      return answer?.status === 'missing'
        ? shown(need.address, need.hidden) + (answer.why === 'not there' ? '' : ` (${answer.why})`)
        : [];
    }),
  );
  if (missing.size === 0) return [];
  return [
    finding('mirror-lacks-download', {
      subject: describeState(state),
      message: `The mirror lacks ${plural(missing.size, 'download')} of run ${run}, to ${describeState(state)}: ${listWords([...missing], 4)}.`,
      remedy: '`kplan downloads --format script` writes a script that copies them.',
    }),
  ];
}

export function unansweredFindings(answers: Answers): Finding[] {
  const failures = [...answers].flatMap(([need, answer]) =>
    answer.status === 'unanswered' ? { need, why: shown(answer.why, need.hidden) } : [],
  );
  return [...groupBy(failures, ({ need }) => shown(serverOf(need), need.hidden))].map(([server, all]) => {
    const whys = [...new Set(all.map(({ why }) => why))];
    const count = new Set(all.map(({ need }) => need.address)).size;
    const remedy = /certificate/i.test(whys.join())
      ? "Pass its authority's certificate with --ca-file."
      : /40[13]|login/.test(whys.join())
        ? 'Give the inventory its credentials, or for a registry log in with skopeo, podman or docker.'
        : 'Run the check from a machine that reaches it as the nodes do.';
    return finding('mirror-unanswered', {
      subject: server,
      message: `${server} did not say whether it has ${plural(count, 'download')}: ${listWords(whys, 2)}.`,
      remedy,
    });
  });
}
