import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskArguments, maskFile } from '../../src/ansible/masking.js';
import { Secrets } from '../../src/model/secrets.js';
import { cluster, config, rehearse } from '../runbook/rehearsal.js';
import { git, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { encrypted, HOSTS, merge, nodesAt, outside, PASSWORD, prod, VARS } from '../support/prod.js';
import { scratchRepository } from '../support/scratch.js';

type Place = (secret: string) => { file?: string; text?: string; flags?: string[] };

const inVariables =
  (text: (quoted: string, secret: string) => string): Place =>
  (secret) => ({ file: VARS, text: text(JSON.stringify(secret), secret) });
const inConfig =
  (text: (secret: string) => string): Place =>
  (secret) => ({ file: 'kplan.yaml', text: `    ${text(secret)}` });
const pair = (name: string, secret: string) => JSON.stringify(`${name}="${secret}"`);
const inAddress = (secret: string) => `https://me:${encodeURIComponent(secret)}@registry.example.test`;

const PLACES: Record<string, Place> = {
  scalar: inVariables((quoted) => `vsphere_password: ${quoted}`),
  flowMap: inVariables((quoted) => `registry: {user: me, password: ${quoted}}`),
  list: inVariables((quoted) => `kube_tokens:\n  - ${quoted}`),
  block: inVariables((_, secret) => `ca_key: |\n  ${secret}\n  ${secret}`),
  nextLine: inVariables((quoted) => `kube_oidc_client_secret:\n  ${quoted}`),
  anchor: inVariables((quoted) => `shared: &shared ${quoted}\nldap_bind_password: *shared`),
  environment: inVariables((quoted) => `pod_env:\n  - name: API_TOKEN\n    value: ${quoted}`),
  comment: inVariables((quoted) => `# old_password: ${quoted}`),
  address: inVariables((_, secret) => `http_proxy: ${inAddress(secret)}\nkube_image_repo: ${inAddress(secret)}`),
  migrated: inVariables((_, secret) => `containerd_registries:\n  docker.io: ${inAddress(secret)}`),
  template: inVariables(
    (quoted) => `my_token: ${quoted}\ncluster_name: "{{ my_token }}"\nhelm_version: "{{ my_token | int(oops) }}"`,
  ),
  vault: (secret) => ({
    file: 'inventory/prod/group_vars/all/vault.yml',
    text: encrypted(`kube_pods_subnet: ${JSON.stringify(secret)}`).trimEnd(),
    flags: ['--vault-password-file', outside(PASSWORD)],
  }),
  hostLine: (secret) => ({ file: HOSTS, text: `[all]\ncp1 kube_version=v1.31.9 ansible_password="${secret}"` }),
  ansibleArgs: inConfig(
    (secret) =>
      `ansibleArgs: [-e, ${pair('ansible_become_pass', secret)}, --ssh-common-args, ${JSON.stringify(`-o ProxyCommand=sshpass -p '${secret}' ssh gate`)}]`,
  ),
  extraVars: inConfig((secret) => `extraVars: {ansible_password: ${JSON.stringify(secret)}}`),
  script: (secret) => ({
    file: 'up.sh',
    text: `ansible-playbook -i ${HOSTS} -e kube_version=v1.31.9 -e '${JSON.stringify({ cloud_token: secret })}' cluster.yml`,
  }),
  flag: (secret) => ({ flags: ['-e', JSON.stringify({ azure: { client_secret: secret } })] }),
};

const COMMANDS = {
  path: ['terminal', 'markdown', 'json'],
  'path --rebuild': ['terminal', 'json'],
  'apply --rebuild next --dry-run': ['terminal', 'json'],
  'inspect -v': ['terminal', 'json'],
  'lint -v --dry-run': ['terminal', 'markdown', 'github', 'json'],
  'review --base main -v': ['terminal', 'markdown', 'github', 'json'],
  'runbook --batch-size 1': ['markdown', 'sh', 'json'],
  'schedule --start 2027-01-11': ['terminal', 'markdown', 'json', 'ics', 'html', 'notices'],
  'preflight --snapshot nodes.json': ['terminal', 'markdown', 'json', 'prometheus'],
  'verify --snapshot nodes.json': ['terminal', 'markdown', 'json'],
  'apply --dry-run --ignore immutable-setting-changed': ['terminal', 'json'],
  'apply --ignore immutable-setting-changed': ['terminal'],
  record: ['terminal', 'json'],
};

test('no format of any command shows a planted secret', async () => {
  const secrets = fc
    .tuple(fc.constantFrom('', '/', 'Zq9', '7 & '), fc.constantFrom('', '_4', '#x', ' <1> *'))
    .map(([a, b]) => `${a}zyzzyva${b}`);
  const places = fc.uniqueArray(fc.constantFrom(...Object.keys(PLACES)), { minLength: 2, maxLength: 5 });
  const each = Object.keys(PLACES).map((name, at): [string[], string] => [
    [name],
    at % 2 ? 'zyzzyva' : 'Zq9zyzzyva #x',
  ]);
  const done = new Set<string>();
  const property = fc.asyncProperty(places, secrets, async (names, secret) => {
    const folder = prod('v2.27.1', 'v1.31.9', '', { 'nodes.json': nodesAt('1.31.9') });
    const planted = names.map((name) => PLACES[name](secret));
    for (const { file, text } of planted) {
      const old = git(folder, 'ls-files', '--', file ?? 'none') ? read(folder, file).trimEnd() + '\n' : '';
      if (file) write(folder, { [file]: `${old}${text}\n` });
    }
    for (const [command, formats] of Object.entries(COMMANDS)) {
      for (const format of formats) {
        const flags = planted.flatMap((each) => each.flags ?? []);
        const { stdout, stderr, status } = await run(folder, [...command.split(' '), ...flags, '--format', format]);
        expect(stdout + stderr, `${command} --format ${format}`).not.toContain('zyzzyva');
        if (status < 2) done.add(`${command} ${format}`);
      }
    }
  });
  await fc.assert(property, { seed: 13, numRuns: each.length + 5, examples: each, endOnFailure: true });
  expect(done.size).toBe(Object.values(COMMANDS).flat().length);
});

test.each([
  [
    ['-e', 'user=me ansible_become_pass=x'],
    ['-e', '{"user": "me", "ansible_become_pass": ***}'],
  ],
  [['--extra-vars={"a":{"apiKey":1}}'], ['--extra-vars={"a": ***}']],
  [
    ['-e', 'http_proxy=http://me:x@gate'],
    ['-e', '{"http_proxy": ***}'],
  ],
])('the arguments %j are shown as %j', (words, shown) => expect(maskArguments(words)).toEqual(shown));

test.each([
  ['--private-key', '~/.ssh/id', '--vault-password-file=.pass', '--ask-become-pass', '-K'],
  ['-e', 'kube_token_auth=true kubeadm_token_ttl=24h', '-e', '@secrets.yml', '-e', 'password={{ vault_password }}'],
  [
    'ANSIBLE_VAULT_PASSWORD_FILE=../.pass',
    'ANSIBLE_SSH_ARGS=-o PasswordAuthentication=no',
    'ANSIBLE_HOST_KEY_CHECKING=False',
  ],
])('%s and the like are no secrets', (...words) => expect(maskArguments(words)).toEqual(words));

test('a file keeps its lines', () => {
  expect(maskFile('a: 1\nkeys:\n  - one\n  - >\n    two\n    three\nb: "{{ c }}"\n', 'f.yml')).toBe(
    'a: 1\nkeys:\n  - ***\n  - ***\n    ***\n    ***\nb: "{{ c }}"\n',
  );
});

test('a known secret is starred out however it is escaped or wrapped, unless it is also a name', () => {
  const secrets = new Secrets();
  secrets.add(["Tr0ub4dor's <x>", 'prod-k8s-01', 'kubespray']);
  secrets.allow(['inventory/prod-k8s-01/hosts.ini']);
  expect(secrets.mask('Tr0ub4dor&#39;s\n   \\<x prod-k8s-01 kubespray')).toBe('*** prod-k8s-01 kubespray');
});

test('inspect shows a secret that is asked for by name, and no other', async () => {
  const folder = prod('v2.28.1', '1.32.8', 'a_token: Asked4Value\nb_token: Other4Value\ncopy: Other4Value');
  const { stdout } = await run(folder, 'inspect --var a_token');
  expect(stdout).toContain('Asked4Value');
  expect((await run(folder, 'inspect --json')).stdout).not.toMatch(/4Value/);
});

test('a secret on a mistyped command line is not repeated', async () => {
  const { stdout, stderr } = await run(prod('v2.28.1', '1.32.8'), 'path ansible_password=zyzzyva --json');
  expect(stdout + stderr).toContain('ansible_password=***');
  expect(stdout + stderr).not.toContain('zyzzyva');
});

test('the script passes the real value, and shows it neither in its text, its output nor its log', () => {
  const repository = scratchRepository({
    ...cluster(),
    ...config(`kubespray: v2.28.1\n    ansibleArgs: [-e, "ansible_become_pass=zyzzyva'1"]`),
  });
  const stage = rehearse(repository);
  const { stdout } = stage.writeScript(['--to-tag', 'v2.29.1', '--', '-e', 'api_token=zyzzyva2']);
  const [dry, real] = [stage.run(['--dry-run']), stage.run()];
  expect(real.status, real.output).toBe(0);
  const { args } = real.calls.findLast(({ program }) => program === 'ansible-playbook');
  expect(args).toEqual(expect.arrayContaining(["ansible_become_pass=zyzzyva'1", 'api_token=zyzzyva2']));
  expect(stdout + dry.output + real.output + read(repository, '.kplan-runbook/c/log')).not.toContain('zyzzyva');
  expect(dry.output).toContain('-e "$KPLAN_SECRET_');
  const [file] = /\.kplan-runbook\/c\/secrets-\w+\.sh/.exec(stdout);
  expect(statSync(join(repository, file)).mode & 0o777).toBe(0o600);
  expect(git(repository, 'check-ignore', file)).toBe(file);
});

test('a diff leaves out the context that holds a secret, and still applies', async () => {
  const folder = prod('v2.28.1', '1.32.8');
  write(folder, { [VARS]: 'a_password: zyzzyva\nkube_version: 1.32.8\nntp_enabled: true\ntokens:\n  - zyzzyva\n' });
  merge(folder);
  const { json } = await judge(folder, 'apply --dry-run');
  expect(json.diff).toContain('+kube_version: 1.33.7\n ntp_enabled: true\n tokens:\n');
  git(folder, 'apply', outside(json.diff));
  expect(read(folder, VARS)).toContain('1.33.7');
});
