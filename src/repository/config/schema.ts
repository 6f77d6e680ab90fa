import * as z from 'zod/mini';
import { didYouMean } from '../../model/did-you-mean.js';
import { DISTRIBUTION_CHOICES, readSystem } from '../../model/distributions.js';
import { withoutV } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { ARCHITECTURE_CHOICES, readArchitectures } from '../../model/architectures.js';
import type { Cluster } from '../cluster.js';
import {
  readDate,
  readDays,
  readDuration,
  readMoment,
  readNameAtVersion,
  readTime,
  readTimezone,
} from './typed-values.js';

// kplan reads every scalar as text, so that 1.30 stays 1.30. An editor sees numbers.
const scalar = z.union([z.string(), z.number()], { error: 'must be a single value.' });

function typed<T>(read: (text: string) => T | undefined, fix: string | ((text: string) => string)): z.ZodMiniType<T> {
  const convert = z.transform((input: string | number, context): T => {
    const value = read(String(input));
    if (value !== undefined) return value;
    const message = `cannot be "${input}". ${typeof fix === 'string' ? fix : fix(String(input))}`;
    context.issues.push({ code: 'custom', message, input });
    return z.NEVER;
  });
  return z.pipe(scalar, convert);
}

function section<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape);
  const choices = listWords(keys, 20);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return `must be a map with the keys ${choices}.`;
      return `is not a key that kplan knows.${didYouMean(issue.keys[0] ?? '', keys) || ` The keys here are ${choices}.`}`;
    },
  });
}

function list<T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[]> {
  return z.array(item, { error: 'must be a list: start each item with a dash.' });
}

function oneOrMore<T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[]> {
  const many = z.transform((input: T) => [input]);
  return z.union([z.array(item), z.pipe(item, many)]);
}

function flat<T>(item: z.ZodMiniType<T[]>): z.ZodMiniType<T[]> {
  const merge = z.transform((items: T[][]) => [...new Set(items.flat())]);
  return z.pipe(oneOrMore(item), merge);
}

function optional<T>(schema: z.ZodMiniType<T>, description: string): z.ZodMiniOptional<z.ZodMiniType<T>> {
  return z.optional(schema).register(z.globalRegistry, { description });
}

function wholeNumber(least: number): z.ZodMiniType<number> {
  const read = (input: string): number | undefined => (/^\d{1,9}$/.test(input) && +input >= least ? +input : undefined);
  return typed(read, `Write a whole number, ${least} or more.`);
}

function readTarget(input: string): Cluster['target'] {
  const words = input.trim().split(/[\s/,]+/);
  const tag = words.find((word) => /^[vV]?2\.\d+(?:\.\d+)?$|^master$|^release-2\.\d+$/.test(word));
  const version = words.find((word) => /^[vV]?1\.\d+(?:\.\d+)?$/.test(word));
  if (words.some((word) => word !== tag && word !== version)) return undefined;
  return {
    ...(tag && { tag: /^(?:master|release)/.test(tag) ? tag : `v${withoutV(tag)}` }),
    ...(version && { kubeVersion: withoutV(version) }),
  };
}

const text = typed((input) => (input.trim() === '' ? undefined : input), 'Give it a value.');
const date = typed(readDate, 'Write the day as 2027-03-01.');
const time = typed(readTime, 'Write the time as 20:00 or 8pm.');
const duration = typed(readDuration, 'Write a number and a unit, such as 7d, 2 weeks or 1h 30m.');
const days = typed(readDays, (input) => {
  const names = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
  return `Write days as tue, mon-fri or weekends.${didYouMean(input.slice(0, 3), names)}`;
});
const timezone = typed(readTimezone, (input) => {
  return `Write a zone name, such as Europe/Berlin or UTC.${didYouMean(input, Intl.supportedValuesOf('timeZone'))}`;
});
const kubespray = typed(
  (input) => (/^(?:[vV]?\d+\.\d+\.\d+|master|[\da-f]{7,64})$/.test(input) ? input : undefined),
  'Write the whole tag, such as v2.29.1, or a commit.',
);
const os = typed(
  readSystem,
  `Write the system and its release, such as Ubuntu 24.04 or Rocky 9. kplan knows ${DISTRIBUTION_CHOICES}.`,
);
const targetPart = (part: 'tag' | 'kubeVersion', example: string): z.ZodMiniOptional<z.ZodMiniType<string>> =>
  z.optional(typed((input) => readTarget(input)?.[part], `Write it as ${example}.`));
const target = z.union([
  section({ tag: targetPart('tag', 'v2.30.0 or v2.30'), kubeVersion: targetPart('kubeVersion', '1.33 or 1.33.5') }),
  typed(readTarget, 'Write a Kubernetes version (1.33), a Kubespray tag (v2.30.0), or both.'),
]);
const estimate = z.union([
  section({ perRun: z.optional(duration), base: z.optional(duration), perBatch: z.optional(duration) }),
  z.pipe(
    duration,
    z.transform((perRun: number) => ({ perRun })),
  ),
]);

const addonVersion = typed(
  (input) => (/^[vV]?\d+\.\d+[\w.+-]*$/.test(input) ? withoutV(input) : undefined),
  'Write its version, such as 1.15.3.',
);
const addons = z.union([
  z.array(
    z.union([section({ name: text, version: addonVersion }), typed(readNameAtVersion, 'Write it as rook@1.15.3.')]),
  ),
  z.pipe(
    z.record(z.string(), addonVersion),
    z.transform((versions: Record<string, string>) =>
      Object.entries(versions).map(([name, version]) => ({ name, version })),
    ),
  ),
]);

const windows = oneOrMore(
  section({
    days: optional(flat(days), 'The days on which it starts. Every day, if left out.'),
    start: time,
    end: time,
    timezone: z.optional(timezone),
  }),
);

const freezes = oneOrMore(section({ from: date, to: date, reason: z.optional(text) }));

const cluster = section({
  name: text,
  inventory: oneOrMore(text),
  kubespray: optional(kubespray, 'Its own pin, which outranks one that clusters share.'),
  target: optional(target, 'Where plans lead: a Kubernetes version, a Kubespray tag, or both.'),
  arch: optional(flat(typed(readArchitectures, `Write ${ARCHITECTURE_CHOICES}.`)), "The nodes' architectures."),
  os: optional(os, "The nodes' operating system and its release."),
  extraVars: optional(z.union([oneOrMore(text), z.record(z.string(), z.unknown())]), 'What -e gets.'),
  ansibleArgs: optional(oneOrMore(text), 'More arguments for ansible-playbook.'),
  context: optional(text, 'The kubectl context.'),
  owner: optional(text, 'Who gets the notice of a run.'),
  wave: optional(wholeNumber(0), 'Lower waves upgrade first.'),
  windows: optional(windows, "Maintenance windows that replace the fleet's."),
  timezone: optional(timezone, 'The zone of its windows.'),
  duration: optional(estimate, 'How long a run takes.'),
  addons: optional(addons, 'What is installed apart from Kubespray, with the version of each.'),
  nextRun: optional(
    typed(readMoment, 'Write it as 2027-03-01 or 2027-03-01 20:00.'),
    'The day, or the day and time, of its next run.',
  ),
  notice: optional(duration, "Its lead time, which replaces the fleet's."),
  freezes: optional(freezes, "Its own freezes, beside the fleet's. Both days are included."),
  replaces: optional(text, 'The cluster that it is a rebuild of. The two may share no host or address.'),
});

const waiver = section({ code: text, cluster: z.optional(text), reason: text, until: z.optional(date) });

const schedule = section({
  timezone: optional(timezone, 'The zone of windows and freezes, such as Europe/Berlin.'),
  windows: optional(windows, 'When runs may take place.'),
  freezes: optional(freezes, 'Both days are included.'),
  soak: optional(duration, 'The wait between runs, and between waves.'),
  concurrency: optional(wholeNumber(1), 'How many clusters may upgrade at once.'),
  minimumReleaseAge: optional(duration, 'How old a release must be before it is used.'),
  notice: optional(duration, 'The lead time: no new or moved slot comes sooner.'),
});

export const configSchema = section({
  version: optional(wholeNumber(1), 'The format version: 1.'),
  kubespray: optional(kubespray, 'The pin of every cluster that has none of its own.'),
  clusters: optional(list(cluster), 'Without it, clusters are discovered.'),
  os: optional(os, 'The operating system of every cluster that names none.'),
  addons: optional(addons, 'The add-ons that every cluster has.'),
  waivers: optional(list(waiver), 'Blockers that someone has decided to accept.'),
  schedule: z.optional(schedule),
  duration: optional(estimate, 'How long a run takes.'),
});

export type WrittenConfig = z.output<typeof configSchema>;
export type WrittenCluster = z.output<typeof cluster>;
export type WrittenWindows = z.output<typeof windows>;
