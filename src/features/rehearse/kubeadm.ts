import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finding, notChecked, type Report } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { minorOf } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { findOnPath, type RenderedFile } from './driver.js';
import { hostsLike, type Reporting } from './failures.js';

/** With the kubeadm on PATH, if that is of the run's minor. It reads only the file. */
export function validateKubeadm(files: readonly RenderedFile[], folder: string, reporting: Reporting): Partial<Report> {
  const { after, conceal } = reporting;
  const configs = files.filter(({ path, text }) => path.endsWith('/kubeadm-config.yaml') && text !== null);
  if (configs.length === 0) return {};
  const [program, minor] = [findOnPath('kubeadm'), minorOf(after.kubeVersion)];
  const ask = (...args: string[]): { status: number | null; output: string } => {
    const { status, stdout, stderr } = spawnSync(program ?? '', args, {
      cwd: folder,
      encoding: 'utf8',
      timeout: 60_000,
      env: {},
    });
    return { status, output: `${stdout}${stderr}` };
  };
  if (!program || !ask('version', '--output=short').output.startsWith(`v${minor}.`))
    return {
      notChecked: [
        notChecked(
          'rehearsal-no-kubeadm',
          `Whether kubeadm accepts its configuration. Put a kubeadm of ${minor} on PATH.`,
        ),
      ],
    };
  // kubeadm checks the kubelet's own file too, when that takes the place of the part in its configuration.
  const others = (configs[0]?.text ?? '')
    .split(/^---\s*$/m)
    .filter((part) => !/^kind: KubeletConfiguration/m.test(part));
  const ofKubelets = files.flatMap((file) =>
    file.path.endsWith('/kubelet-config.yaml') ? { ...file, text: [...others, `\n${file.text}`].join('---') } : [],
  );
  const refusals = [...configs, ...ofKubelets].flatMap((config) => {
    writeFileSync(join(folder, 'kubeadm.yaml'), config.text ?? '');
    const { status, output } = ask('config', 'validate', '--config', 'kubeadm.yaml');
    const cause = output
      .replace(/^(?:[IW]\d{4} |To see the stack trace).*/gm, '')
      .replace(/\s+/g, ' ')
      .trim();
    return status === 0 ? [] : { ...config, cause };
  });
  const findings = [...groupBy(refusals, ({ cause }) => cause).values()].map((group) => {
    const [{ path, place, cause }] = group;
    const hosts = listWords(
      hostsLike(
        group.map(({ host }) => host),
        reporting,
      ),
      5,
    );
    return finding('rehearsal-kubeadm-refuses', {
      // The kubelet starts despite an unknown field, and ignores it.
      severity: path.endsWith('/kubelet-config.yaml') ? 'warning' : 'blocker',
      message: `kubeadm ${minor} refuses ${path} (${place} in ${after.tag}) on ${hosts}, after the first drain: ${conceal(cause).slice(0, 500)}`,
      upstream: place,
    });
  });
  return { findings };
}
