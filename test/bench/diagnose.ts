import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../src/model/package-root.js';
import { inventory, STATES } from '../diagnose/model.js';
import { write } from '../support/files.js';

// `npx tsx test/bench/diagnose.ts`, after a build. CPU time and peak memory hold on a busy machine too.

const REPORT = `process.on('exit', () => require('node:fs').writeFileSync('usage', JSON.stringify(process.resourceUsage())));`;
const RESULT = { changed: false, cmd: ['/usr/bin/true'], rc: 0, stdout: 'a line of output\n'.repeat(12) };
const STAMP = 'Saturday 02 January 2027  12:28:07 +0000 (0:00:00.047)       0:00:23.366 ******\n';
const FAILURE = `fatal: [w0]: FAILED! => ${JSON.stringify({ stderr: 'error: it went wrong\n'.repeat(2400) })}\n`;

const hostsOf = (count: number) => Array.from({ length: count }, (_, at) => `w${at}`);
const task = (at: number, hosts: string[], result: (host: string) => string) =>
  `${STAMP}\nTASK [kubernetes/node : Task ${at}] ****\n${hosts.map(result).join('')}`;

/** Each gives one piece of a log, for these hosts. */
const SHAPES: Record<string, (at: number, hosts: string[]) => string> = {
  '-v': (at, hosts) => task(at, hosts, (host) => `ok: [${host}] => ${JSON.stringify(RESULT)}\n`),
  '-vvv in colour, from CI': (at, hosts) =>
    task(
      at,
      hosts,
      (host) => `<${host}> SSH: EXEC ssh -C\nok: [${host}] => ${JSON.stringify(RESULT, undefined, 4)}\n`,
    ).replace(/^.+/gm, '2027-01-02T12:28:07.1234567Z \x1b[0;32m$&\x1b[0m'),
  'failures of 50 KB': (at, hosts) => task(at, hosts, (host) => FAILURE.replace('w0', host)),
  'one line': (at) => (at === 0 ? 'ok: [w0] => ' : 'x'.repeat(1 << 22)),
};

function measure(folder: string, args: string[]) {
  const argv = ['--require', './usage.cjs', join(packageRoot, 'bin/kplan.js'), ...args, ...STATES];
  const { status, stderr } = spawnSync(process.execPath, argv, { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0 && status !== 1) throw new Error(String(stderr));
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(folder, 'usage'), 'utf8'));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

/** `diagnose` on a failed log of this size, beside `path` on the same inventory. Each is the median of the runs. */
export function benchDiagnose(shape: string, bytes: number, hostCount: number, runs = 1) {
  const folder = mkdtempSync(join(tmpdir(), 'kplan-bench-'));
  const [log, hosts] = [join(folder, 'log'), hostsOf(hostCount)];
  try {
    write(folder, { ...inventory(hosts), 'usage.cjs': REPORT });
    writeFileSync(log, 'PLAY [Check Ansible version] ***\nPLAY [Finally handle worker upgrades] ***\n');
    for (let [at, size] = [0, 0]; size < bytes; at++) {
      const piece = SHAPES[shape]!(at, hosts);
      appendFileSync(log, piece);
      size += piece.length;
    }
    appendFileSync(log, `\n${task(-1, ['w0'], () => FAILURE)}`);
    const pairs = Array.from({ length: runs }, () => [measure(folder, ['diagnose', 'log']), measure(folder, ['path'])]);
    const [diagnose, path] = [0, 1].map(
      (side) => pairs.map((pair) => pair[side]).sort((a, b) => a.seconds - b.seconds)[runs >> 1],
    );
    return { diagnose, path };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  const cases: [string, number, number, number][] = [
    ['-v', 3e6, 9, 9],
    ['-v', 1e8, 1000, 1],
    ...Object.keys(SHAPES).map((shape): [string, number, number, number] => [shape, 1e9, 1000, 1]),
  ];
  for (const [shape, bytes, hosts, runs] of cases) {
    const { diagnose, path } = benchDiagnose(shape, bytes, hosts, runs);
    const figures = `${diagnose.seconds.toFixed(2)} s of CPU, ${diagnose.megabytes.toFixed(0)} MB; path ${path.seconds.toFixed(2)} s`;
    console.log(`${bytes / 1e6} MB, ${hosts} workers, ${shape}: ${figures}`);
  }
}
