import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });

// Bundling halves start-up, and splitting keeps each command's libraries out of the others' way.
await build({
  absWorkingDir: root,
  entryPoints: { main: 'src/commands/main.ts', commands: 'src/commands/index.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  minifySyntax: true,
  minifyWhitespace: true,
  // write-file-atomic names its temporary files after it.
  define: { __filename: 'import.meta.filename' },
  external: ['typescript', 'tsx', 'ts-node'],
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
