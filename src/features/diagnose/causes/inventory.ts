import type { Definition } from '../../../ansible/definition.js';
import { toText } from '../../../ansible/value.js';
import { isDeclared } from '../../../catalog/release.js';
import type { Settings } from '../../../inventory/settings.js';
import { didYouMean } from '../../../model/did-you-mean.js';
import type { Asked, Rule, Words } from './cause.js';

const WRONG_TYPE = 'A variable in it may have the wrong type, which `kplan lint` finds.';
const OLD_JINJA = "If the template is Kubespray's own, the controller's Jinja is too old: install requirements.txt.";

function placeOf(definition: Definition | undefined): Pick<Words, 'variable' | 'file' | 'line'> {
  return { variable: definition?.name, file: definition?.file, line: definition?.line };
}

/** The inventory's template that mentions a name. One that Ansible cannot evaluate either comes first. */
function readerOf({ run, stop }: Asked, name: string): Definition | undefined {
  const mention = new RegExp(
    String.raw`\{[{%][^}]*(?<![\w-])${name.replace(/\W/g, '\\$&')}\b(?!\s*(?:\|\s*d(?:efault)?\b|is (?:not )?defined))`,
  );
  const readers = run?.settings.templates().filter(({ value }) => mention.test(toText(value))) ?? [];
  return (
    readers.find((each) => stop.text.errors.includes(each.name) || stop.text.errors.includes(toText(each.value))) ??
    readers[0]
  );
}

function undefinedVariable(name: string, asked: Asked): Words {
  const { run, host } = asked;
  const reader = readerOf(asked, name);
  const [own] = run?.settings.definitions(name) ?? [];
  if (own)
    return {
      message: `${name} is undefined for ${host}, although the inventory sets it for some hosts.`,
      remedy: 'Set it in a group that has this host, such as all.',
      ...placeOf(own),
    };
  if (reader) {
    const known = [...run!.settings.names(), ...Object.keys(run!.run.release.defaults)];
    const isRemoved = isDeclared(run!.transition.before.release, name) && !isDeclared(run!.run.release, name);
    return {
      message: `${reader.name} reads ${name}, which ${isRemoved ? `${run!.run.tag} no longer defines` : 'is undefined'}.${
        isRemoved
          ? ''
          : didYouMean(
              name,
              known.filter((each) => each !== name),
            )
      }`,
      remedy: `Define ${name}, or correct the template.`,
      ...placeOf(reader),
    };
  }
  return {
    message: `The task needs ${name}, which is undefined for ${host}.${run ? ' No line of the inventory mentions it.' : ''}`,
    remedy: name.startsWith('ansible_')
      ? 'That is a fact. Gather the facts of every host, and repeat the playbook from its start.'
      : 'If it is a setting, define it. If an earlier task sets it, that task was skipped, as by --tags or --limit.',
    variable: name,
    isSymptom: true,
  };
}

function pinOf(settings: Settings | undefined, version: string): Definition | undefined {
  const pins = settings?.names().flatMap((name) => (name.endsWith('_version') ? settings.definitions(name) : [])) ?? [];
  return pins.find(({ value }) => toText(value) === version);
}

function missingKey(key: string, asked: Asked): Words {
  const { run, stop } = asked;
  if (/^v?\d+\.\d+/.test(key)) {
    const pin = pinOf(run?.settings, key);
    return {
      message: `A table of this Kubespray, such as that of the checksums, has no entry for the version ${key}.`,
      remedy: `${pin ? `Remove ${pin.name}, or choose` : 'Choose'} a version that the release lists, spelled as it is there.`,
      ...placeOf(pin),
    };
  }
  if (/^(?:kube[-_](?:control_plane|master|node)|etcd|k8s[-_]cluster|calico[-_]rr)$/.test(key))
    return {
      message: `The inventory has no group ${key}.`,
      remedy: 'Check the path after -i, and the names of the groups.',
    };
  if (/^(?:stdout|stderr)(?:_lines)?$|^(?:rc|stat|results|content)$/.test(key))
    return {
      message: `The task reads the ${key} of an earlier task, which was skipped or failed on this host.`,
      remedy: 'Its conditions show why: a setting, --limit, --tags or --check.',
      isSymptom: true,
    };
  if (key.includes('default_ipv') || /fallback.ip/i.test(stop.task.name))
    return {
      message: 'The task reads the default address of a host whose facts have none.',
      remedy:
        'That host has no default route, or its facts were not gathered: it was unreachable, or is outside --limit.',
      onNode: ['ip route show default'],
      isSymptom: true,
    };
  if (/'None(?:Type)?'(?: object)? has no attribute|'NoneType' has no attribute/.test(stop.text.errors))
    return {
      message: `The task reads "${key}" of a value that is empty. The log does not name the value.`,
      remedy: 'Look for a variable with nothing after its colon, or a host without facts.',
      isSymptom: true,
    };
  const type = /'(list|str|int|bool)(?: object)?' has no attribute|object of type '(list|str|int|bool)'/.exec(
    stop.text.errors,
  );
  if (type)
    return {
      message: `The task reads "${key}" of a value of the type ${type[1] ?? type[2]}, and expects another type. The log does not name the value.`,
      remedy: WRONG_TYPE,
      isSymptom: true,
    };
  if (/^ansible_(?!host$)/.test(key) || /HostVars/.test(stop.text.errors))
    return {
      message: `The task reads ${key} of a host that does not have it.`,
      remedy:
        'A host outside --limit, or one that was unreachable, has no facts. Gather them with facts.yml, or leave the limit out.',
      ...placeOf(readerOf(asked, key)),
      isSymptom: true,
    };
  return {
    message: `The task reads "${key}" of a value that has no such key. The log does not name the value.`,
    remedy: "See in the task which variable it reads, and compare yours with the release's default.",
    isSymptom: true,
  };
}

/** With the inventory's line for a variable that the check tests, or else one that its message names. */
function failedCheck({ run, stop, host }: Asked, remedy: string): Words {
  const assertion = /^assertion: (.*)/m.exec(stop.text.all)?.[1];
  const names = (assertion ?? stop.text.errors).match(/[a-z_]\w+/g) ?? [];
  const name = names.find((each) => run?.settings.isSet(each));
  return {
    message: `Kubespray's own check "${stop.task.name || assertion}" does not hold for ${host}.`,
    remedy,
    ...placeOf(name === undefined ? undefined : run?.settings.variables.readFor(stop.hosts[0] ?? '', name).definition),
  };
}

export const INVENTORY_RULES: readonly Rule[] = [
  {
    code: 'variable-undefined',
    task: /Multus \| Start resources/,
    error: /loop_control\.label: .*has no attribute 'item'/,
    say: (_, { log, run }) => {
      const [first] = run?.settings.hasHosts ? run.settings.hosts('kube_control_plane') : [];
      if (first === undefined || !log.hasRecap || log.hosts.has(first)) return undefined;
      return {
        message: `The Multus task loops over results that only the first control-plane node has, and --limit left ${first} out.`,
        remedy: 'Run without --limit.',
        ...placeOf(run?.settings.first('kube_network_plugin_multus').definition),
        isFromLimit: true,
      };
    },
  },
  {
    code: 'variable-undefined',
    task: /containerd . Create registry directories/,
    error: /has no attribute 'key'/,
    say: (_, { run }) => ({
      message:
        'The task loops over the map containerd_insecure_registries as if it were a list, so its items have no key. That is a bug of this Kubespray.',
      remedy: 'Change with_items to with_dict in this task and the next, or take a later release.',
      ...placeOf(run?.settings.first('containerd_insecure_registries').definition),
    }),
  },
  {
    code: 'variable-undefined',
    error: /'(\w+)' is undefined/,
    say: ([, name = ''], asked) => undefinedVariable(name, asked),
  },
  {
    code: 'variable-undefined',
    error: /has no attribute u?'([^']+)'/,
    say: ([, key = ''], asked) =>
      /Traceback|AttributeError/.test(asked.stop.text.errors) ? undefined : missingKey(key, asked),
  },
  {
    code: 'variable-undefined',
    error: /No first item, sequence was empty|list object'? has no element 0/,
    say: () => ({
      message: 'The task takes the first item of a list that is empty. The log does not name the list.',
      remedy: 'Check that the groups kube_control_plane and etcd have hosts, and see in the task which list it reads.',
      isSymptom: true,
    }),
  },
  {
    code: 'variable-undefined',
    error: /includes an option with an undefined variable|AnsibleUndefined/,
    say: (_, { stop }) => {
      const download = /\bdownloads\.(\w+)/.exec(stop.text.errors)?.[1];
      return {
        message: `${download ? `The download of ${download}` : 'The task'} reads something that is undefined. This log does not name it.`,
        remedy: download && 'Check that the release has a checksum for each version that the inventory sets.',
        isSymptom: true,
      };
    },
  },
  {
    code: 'assertion-failed',
    error: /^assertion: /m,
    say: (_, asked) => failedCheck(asked, 'Change the inventory or the node so that the assertion holds.'),
  },
  {
    code: 'template-failed',
    error:
      /template error while templating|recursive loop detected|Unexpected templating type error|AnsibleFilterError|Version comparison failed|The conditional check .* failed|Syntax error in (?:template|expression)|filter plugin '\S+' failed|Invalid data passed to 'loop'|unhandled exception occurred while templating|we were unable to convert to/i,
    say: (_, { run, stop }) => {
      const own = run?.settings
        .templates()
        .find(({ value }) => typeof value === 'string' && stop.text.errors.includes(value));
      return {
        message: `Ansible cannot evaluate ${own ? `the template of ${own.name}` : 'an expression of the task'}.`,
        remedy: own ? 'Correct it.' : /expected token|unknown tag/.test(stop.text.errors) ? OLD_JINJA : WRONG_TYPE,
        ...placeOf(own),
        isSymptom: !own,
      };
    },
  },
  {
    code: 'assertion-failed',
    // These checks are `fail` tasks, whose result is a message like any other.
    task: /check|stop if|fail containerd|ensure etcd version/i,
    error:
      /is (?:missing|mandatory|deprecated|not supported)|you (?:must|need to)|must be specified|require kube_proxy|Too many|exceeded limit|do not matches|can only be|has an invalid value|support only/i,
    say: (_, asked) =>
      /^rc: /m.test(asked.stop.text.all) ? undefined : failedCheck(asked, 'Do what its message asks.'),
  },
];
