- code: crio-crun-fails-on-old-ubuntu
  run: 2.30.0 2.31.0
  variables: { container_manager: crio }
  twin: { variables: { container_manager: containerd } }

- code: crio-legacy-repo-key-download-fails
  run: 2.22.2 2.23.3
  variables: { container_manager: crio }
  twin: { variables: { container_manager: containerd } }

- code: crio-libexec-directory-read-only
  run: 2.30.0 2.31.0
  variables: { container_manager: crio }
  twin: { variables: { container_manager: crio, crio_libexec_dir: /usr/local/libexec/crio } }

- code: crio-libexec-files-undefined
  run: 2.26.0@1.30.4 2.27.1@1.30.8
  variables: { container_manager: crio }
  twin: { run: 2.26.1 2.27.1 }

- code: crio-not-restarted-after-upgrade
  run: 2.29.1@1.32.8 2.30.0@1.33.7
  variables: { container_manager: crio }
  twin: { variables: { container_manager: containerd } }

- code: crio-nri-template-fails
  run: 2.22.2 2.23.3
  variables: { container_manager: crio, nri_enabled: true }
  twin: { variables: { container_manager: crio, nri_enabled: false } }

- code: crio-outside-reserved-slice
  run: 2.23.3 2.24.3
  variables: { container_manager: crio, kube_reserved: true }
  twin: { variables: { container_manager: crio } }

- code: crio-pull-progress-timeout-set
  run: 2.29.1 2.30.0
  variables: { container_manager: crio }
  twin: { variables: { container_manager: crio, crio_pull_progress_timeout: 0s } }

- code: crio-refuses-ambiguous-short-names
  run: 2.29.1 2.30.0
  variables:
    {
      container_manager: crio,
      crio_registries:
        [
          { prefix: docker.io, location: docker.io, unqualified: true },
          { prefix: quay.io, location: quay.io, unqualified: true },
        ],
    }
  twin:
    {
      variables:
        {
          container_manager: crio,
          crio_registries:
            [
              { prefix: docker.io, location: docker.io, unqualified: true },
              { prefix: quay.io, location: quay.io, unqualified: false },
            ],
        },
    }

- code: crio-registry-auth-duplicate-key
  run: 2.28.1 2.29.1
  variables:
    {
      container_manager: crio,
      crio_registry_auth:
        [
          { registry: a.example.test, username: u, password: made-up },
          { registry: b.example.test, username: u, password: made-up },
        ],
    }
  twin:
    {
      variables:
        { container_manager: crio, crio_registry_auth: [{ registry: a.example.test, username: u, password: made-up }] },
    }

- code: crio-registry-with-path-fails
  run: 2.23.3 2.24.3
  variables:
    { container_manager: crio, crio_registries: [{ prefix: r.example.org/team, location: r.example.org/team }] }
  twin:
    { variables: { container_manager: crio, crio_registries: [{ prefix: docker.io, location: r.example.org/team }] } }

- code: crio-registry-without-unqualified
  run: 2.30.0 2.31.0
  variables: { container_manager: crio, crio_registries: [{ prefix: docker.io, location: mirror.example }] }
  twin:
    {
      variables:
        {
          container_manager: crio,
          crio_registries: [{ prefix: docker.io, location: mirror.example, unqualified: false }],
        },
    }

- code: crio-runtime-switch-fails
  run: 2.30.0 2.31.0
  variables: { container_manager: crio, crio_runtime_switch: true }
  twin: { variables: { container_manager: crio, crio_runtime_switch: false } }

- code: crio-status-command-undefined
  run: 2.30.0 2.31.0
  variables: { container_manager: crio, deploy_container_engine: false }
  twin: { variables: { container_manager: crio } }

- code: docker-27-package-missing-on-debian
  run: 2.27.1 2.28.1
  variables: { container_manager: docker, docker_version: '27.5' }
  twin: { variables: { container_manager: docker, docker_version: '28.0' } }

- code: docker-27-package-missing-on-el
  run: 2.27.1 2.28.1
  variables: { container_manager: docker, docker_version: '27.3' }
  twin: { variables: { container_manager: docker, docker_version: '28.0' } }

- code: docker-27-package-missing-on-ubuntu
  run: 2.30.0 2.31.0
  variables: { container_manager: docker, docker_version: '27.5' }
  twin: { variables: { container_manager: docker, docker_version: '28.0' } }

- code: docker-buster-backports-repo-gone
  run: 2.23.3 2.24.1
  variables: { container_manager: docker }
  twin: { variables: { container_manager: containerd } }

- code: docker-devicemapper-driver-removed
  run: 2.24.3 2.25.1
  variables: { container_manager: docker, docker_storage_options: -s devicemapper }
  twin: { variables: { container_manager: docker, docker_storage_options: -s devicemapper, docker_version: '24.0' } }

- code: kata-container-creation-times-out
  run: 2.29.1 2.30.0
  variables: { kata_containers_enabled: true }
  twin: { variables: { kata_containers_enabled: false } }

- code: kata-download-url-wrong-architecture
  run: 2.26.1 2.27.1
  variables: { kata_containers_enabled: true, kata_containers_version: 3.2.0 }
  twin: { variables: { kata_containers_enabled: true, kata_containers_version: 3.1.3 } }

- code: kata-virtiofsd-path-wrong
  run: 2.22.2 2.23.3
  variables: { kata_containers_enabled: true }
  twin: { variables: { kata_containers_enabled: false } }

- code: youki-bin-dir-undefined
  run: 2.30.0 2.31.0
  variables: { container_manager: crio, youki_enabled: true }
  twin: { variables: { container_manager: crio, youki_enabled: true, youki_bin_dir: /usr/local/bin } }

- code: crio-reserved-slice-lacks-quote
  run: 2.20 2.21.0
  variables: { container_manager: crio, kube_reserved: true }
  twin: { variables: { container_manager: crio, kube_reserved: false } }
