import { notChecked, type NotChecked } from '../../../findings/finding.js';
import { findRemovedApi, OWN_REQUEST } from '../../../live/apis/removed.js';
import { describeInput, readChunks } from '../../../live/input.js';
import { hasCode } from '../../../model/errors.js';
import { parseJson } from '../../../model/json.js';
import { plural } from '../../../model/words.js';
import type { ApiEvidence, ApiUse } from './use.js';

interface AuditEvent {
  kind?: string;
  stage?: string;
  requestURI?: string;
  userAgent?: string;
  requestReceivedTimestamp?: string;
  user?: { username?: string };
  objectRef?: { apiGroup?: string; apiVersion?: string; resource?: string; namespace?: string };
  items?: AuditEvent[];
}

// These three bound the memory, whatever the log holds.
const MOST_LINE_BYTES = 32 << 20;
const MOST_CLIENTS = 10_000;
const MOST_NAME_LENGTH = 300;

const STAGES = ['RequestReceived', 'ResponseStarted'];
const OTHERS = { user: '(other clients)', userAgent: '' };

const CONTROL_PLANE_USER =
  /^system:(apiserver|kube-(controller-manager|scheduler|proxy)|node:.*|serviceaccount:kube-system:(generic-garbage-collector|resourcequota-controller|namespace-controller))$/;
const CONTROL_PLANE_AGENT = /^(kube-(apiserver|controller-manager|scheduler|proxy)|kubelet)\//;

/** The run replaces these callers together with the API. */
function isControlPlane(user: string, userAgent: string): boolean {
  return CONTROL_PLANE_USER.test(user) || (user.startsWith('system:') && CONTROL_PLANE_AGENT.test(userAgent));
}

/** Undefined stands for a line that is too long to keep. */
async function forEachLine(path: string, take: (line: string | undefined) => void): Promise<void> {
  let pending: Buffer[] = [];
  let size = 0;
  const finish = (last: Buffer): void => {
    take(size > MOST_LINE_BYTES ? undefined : (size === 0 ? last : Buffer.concat([...pending, last])).toString());
    pending = [];
    size = 0;
  };
  for await (const chunk of readChunks(path)) {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end !== -1; end = chunk.indexOf(0x0a, (start = end + 1))) {
      finish(chunk.subarray(start, end));
    }
    size += chunk.length - start;
    if (size <= MOST_LINE_BYTES) pending.push(chunk.subarray(start));
  }
  finish(Buffer.alloc(0));
}

/** A request is logged once for each stage that the policy keeps, so the fullest stage counts the requests. */
interface Tally {
  use: ApiUse;
  byStage: Map<number, number>;
}

class Callers {
  readonly #tallies = new Map<string, Tally>();

  /** Matches on `objectRef`: the `k8s.io/deprecated` annotation misses refusals, open watches and calls that fail. */
  add({ objectRef, user: account, userAgent: agent, stage, requestURI, requestReceivedTimestamp }: AuditEvent): void {
    const api = objectRef && findRemovedApi(`${objectRef.apiGroup}/${objectRef.apiVersion}`, objectRef.resource ?? '');
    if (!api || requestURI?.includes(`&${OWN_REQUEST}`)) return;
    const [user = '', userAgent = '', namespace] = [account?.username, agent, objectRef.namespace].map((text) =>
      text?.slice(0, MOST_NAME_LENGTH),
    );
    if (isControlPlane(user, userAgent)) return;

    let caller: Pick<ApiUse, 'client' | 'namespace'> = { client: { user, userAgent }, namespace };
    const keyOf = (): string => JSON.stringify([api.apiVersion, api.kind, caller]);
    if (this.#tallies.size >= MOST_CLIENTS && !this.#tallies.has(keyOf())) caller = { client: OTHERS };
    const key = keyOf();
    const tally: Tally = this.#tallies.get(key) ?? { use: { api, source: 'audit-log', ...caller }, byStage: new Map() };
    this.#tallies.set(key, tally);
    const index = STAGES.indexOf(stage ?? '');
    tally.byStage.set(index, (tally.byStage.get(index) ?? 0) + 1);
    const time = requestReceivedTimestamp?.slice(0, 40);
    if (time && time > (tally.use.lastCall ?? '')) tally.use.lastCall = time;
  }

  uses(): ApiUse[] {
    return [...this.#tallies.values()].map(({ use, byStage }) => ({ ...use, calls: Math.max(...byStage.values()) }));
  }
}

function isAuditEvent(event: AuditEvent | undefined): event is AuditEvent {
  if (!event?.requestURI && !event?.objectRef && !event?.stage) return false;
  const { requestURI, userAgent, requestReceivedTimestamp, user, objectRef } = event;
  const texts = [
    requestURI,
    userAgent,
    requestReceivedTimestamp,
    user?.username,
    objectRef?.resource,
    objectRef?.namespace,
  ];
  return texts.every((text) => typeof (text ?? '') === 'string');
}

async function readAuditLog(path: string, callers: Callers): Promise<NotChecked[]> {
  const file = describeInput(path);
  const problems: string[] = [];
  let events = 0;
  let damaged = 0;
  try {
    await forEachLine(path, (line) => {
      if (line?.trim() === '') return;
      const entry = parseJson(line ?? '') as AuditEvent | AuditEvent[] | undefined;
      // A webhook back end is sent lists of events, and some tools export an array.
      const listed = Array.isArray(entry) ? entry : entry?.kind === 'EventList' ? (entry.items ?? []) : [entry];
      if (!Array.isArray(listed) || !listed.every(isAuditEvent)) {
        damaged++;
        return;
      }
      for (const event of listed) callers.add(event);
      events += listed.length;
    });
  } catch (error) {
    if (!hasCode(error, 'damaged-archive')) throw error;
    problems.push(`The end of ${file}, which is cut short or damaged.`);
  }
  if (damaged > 0) problems.push(`${plural(damaged, 'damaged line')} in ${file}, beside ${plural(events, 'event')}.`);
  if (events === 0) problems.push(`Callers in ${file}, which holds no audit events in JSON.`);
  return problems.map((message) => notChecked('audit-log-damaged', message, true));
}

/** Who called removed APIs, by user, user agent and namespace. */
export async function readAuditLogs(paths: readonly string[]): Promise<ApiEvidence> {
  const callers = new Callers();
  const gaps: NotChecked[] = [];
  for (const path of new Set(paths)) gaps.push(...(await readAuditLog(path, callers)));
  return { uses: callers.uses(), notChecked: gaps };
}
