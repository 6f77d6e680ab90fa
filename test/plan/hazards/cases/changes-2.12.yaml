- code: container-manager-switched
  run: 2.17 2.18
  variables: 'container_manager: containerd; etcd_deployment_type: host'
  earlier: ''
  twin: { variables: 'container_manager: docker' }

- code: network-plugin-switched
  run: 2.30 2.30
  variables: 'kube_network_plugin: flannel'
  earlier: ''
  twin: { variables: 'kube_network_plugin: calico' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'kube_pods_subnet: 10.1.0.0/16'
  earlier: ''
  twin: { variables: '' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'kube_service_addresses: 10.2.0.0/16'
  earlier: ''
  twin: { variables: '' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'ipv6_stack: true; kube_pods_subnet_ipv6: "fd00::/56"'
  earlier: 'ipv6_stack: true'
  twin: { variables: 'ipv6_stack: true' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'cluster_name: prod.example'
  earlier: ''
  twin: { variables: '' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'etcd_deployment_type: kubeadm'
  earlier: ''
  twin: { variables: '' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'etcd_kubeadm_enabled: false'
  earlier: 'etcd_kubeadm_enabled: true'
  twin: { variables: 'etcd_kubeadm_enabled: true' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'etcd_kubeadm_enabled: true'
  earlier: 'etcd_kubeadm_enabled: false'
  twin: { variables: 'etcd_kubeadm_enabled: false' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'kube_encrypt_secret_data: false'
  earlier: 'kube_encrypt_secret_data: true'
  twin: { variables: 'kube_encrypt_secret_data: true' }

- code: immutable-setting-changed
  run: 2.30 2.31
  variables: 'calico_pool_blocksize: 24'
  earlier: ''
  twin: { variables: '' }

- code: immutable-setting-changed
  run: 2.24 2.24
  variables: 'etcd_kubeadm_enabled: true'
  earlier: ''
  twin: { variables: '' }

- code: etcd-data-folder-moved
  run: 2.30 2.31
  variables: 'etcd_data_dir: /data/etcd'
  earlier: ''
  twin: { variables: '' }

- code: runtime-data-folder-moved
  run: 2.30 2.31
  variables: 'containerd_storage_dir: /data/c'
  earlier: ''
  twin: { variables: '' }

- code: runtime-data-folder-moved
  run: 2.30 2.31
  variables: "container_manager: crio\ncrio_root: /data/c"
  earlier: 'container_manager: crio'
  twin: { variables: 'container_manager: crio' }

- code: kubelet-data-folder-moved
  run: 2.30 2.31
  variables: 'kubelet_custom_flags: [--root-dir=/data]'
  earlier: ''
  twin: { variables: 'kubelet_custom_flags: [--v=3]' }

- code: existing-secrets-not-encrypted
  run: 2.30 2.31
  variables: 'kube_encrypt_secret_data: true'
  earlier: ''
  twin: { variables: '' }

- code: setting-applies-at-install
  run: 2.30 2.31
  variables: "kube_network_plugin: flannel\nkube_network_node_prefix: 23"
  earlier: 'kube_network_plugin: flannel'
  twin: { variables: 'kube_network_plugin: flannel' }

- code: setting-applies-at-install
  run: 2.30 2.31
  variables: 'kube_asymmetric_encryption_algorithm: ECDSA-P256'
  earlier: ''
  twin: { variables: '' }

- code: secrets-encryption-switched
  run: 2.30 2.31
  variables: 'kube_encrypt_secret_data: true'
  earlier: 'kube_encrypt_secret_data: true; kube_encryption_algorithm: aescbc'
  twin: { variables: 'kube_encrypt_secret_data: true; kube_encryption_algorithm: aescbc' }

- code: ignore-assert-errors-hides-guards
  run: 2.30 2.31
  variables: 'ignore_assert_errors: yes'
  twin: { variables: 'ignore_assert_errors: no' }

- code: os-dropped
  run: 2.12 2.13
  variables: ''
  twin: { run: 2.13.0 2.13 }

- code: os-dropped
  run: 2.13 2.14
  variables: ''
  twin: { run: 2.14.0 2.14 }

- code: os-dropped
  run: 2.16 2.17
  variables: ''
  twin: { run: 2.17.0 2.17 }

- code: os-dropped
  run: 2.21 2.22
  variables: ''
  twin: { run: 2.22.0 2.22 }

- code: os-dropped
  run: 2.22 2.23
  variables: ''
  twin: { run: 2.23.0 2.23 }

- code: os-dropped
  run: 2.25 2.26
  variables: ''
  twin: { run: 2.26.0 2.26 }

- code: os-dropped
  run: 2.28 2.29
  variables: ''
  twin: { run: 2.29.0 2.29 }

- code: image-repo-google-containers
  run: 2.12 2.13
  variables: 'kube_image_repo: "{{ gcr_image_repo }}/google-containers"'
  twin: { variables: 'kube_image_repo: mirror.test' }
  edits: { kube_image_repo: null }

- code: cgroup-driver-default-systemd
  run: 2.13 2.14
  variables: ''
  twin: { variables: 'docker_cgroup_driver: cgroupfs' }

- code: cgroup-driver-default-systemd
  run: 2.13 2.14
  variables: 'container_manager: crio; etcd_deployment_type: host'
  twin: { variables: 'container_manager: crio; etcd_deployment_type: host; crio_cgroup_manager: cgroupfs' }

- code: cgroup-driver-default-systemd
  run: 2.15 2.16
  variables: 'container_manager: containerd; etcd_deployment_type: host'
  twin: { variables: 'container_manager: containerd; etcd_deployment_type: host; containerd_use_systemd_cgroup: true' }

- code: calico-datastore-default-kdd
  run: 2.14 2.15
  variables: ''
  twin: { run: 2.15 2.16 }
  edits: { calico_datastore: etcd }

- code: contiv-removed
  run: 2.14 2.15
  variables: 'kube_network_plugin: contiv'
  twin: { run: 2.13 2.14 }

- code: dashboard-default-off
  run: 2.14 2.15
  variables: ''
  twin: { variables: 'dashboard_enabled: false' }
  edits: { dashboard_enabled: true }

- code: basic-auth-and-helm2-removed
  run: 2.14 2.15
  variables: 'kube_basic_auth: true'
  twin: { variables: 'kube_basic_auth: false' }

- code: basic-auth-and-helm2-removed
  run: 2.14 2.15
  variables: 'helm_enabled: true; tiller_namespace: x'
  twin: { variables: 'tiller_namespace: x' }

- code: containerd-config-var-split
  run: 2.20 2.21
  variables: 'containerd_config: {}'
  twin: { run: 2.14 2.15 }

- code: containerd-config-var-split
  run: 2.28 2.29
  variables: 'containerd_config: {}'
  twin: { variables: '' }

- code: containerd-config-var-split
  run: 2.15 2.16
  variables: 'container_manager: containerd; etcd_deployment_type: host; containerd_default_runtime: {type: x}'
  twin: { variables: 'container_manager: containerd; etcd_deployment_type: host; containerd_default_runtime: runc' }

- code: dynamic-kubelet-config-removed
  run: 2.17 2.18
  variables: 'dynamic_kubelet_configuration: true'
  twin: { run: 2.16 2.17 }
  edits: { dynamic_kubelet_configuration: null }
