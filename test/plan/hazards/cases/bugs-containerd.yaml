- code: containerd-1-runtime-engine-undefined
  run: 2.30.0 2.31.0
  variables: { containerd_version: 1.7.30 }
  twin: { variables: { containerd_version: 2.1.6 } }

- code: containerd-2-lacks-old-shim
  run: 2.27.1 2.28.1
  variables: { containerd_additional_runtimes: [{ name: gpu, type: io.containerd.runc.v1, options: {} }] }
  twin: { variables: { containerd_additional_runtimes: [{ name: gpu, type: io.containerd.runc.v2, options: {} }] } }

- code: containerd-cannot-unpack-for-snapshotter
  run: 2.29.1 2.30.0
  variables: { containerd_snapshotter: zfs }
  twin: { variables: { containerd_snapshotter: overlayfs } }

- code: containerd-extra-root-keys-ignored
  run: 2.23.3 2.24.3
  variables: { containerd_extra_args: 'imports = ["/etc/containerd/conf.d/*.toml"]' }
  twin: { 'variables': { 'containerd_extra_args': "[timeouts]\n\"io.containerd.timeout.task.state\" = \"5s\"" } }

- code: containerd-fails-on-linked-passwd
  run: 2.29.1 2.30.0
  variables: {}
  twin: { variables: { containerd_version: 2.1.5 } }

- code: containerd-ignores-runc-bin-dir
  run: 2.30.0 2.31.0
  variables: { bin_dir: /usr/local/bin, runc_bin_dir: /usr/bin }
  twin: { variables: { bin_dir: /usr/local/bin } }

- code: containerd-loses-gpu-operator-runtime
  run: 2.27.1 2.28.1
  variables: { node_taints: ['nvidia.com/gpu=:NoSchedule'] }
  twin: { variables: { node_taints: ['dedicated=batch:NoSchedule'] } }

- code: containerd-mirror-path-gets-v2-appended
  run: 2.26.1 2.27.0
  variables:
    {
      containerd_registries_mirrors:
        [{ prefix: docker.io, mirrors: [{ host: 'https://r.example.org/v2/hub', capabilities: [pull, resolve] }] }],
    }
  twin:
    {
      variables:
        {
          containerd_registries_mirrors:
            [
              {
                prefix: docker.io,
                mirrors: [{ host: 'https://r.example.org/v2/hub', capabilities: [pull, resolve], override_path: true }],
              },
            ],
        },
    }

- code: containerd-mirrors-clash-with-config-path
  run: 2.26.1 2.27.1
  variables:
    {
      containerd_extra_args: "[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"r.example.org\".tls]\n  insecure_skip_verify = true",
    }
  twin:
    {
      variables:
        {
          containerd_extra_args: "[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.\"r.example.org\".auth]\n  username = \"a\"",
        },
    }

- code: containerd-nri-template-fails
  run: 2.22.2 2.23.1
  variables: { nri_enabled: true }
  twin: { variables: { nri_enabled: false } }

- code: containerd-runtime-option-becomes-text
  run: 2.30.0 2.31.0
  variables:
    {
      containerd_additional_runtimes:
        [{ name: nvidia, type: io.containerd.runc.v2, engine: '', root: '', options: { SystemdCgroup: true } }],
    }
  twin:
    {
      variables:
        {
          containerd_additional_runtimes:
            [{ name: nvidia, type: io.containerd.runc.v2, engine: '', root: '', options: { SystemdCgroup: 'true' } }],
        },
    }

- code: containerd-runtime-option-not-quoted
  run: 2.22.2 2.23.3
  variables:
    {
      containerd_additional_runtimes:
        [
          {
            name: nvidia,
            type: io.containerd.runc.v2,
            engine: '',
            root: '',
            options: { BinaryName: /usr/bin/nvidia-container-runtime },
          },
        ],
    }
  twin:
    {
      variables:
        {
          containerd_additional_runtimes:
            [
              {
                name: nvidia,
                type: io.containerd.runc.v2,
                engine: '',
                root: '',
                options: { BinaryName: '"/usr/bin/nvidia-container-runtime"' },
              },
            ],
        },
    }

- code: containerd-runtime-option-quoted-twice
  run: 2.30.0 2.31.0
  variables:
    {
      containerd_additional_runtimes:
        [
          {
            name: nvidia,
            type: io.containerd.runc.v2,
            engine: '',
            root: '',
            options: { BinaryName: '"/usr/bin/nvidia-container-runtime"' },
          },
        ],
    }
  twin:
    {
      variables:
        {
          containerd_additional_runtimes:
            [
              {
                name: nvidia,
                type: io.containerd.runc.v2,
                engine: '',
                root: '',
                options: { BinaryName: /usr/bin/nvidia-container-runtime },
              },
            ],
        },
    }

- code: containerd-insecure-https-still-verified
  run: 2.19 2.20.0
  variables:
    { container_manager: containerd, containerd_insecure_registries: { r.example.test: 'https://r.example.test' } }
  twin:
    {
      variables:
        { container_manager: containerd, containerd_insecure_registries: { r.example.test: 'http://r.example.test' } },
    }

- code: containerd-insecure-registries-fail
  run: 2.20 2.21.0
  variables: { containerd_insecure_registries: { 'r.example.test:5000': 'http://r.example.test:5000' } }
  twin: { variables: {} }

- code: containerd-insecure-endpoint-needs-scheme
  run: 2.21 2.22.2
  variables: { containerd_insecure_registries: { r.example.test: r.example.test } }
  twin: { variables: { containerd_insecure_registries: { r.example.test: 'https://r.example.test' } } }

- code: containerd-2-drops-old-interfaces
  run: 2.27 2.28
  variables: {}
  twin: { variables: { container_manager: crio } }

- code: containerd-2-lacks-aufs
  run: 2.27 2.28
  variables: { containerd_snapshotter: aufs }
  twin: { variables: { containerd_snapshotter: overlayfs } }

- code: containerd-runsc-defined-twice
  run: 2.30 2.31
  variables: { gvisor_enabled: true, containerd_additional_runtimes: [{ name: runsc }] }
  twin: { variables: { gvisor_enabled: false, containerd_additional_runtimes: [{ name: runsc }] } }
