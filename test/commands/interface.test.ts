import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { packageRoot } from '../../src/model/package-root.js';
import { read } from '../support/files.js';
import { KPLAN, kplan, kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { scratch } from '../support/scratch.js';

test('the commands and flags are the released ones: add to this snapshot, and never take from it', async () => {
  const lines = Object.entries(COMMANDS).flatMap(([id, { flags, args }]) => [
    ...Object.keys(args).map((name) => `${id} <${name}>`),
    ...Object.entries<any>({ ...flags }).map(([name, { char, type, multiple, options }]) =>
      [id, `--${name}`, char && `-${char}`, type === 'option' && (options?.join('|') ?? 'VALUE'), multiple && '...']
        .filter(Boolean)
        .join(' '),
    ),
  ]);
  await expect(`${lines.sort().join('\n')}\n`).toMatchFileSnapshot('../fixtures/released/flags.txt');
});

function fieldsOf(schema: any, path: string): string[] {
  const inner = [
    ...Object.entries<any>(schema.properties ?? {}).flatMap(([name, field]) =>
      fieldsOf(field, `${path}.${name}${schema.required?.includes(name) ? '' : '?'}`),
    ),
    ...[schema.items ?? []].flat().flatMap((item) => fieldsOf(item, `${path}[]`)),
    ...(schema.additionalProperties ? fieldsOf(schema.additionalProperties, `${path}.*`) : []),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((choice: unknown) => fieldsOf(choice, path)),
  ];
  return inner.length > 0
    ? inner
    : (schema.enum ?? [schema.const ?? schema.type ?? 'any']).map((kind: string) => `${path} ${kind}`);
}

test('the JSON fields are the released ones: add to this snapshot, and never take from it', async () => {
  const lines = readdirSync(join(packageRoot, 'schemas')).flatMap((file) =>
    fieldsOf(JSON.parse(read(packageRoot, `schemas/${file}`)), file.split('.')[0]!),
  );
  await expect(`${[...new Set(lines)].sort().join('\n')}\n`).toMatchFileSnapshot('../fixtures/released/fields.txt');
});

test.each(Object.keys(COMMANDS))('%s has help with examples', (id) => {
  const { status, stdout } = kplan(scratch(), [...id.split(':'), '--help']);
  expect(status).toBe(0);
  expect(stdout).toMatch(new RegExp(`EXAMPLES?\\n[^]*kplan ${id.replace(':', ' ')}`));
});

test.each([
  [['pth'], 'Did you mean path?'],
  [['catalog', 'snyc'], 'Did you mean catalog sync?'],
  [['path', '--form-tag', 'v2.28.1'], 'Did you mean --from-tag?'],
  [['apply', '--dryrun'], 'Did you mean --dry-run?'],
  [['path', '--format', 'xml'], 'terminal, markdown, json'],
  [['path', '--patch', '--to', '1.33'], '--patch'],
  [['path', '--to'], '--to'],
])('%j is exit 2 with a hint', (args, hint) => {
  const { status, stdout, stderr } = kplan(scratch(), args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(hint);
});

test('a usage error under --json is JSON', () => {
  expect(kplanJson(scratch(), ['path', '--nope']).json.error.code).toBe('usage');
});

test('a closed pipe ends quietly', () => {
  const pipeline = '"$0" "$1" path --from-tag v2.12.0 --from 1.16.3 --json | true';
  const { stderr } = spawnSync('sh', ['-c', pipeline, process.execPath, KPLAN], { cwd: scratch(), encoding: 'utf8' });
  expect(stderr).toBe('');
});

test('a slow reader gets all of an output that is larger than a pipe holds', () => {
  const pipeline = '"$0" "$1" path --from-tag v2.12.0 --from 1.16.3 --json | (sleep 1; cat)';
  const { stdout } = spawnSync('sh', ['-c', pipeline, process.execPath, KPLAN], { cwd: scratch(), encoding: 'utf8' });
  expect(stdout.length).toBeGreaterThan(65_536);
  expect(JSON.parse(stdout).from.tag).toBe('v2.12.0');
});

test("a command's help lists the commands below it", () => {
  expect(kplan(scratch(), ['runbook', '--help']).stdout).toMatch(/COMMANDS\n +runbook check/);
});

test.skipIf(process.getuid?.() !== 0 || !findProgram('setpriv'))(
  'it runs under a user id with no name and no home, as in a container',
  () => {
    const nameless = ['--reuid=4242', '--inh-caps=+dac_override', '--ambient-caps=+dac_override'];
    const args = [...nameless, process.execPath, KPLAN, 'path', '--from-tag', 'v2.30.0'];
    const { status, stderr } = spawnSync(findProgram('setpriv')!, args, { cwd: scratch(), env: {}, encoding: 'utf8' });
    expect([status, stderr]).toEqual([0, '']);
  },
);

test('a plan fits 80 columns, with no colour in a pipe', () => {
  const { stdout } = kplan(scratch(), ['path', '--from-tag', 'v2.12.0', '--from', '1.16.3', '--verbose'], {
    env: { FORCE_COLOR: '1' },
  });
  expect(stdout.split('\n').filter((line) => line.length > 80 || line.includes('\x1b'))).toEqual([]);
});

describe('completion', () => {
  test.skipIf(!findProgram('bash')).each([
    ['pa', 'path'],
    ['catalog s', 'show sync'],
    ['path --from-', '--from-tag'],
    ['path -i x --format m', 'markdown'],
  ])('in Bash, "%s" gives "%s"', (typed, offered) => {
    const script = kplan(scratch(), ['completion', 'bash']).stdout;
    const ask = `COMP_WORDS=(kplan ${typed}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _kplan; echo "\${COMPREPLY[*]}"`;
    expect(execFileSync('bash', ['-c', `${script}\n${ask}`], { encoding: 'utf8' }).trim()).toBe(offered);
  });

  test.skipIf(!findProgram('fish'))('in fish', () => {
    const script = kplan(scratch(), ['completion', 'fish']).stdout;
    expect(
      execFileSync('fish', ['--no-config', '-c', `${script}\ncomplete -C 'kplan path --from-'`], {
        encoding: 'utf8',
      }).trim(),
    ).toBe('--from-tag');
  });
});
