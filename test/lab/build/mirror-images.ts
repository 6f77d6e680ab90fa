import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT, GUEST_ROOT, KIT, MIRROR } from '../layout.js';
import { put, run } from '../programs.js';
import { digestOf, type Entries, tar } from './archive.js';
import { kubernetesProgram, NETWORK_PARTS, UNPACKED_DEBS } from './parts.js';
import type { Versions } from './versions.js';

const LIBRARIES = 'usr/lib/x86_64-linux-gnu';
const STREAM_MODULE = 'usr/lib/nginx/modules/ngx_stream_module.so';

function addBlob(kind: string, data: Buffer): { mediaType: string; digest: string; size: number } {
  const digest = digestOf(data);
  put(join(MIRROR, 'blobs', digest), data);
  return { mediaType: `application/vnd.oci.image.${kind}`, digest, size: data.length };
}

function addImage(name: string, tag: string, contents: Entries[], entrypoint?: string[]): void {
  const json = (value: object): Buffer => Buffer.from(JSON.stringify(value));
  const layers = contents.map((entries) => addBlob('layer.v1.tar', tar(entries)));
  const config = json({
    architecture: 'amd64',
    os: 'linux',
    rootfs: { type: 'layers', diff_ids: layers.map(({ digest }) => digest) },
    // The label gives each tag an image of its own.
    config: { Env: ['PATH=/usr/local/bin:/usr/sbin:/usr/bin'], Entrypoint: entrypoint, Labels: { tag } },
  });
  const manifest = json({
    schemaVersion: 2,
    mediaType: 'application/vnd.oci.image.manifest.v1+json',
    config: addBlob('config.v1+json', config),
    layers,
  });
  const { digest } = addBlob('manifest.v1+json', manifest);
  for (const reference of [tag, digest]) put(join(MIRROR, 'manifests', name, reference), manifest);
}

/** Programs under `root`, and the libraries that they need from the guests' root. */
function withLibraries(root: string, programs: string[], found: Entries = {}): Entries {
  for (const path of programs) {
    if (path in found) continue;
    found[path] = readFileSync(join(root, path));
    const needed = run(['objdump', '-p', join(root, path)]).matchAll(/NEEDED +(\S+)/g);
    const libraries = [...needed].map(([, name]) => `${LIBRARIES}/${name}`);
    withLibraries(GUEST_ROOT, libraries, found);
  }
  return found;
}

function loader(): Entries {
  return { 'lib64/ld-linux-x86-64.so.2': readFileSync(join(GUEST_ROOT, LIBRARIES, 'ld-linux-x86-64.so.2')) };
}

function kubeProxyTools(): Entries {
  const extensions = readdirSync(join(GUEST_ROOT, LIBRARIES, 'xtables')).map((name) => `${LIBRARIES}/xtables/${name}`);
  const programs = ['xtables-nft-multi', 'ipset', 'conntrack', 'nft'].map((name) => `usr/sbin/${name}`);
  const aliases = ['iptables', 'ip6tables'].flatMap((name) => [name, `${name}-save`, `${name}-restore`]);
  return {
    ...withLibraries(GUEST_ROOT, [...programs, 'usr/bin/kmod', ...extensions]),
    ...Object.fromEntries(aliases.map((name) => [`usr/sbin/${name}`, { linkTo: 'xtables-nft-multi' }])),
    'usr/sbin/modprobe': { linkTo: '../bin/kmod' },
    'etc/protocols': Buffer.from('ip 0 IP\ntcp 6 TCP\nudp 17 UDP\nsctp 132 SCTP\n'),
  };
}

/** A worker reaches the API server through it. */
function nginx(): Entries {
  const folders = ['run', 'var/lib/nginx', 'var/log/nginx'];
  return {
    ...withLibraries(UNPACKED_DEBS, ['usr/sbin/nginx', STREAM_MODULE]),
    ...Object.fromEntries(folders.map((folder) => [`${folder}/.keep`, Buffer.alloc(0)])),
    'etc/passwd': Buffer.from('root:x:0:0::/:/\nnobody:x:65534:65534::/:/\n'),
    'etc/group': Buffer.from('root:x:0:\nnogroup:x:65534:\n'),
  };
}

function pause(): Entries {
  const program = join(BUILT, 'pause');
  run(['gcc', '-Os', '-static', '-o', program, join(KIT, 'guest/pause.c')]);
  return { pause: readFileSync(program) };
}

/** Puts a release's images on the mirror, under the names that it asks for. */
export function addImages(versions: Versions): void {
  for (const name of ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy']) {
    const program = { [`usr/local/bin/${name}`]: readFileSync(kubernetesProgram(versions.kubernetes, name)) };
    addImage(name, `v${versions.kubernetes}`, [
      loader(),
      ...(name === 'kube-proxy' ? [kubeProxyTools()] : []),
      program,
    ]);
  }
  addImage('pause', versions.pause, [pause()], ['/pause']);
  const coredns = readFileSync(join(NETWORK_PARTS, 'bin/coredns'));
  addImage('coredns/coredns', `v${versions.coredns}`, [{ coredns }], ['/coredns']);
  const settings = `load_module /${STREAM_MODULE}; daemon off;`;
  addImage('library/nginx', versions.nginx, [loader(), nginx()], ['nginx', '-g', settings]);
}
