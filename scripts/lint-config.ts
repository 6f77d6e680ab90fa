/** A folder imports only from those before it. */
const LAYERS =
  `model findings git ansible catalog knowledge advisories repository inventory edit hazards route position run plan
  workspace live log render features commands`.split(/\s+/);
const PURE = ['findings', 'ansible', 'knowledge', 'inventory', 'edit', 'hazards', 'route', 'position', 'run', 'plan'];

/** What decides a position, a pin or a write. The parsers elsewhere are long lists of cases by nature. */
const DECIDING = 'repository edit inventory route position run plan workspace features commands'.split(' ');

/** What reads files, starts programs or asks the network, wherever it is. */
const IMPURE = [
  '^node:(fs|child_process|os|process|net|https?)',
  '^simple-git',
  '/(git|repository/write|repository/discovery)/',
  '/(package-root|open|shipped|store|repository|revision|work-tree|commit-tree)\\.js$',
];

function override(folder: string, forbidden: readonly string[], sibling?: string): object {
  const regex = `^(\\.\\./)+(${forbidden.join('|')})/${sibling === undefined ? '' : `|^${sibling}\\w`}`;
  const patterns = [
    { regex, message: 'Imports run one way: see docs/contributing/architecture.md.' },
    { regex: '^@oclif/', message: 'Only src/commands knows oclif.' },
    ...(PURE.includes(folder) ? [{ regex: IMPURE.join('|'), message: 'A deciding module is pure.' }] : []),
  ];
  const rules = {
    'no-restricted-imports': ['error', { patterns }],
    ...(PURE.includes(folder) && { 'no-restricted-globals': ['error', 'process', 'Date', 'fetch'] }),
  };
  return { files: [`src/${folder}/${sibling === undefined ? '**' : '*.ts'}`], rules };
}

export function lintConfig(): string {
  const config = {
    plugins: ['typescript', 'unicorn', 'oxc', 'import'],
    categories: { correctness: 'error' },
    ignorePatterns: ['dist', '.tools', 'test/fixtures'],
    rules: { eqeqeq: 'error', 'import/no-cycle': ['error', { ignoreTypes: false }], 'no-control-regex': 'off' },
  };
  const overrides = [
    ...LAYERS.slice(0, -2).map((layer, index) => override(layer, LAYERS.slice(index + 1))),
    override('schemas', ['features', 'commands']),
    // No feature imports another. A feature has at most one level of folders.
    override('features/*', ['commands', 'features'], '\\.\\./'),
    override('features/*/*', ['commands', 'features'], '\\.\\./\\.\\./'),
    { files: DECIDING.map((folder) => `src/${folder}/**`), rules: { complexity: ['error', { max: 20 }] } },
    {
      files: ['src/**'],
      rules: {
        'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
        'typescript/no-explicit-any': 'error',
        // A schema that is imported for its type alone would load all of zod at start-up.
        'typescript/consistent-type-imports': 'error',
        'typescript/no-import-type-side-effects': 'error',
      },
    },
  ];
  const rows = overrides.map((each) => `    ${JSON.stringify(each)}`).join(',\n');
  const head = JSON.stringify(config, undefined, 2).slice(0, -2);
  return `// Written by \`npm run generate\` from scripts/lint-config.ts.\n${head},\n  "overrides": [\n${rows}\n  ]\n}\n`;
}
