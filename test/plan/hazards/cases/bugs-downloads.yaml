- code: calico-crds-archive-checksum-stale
  run: 2.27.1 2.28.1
  variables: { calico_version: 3.28.3 }
  twin: { variables: { calico_version: 3.28.4 } }

- code: checksum-needs-algorithm-prefix
  run: 2.30.0 2.31.0
  variables: { runc_binary_checksum: abababababababababababababababababababababababababababababababab }
  twin:
    { variables: { runc_binary_checksum: 'sha256:abababababababababababababababababababababababababababababababab' } }

- code: crio-archive-checksum-wrong
  run: 2.23.3 2.24.3
  variables: { container_manager: crio, crio_version: v1.28.2 }
  twin: { variables: { container_manager: crio, crio_version: v1.28.1 } }

- code: download-cache-chmod-not-permitted
  run: 2.23.3 2.24.3
  variables: { download_run_once: true, download_localhost: true, download_force_cache: true }
  twin: { variables: { download_run_once: true, download_localhost: true, download_force_cache: false } }

- code: etcd-download-fails-on-not-modified
  run: 2.22.2 2.23.0
  variables: { etcd_deployment_type: kubeadm }
  twin: { variables: { etcd_deployment_type: host } }

- code: etcdctl-missing-without-download-tag
  run: 2.30.0 2.31.0
  variables: { etcd_deployment_type: kubeadm }
  ansibleArgs: [--skip-tags=download]
  twin: { variables: { etcd_deployment_type: host } }

- code: gateway-api-checksum-stale
  run: 2.29.1 2.30.0
  variables: { gateway_api_enabled: true }
  twin: { variables: { gateway_api_enabled: true, gateway_api_version: 1.4.0 } }

- code: image-digest-checksum-ignored
  run: 2.27.1 2.28.0
  variables: { coredns_digest_checksum: abababababababababababababababababababababababababababababababab }
  twin: { variables: {} }

- code: image-download-has-no-credentials
  run: 2.23.3 2.24.3
  variables:
    {
      containerd_registry_auth: [{ registry: registry.example.org, username: ci, password: secret }],
      kube_image_repo: registry.example.org,
    }
  twin:
    { variables: { containerd_registry_auth: [{ registry: registry.example.org, username: ci, password: secret }] } }

- code: image-export-on-controller-fails
  run: 2.30.0 2.31.0
  variables: { download_run_once: true, download_localhost: true }
  twin: { variables: { download_run_once: true, download_localhost: true, container_manager_on_localhost: docker } }

- code: image-save-fails-on-nerdctl-output
  run: 2.30.0 2.31.0
  variables: { download_run_once: true }
  twin: { variables: { download_run_once: false } }

- code: kubeadm-images-not-copied-to-nodes
  run: 2.25.1 2.26.1
  variables: { download_run_once: true }
  twin: { variables: { download_run_once: false } }

- code: network-tag-skips-downloads
  run: 2.30.0 2.31.0
  variables: {}
  ansibleArgs: [--tags=network]
  twin: { ansibleArgs: ['--tags=download,network'] }

- code: coredns-image-not-copied-to-workers
  run: 2.19 2.20.0
  variables: { download_run_once: true }
  twin: { variables: { download_run_once: false } }

- code: mirror-check-needs-sudo-on-controller
  run: 2.20 2.21.0
  variables: { download_localhost: true }
  twin: { variables: { download_localhost: false } }
