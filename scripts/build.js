import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE, NEVER_LOADED, root } from './bundle-options.js';

rmSync(join(root, 'dist'), { recursive: true, force: true });

// What every plan needs is bundled. The rest stays outside, and is loaded by the commands that use it.
const NOT_BUNDLED = ['js-yaml', 'luxon', 'undici', 'fflate', 'ae-cvss-calculator'];
const fullZodOutside = {
  name: 'full-zod-outside',
  setup: ({ onResolve }) => onResolve({ filter: /^zod$/ }, () => ({ external: true })),
};

await build({
  ...BUNDLE,
  entryPoints: ['src/commands/main.ts'],
  outfile: 'dist/kplan.cjs',
  external: [...NOT_BUNDLED, ...NEVER_LOADED],
  plugins: [fullZodOutside],
  // bin/bundle.js calls this function. To wrap the text there would copy all of it at every start.
  banner: { js: '(function (module, require, __filename) {' },
  footer: { js: '})' },
});

// V8 compiles a function when it is first called, so the bytecode is saved after a plan has been made.
const example = mkdtempSync(join(tmpdir(), 'kplan-build-'));
try {
  cpSync(join(root, 'docs/example'), example, { recursive: true });
  const warmUp = `const bundle = require(process.argv[1]);
    bundle.main(['path', '--cluster', 'prod']).then(() => { bundle.saveBytecode(); process.exitCode = 0; });`;
  execFileSync(process.execPath, ['-e', warmUp, join(root, 'bin/bundle.js')], {
    cwd: example,
    env: { ...process.env, HOME: example, SHELL: 'sh' },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
} finally {
  rmSync(example, { recursive: true });
}
