import { z } from 'zod';
import { groupBy } from '../../model/collections.js';
import { parseJson } from '../../model/json.js';
import { starOut } from '../../model/secret-shapes.js';
import type { ProbedHost } from './snapshot.js';

// Reads what data/runbook/nodes.yml wrote. A node is not trusted to print what its script says.

const answerSchema = z.object({
  name: z.coerce.string(),
  unreachable: z.union([z.boolean(), z.stringbool()]),
  error: z.string(),
  output: z.string(),
  facts: z.record(z.string(), z.unknown()),
});

const statusSchema = z.tuple([z.object({ Status: z.object({ dbSize: z.number(), leader: z.unknown().optional() }) })]);
const membersSchema = z.object({ members: z.array(z.object({ name: z.string().default('(not started)') })) });
const alarmsSchema = z.object({ alarms: z.array(z.object({ alarm: z.number() })) });

const ALARMS = ['', 'NOSPACE', 'CORRUPT'];
/** etcd's own default. */
const USUAL_QUOTA = 2 * 1024 ** 3;

/** The rest of each line that has this key. */
type Lines = (key: string) => string[];

function matching(lines: readonly string[], pattern: RegExp): string[][] {
  return lines.flatMap((line) => {
    const found = pattern.exec(line);
    return found ? [found.slice(1)] : [];
  });
}

function etcdOf(lines: Lines): ProbedHost['etcd'] {
  if (lines('etcd-quota').length === 0) return undefined;
  const parsed = <Shape>(schema: z.ZodType<Shape>, key: string): Shape | undefined =>
    schema.safeParse(parseJson(lines(key)[0] ?? '')).data;
  const status = parsed(statusSchema, 'etcd-status')?.[0].Status;
  return {
    healthy: Boolean(status?.leader),
    members: parsed(membersSchema, 'etcd-members')?.members.map(({ name }) => name) ?? [],
    alarms: parsed(alarmsSchema, 'etcd-alarms')?.alarms.map(({ alarm }) => ALARMS[alarm] ?? String(alarm)) ?? [],
    size: status?.dbSize,
    quota: Number(/\d+/.exec(lines('etcd-quota')[0]!)?.[0]) || USUAL_QUOTA,
  };
}

function clockOf(lines: Lines): ProbedHost['clock'] {
  const [before, time, after] = ['before', 'time', 'after'].map((key) => Number(lines(key)[0])) as [
    number,
    number,
    number,
  ];
  // Each was cut to a whole second.
  return Number.isFinite(before + time + after) ? [time - after - 1, time - before + 1] : undefined;
}

function shortened(message: string): string {
  return starOut(message).replace(/\s+/g, ' ').trim().slice(0, 200);
}

function failureOf({ unreachable, error, output }: z.infer<typeof answerSchema>, lines: Lines): ProbedHost['failure'] {
  if (lines('end').length > 0 && lines('user')[0] === '0') return undefined;
  const said =
    lines('end').length > 0 ? 'The tasks do not run as root.' : `${error}\n${output.replace(/^kplan .*/gm, '')}`;
  return {
    cause: unreachable ? 'unreachable' : 'not-root',
    message: shortened(said),
  };
}

function hostOf(answer: z.infer<typeof answerSchema>): ProbedHost {
  const byKey = groupBy(answer.output.matchAll(/^kplan (\S+) ?([^\r\n]*)/gm), ([, key]) => key);
  const all: Lines = (key) => byKey.get(key)?.map(([, , rest = '']) => rest.trim()) ?? [];
  const failure = failureOf(answer, all);
  const lines: Lines = failure ? () => [] : all;
  const facts = failure ? {} : answer.facts;
  return {
    name: answer.name,
    failure,
    facts: Object.keys(facts).length > 0 ? facts : undefined,
    moduleError: (!failure && shortened(answer.error)) || undefined,
    cgroupVersion: { cgroup2fs: 2, tmpfs: 1 }[lines('cgroup')[0] ?? ''],
    libc: /^glibc (\d+\.\d+)/.exec(lines('libc')[0] ?? '')?.[1],
    clock: clockOf(lines),
    programs: Object.fromEntries(matching(lines('program'), /^(\w+) .*?(\d+\.\d+\.\d+)/)),
    disks: Object.fromEntries(
      matching(lines('disk'), /^(\w+) (\d+) (\d+) (.+)/).map(([use, size, free, mount]) => [
        use,
        { mount, size: Number(size) * 1024, free: Number(free) * 1024 },
      ]),
    ),
    heldPackages: lines('held'),
    signs: lines('sign'),
    certificates: matching(lines('certificate'), /^(.+) notAfter=(.+ GMT) subject= ?(.*)/)
      .filter(([, ends]) => !Number.isNaN(Date.parse(ends!)))
      .map(([path, ends, subject]) => ({ path: path!, ends: new Date(ends!).toISOString(), subject: subject! })),
    files: Object.fromEntries(
      matching(lines('file'), /^([\da-f]{16})[\da-f]{48} +(.+)/).map(([digest, path]) => [path, digest]),
    ),
    etcd: etcdOf(lines),
  };
}

/** Undefined where the playbook did not write them. */
export function readAnswers(answers: readonly unknown[]): ProbedHost[] | undefined {
  return z.array(answerSchema).safeParse(answers).data?.map(hostOf);
}
