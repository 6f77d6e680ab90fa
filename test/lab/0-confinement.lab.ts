import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CHECKOUT, KIT, LAB, REPOSITORY, WORK } from './layout.js';
import { remove, run } from './programs.js';
import { Lab } from './rig/lab.js';

async function labWithoutNodes(): Promise<Lab> {
  const lab = await Lab.open();
  onTestFinished(() => lab.close());
  mkdirSync(REPOSITORY, { recursive: true });
  return lab;
}

test('the controller is nobody, cannot gain privileges, and writes only its own folder', async () => {
  const lab = await labWithoutNodes();
  const outside = join(LAB, 'open-to-all');
  mkdirSync(outside, { recursive: true });
  onTestFinished(() => remove(outside));
  chmodSync(outside, 0o777);

  expect(await lab.run('id', '--user', '--name')).toBe('nobody\n');
  expect(await lab.run('grep', 'NoNewPrivs', '/proc/self/status')).toBe('NoNewPrivs:\t1\n');
  await lab.run('touch', join(WORK, 'inside'));
  expect((await lab.start(['touch', join(outside, 'file')]).ended).output).toContain('Read-only file system');
  expect(readdirSync(outside)).toEqual([]);
});

test('the network has no route out, and does not reach a port of this machine', async () => {
  const lab = await labWithoutNodes();
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;

  expect(JSON.parse(await lab.run('ip', '-json', 'route'))).toMatchObject([{ dst: '192.0.2.0/24', dev: 'lab' }]);
  expect((await lab.start(['bash', '-c', `: >/dev/tcp/127.0.0.1/${port}`]).ended).output).toContain('refused');
});

test("the controller runs nothing outside the lab's network", () => {
  const file = join(WORK, 'ran-outside');
  const { stderr } = spawnSync(join(KIT, 'controller/confine'), [WORK, 'touch', file], { encoding: 'utf8' });
  expect(stderr).toBe("This is not the lab's network.\n");
  expect(existsSync(file)).toBe(false);
});

test.for(['SIGINT', 'SIGKILL'] as const)(
  '%s to the process that opened the lab ends all that runs in it',
  async (signal) => {
    mkdirSync(REPOSITORY, { recursive: true });
    const script = `
    const { Lab } = await import(${JSON.stringify(join(KIT, 'rig/lab.ts'))});
    const lab = await Lab.open();
    lab.start(['setsid', 'sleep', 'infinity']);
    console.log(await lab.run('readlink', '/proc/self/ns/net'));`;
    const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script], { cwd: CHECKOUT });
    onTestFinished(() => void owner.kill('SIGKILL'));
    const [printed] = (await once(owner.stdout, 'data')) as [Buffer];
    const namespace = /\d+/.exec(printed.toString())![0];
    const inside = (): string[] =>
      run(['ps', '-e', '-o', 'netns=,comm='])
        .split('\n')
        .flatMap((line) => (line.trim().startsWith(`${namespace} `) ? line.trim().split(/ +/)[1]! : []));
    await expect.poll(inside, { timeout: 60_000, interval: 500 }).toContain('sleep');

    owner.kill(signal);
    await expect.poll(inside, { timeout: 60_000, interval: 500 }).toEqual([]);
  },
);
