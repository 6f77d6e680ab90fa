import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { GIT_ENV } from './files.js';

export const KPLAN = join(packageRoot, 'bin/kplan.js');
export const FIXTURES = join(packageRoot, 'test/fixtures');

/** Runs the built command line, away from the user's synced catalog and Ansible settings. */
export function kplan(cwd: string, args: string[], options: { env?: NodeJS.ProcessEnv; input?: string } = {}) {
  const env = { ...process.env, ...GIT_ENV, KPLAN_DATA_DIR: join(tmpdir(), 'kplan-test-no-data') };
  const { status, stdout, stderr } = spawnSync(process.execPath, [KPLAN, ...args], {
    cwd,
    env: { ...env, ...options.env },
    input: options.input,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return { status, stdout, stderr };
}

/** For a test whose own process must go on meanwhile, as a server or a kubelet. */
export function kplanAsync(cwd: string, args: string[], options: { env?: NodeJS.ProcessEnv } = {}) {
  const env = { ...process.env, ...GIT_ENV, KPLAN_DATA_DIR: join(tmpdir(), 'kplan-test-no-data'), ...options.env };
  return new Promise<{ stdout: string; stderr: string }>((resolve) =>
    execFile(process.execPath, [KPLAN, ...args], { cwd, env }, (_, stdout, stderr) => resolve({ stdout, stderr })),
  );
}

/** Runs with `--json`, and holds the result against the schema that ships for the command. */
export function kplanJson(cwd: string, args: string[], options: Parameters<typeof kplan>[2] = {}) {
  const words = args[0] === 'catalog' ? 2 : 1;
  const result = kplan(cwd, args.toSpliced(words, 0, '--json'), options);
  const json = JSON.parse(result.stdout);
  const schema = json.error ? 'error' : args.slice(0, words).join('-');
  const ajv = new Ajv({ strict: false, validateFormats: false });
  ajv.validate(JSON.parse(readFileSync(join(packageRoot, `schemas/${schema}.schema.json`), 'utf8')), json);
  expect(ajv.errors).toBeNull();
  return { ...result, json };
}
