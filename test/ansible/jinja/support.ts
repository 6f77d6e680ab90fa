import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { renderValue, TemplateError, type Scope } from '../../../src/ansible/jinja/render.js';
import { toJson, type ValueMap } from '../../../src/ansible/value.js';
import { parseYaml } from '../../../src/ansible/yaml.js';
import { findProgram } from '../../support/programs.js';
import { ENVIRONMENT, VARIABLES } from './cases.js';

const variables = parseYaml(VARIABLES, 'variables.yml').value as ValueMap;

export const scope: Scope = {
  variable: (name) => (variables.has(name) ? renderValue(variables.get(name)!, scope) : undefined),
  environment: ENVIRONMENT,
};

export function outcome(template: string, given: Scope = scope) {
  try {
    return toJson(renderValue(template, given));
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.kind };
    throw error;
  }
}

const ASK = `
import json, sys
from ansible.errors import AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
init_plugin_loader()
variables, templates = json.load(sys.stdin)
loader = DataLoader()
templar = Templar(loader, loader.load(variables))
def outcome(template):
    try:
        return json.loads(json.dumps(templar.template(template)))
    except AnsibleUndefinedVariable:
        return {"error": "undefined"}
    except Exception:
        return {"error": "failed"}
print(json.dumps([outcome(template) for template in templates]))
`;

/** The Python of the installed Ansible, if that is from before 2.19 changed templating. */
function findAnsiblePython() {
  const ansible = findProgram('ansible');
  const python = ansible && /^#!(\/\S*python\S*)/.exec(readFileSync(ansible, 'utf8'))?.[1];
  if (!python) return undefined;
  const version = execFileSync(python, ['-c', 'from ansible.release import __version__ as v; print(v)']).toString();
  return /^2\.1[5-8]\./.test(version) ? python : undefined;
}

export const ansiblePython = findAnsiblePython();

export function askAnsible(templates: string[]): unknown[] {
  const answer = execFileSync(ansiblePython!, ['-W', 'ignore', '-c', ASK], {
    input: JSON.stringify([VARIABLES, templates]),
    env: { ...process.env, ...ENVIRONMENT },
    stdio: 'pipe',
    maxBuffer: 1 << 28,
  });
  return JSON.parse(answer.toString());
}
