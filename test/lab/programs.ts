import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Runs a program on this machine, and gives its output. It throws if the program fails. */
export function run(command: readonly [string, ...string[]], cwd?: string): string {
  const [program, ...args] = command;
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], maxBuffer: 1 << 28 });
}

export function say(message: string): void {
  process.stderr.write(`${new Date().toISOString().slice(11, 19)} lab: ${message}\n`);
}

export function put(path: string, content: string | Buffer, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** Makes `folder` unless it was made from the same `recipe`. What an interrupted attempt has left is removed first. */
export function makeOnce(folder: string, recipe: string, make: () => void): void {
  const stamp = `${folder}/.made-${createHash('sha256').update(recipe).digest('hex').slice(0, 16)}`;
  if (existsSync(stamp)) return;
  say(`making ${folder}`);
  remove(folder);
  mkdirSync(dirname(folder), { recursive: true });
  make();
  put(stamp, '');
}

export async function waitUntil(what: string, isDone: () => Promise<boolean>, seconds = 900): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s in vain until ${what}.`);
    await sleep(3000);
  }
}
