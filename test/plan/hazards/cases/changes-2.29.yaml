- code: init-phases-reach-upgrade
  run: 2.27 2.28.1
  variables: 'kubeadm_init_phases_skip: [mark-control-plane]'
  twin: { variables: 'kubeadm_init_phases_skip: [addon/kube-proxy]' }

- code: weave-removed
  run: 2.28 2.29
  variables: 'kube_network_plugin: weave'
  twin: { run: 2.27 2.28 }

- code: el8-python-too-old
  run: 2.29 2.30
  variables: 'ansible_python_interpreter: /usr/libexec/platform-python'
  twin: { variables: 'ansible_python_interpreter: /usr/bin/python3' }

- code: el8-python-too-old
  run: 2.28 2.29
  variables: ''
  twin: { run: 2.29 2.30 }

- code: containerd-needs-newer-glibc
  run: 2.28 2.29
  variables: ''
  twin: { variables: 'containerd_static_binary: true' }

- code: etc-hosts-no-longer-managed
  run: 2.28 2.29
  variables: ''
  twin: { variables: 'populate_inventory_to_hosts_file: false' }

- code: master-tag-removed
  run: 2.28 2.29
  variables: ''
  ansibleArgs: [--skip-tags, 'etcd,master']
  twin: { run: 2.27 2.28 }

- code: master-tag-removed
  run: 2.29 2.30
  variables: ''
  ansibleArgs: [--tags=master]
  twin: { run: 2.27 2.28 }

- code: coredns-affinity-changed
  run: 2.28 2.29
  variables: ''
  twin: { variables: 'dns_mode: none' }

- code: dead-vars-2-29
  run: 2.28 2.29
  variables: 'conntrack_modules: [a]'
  twin: { run: 2.27 2.28 }
  edits: { conntrack_modules: null }

- code: apiserver-lb-name-default
  run: 2.29 2.30
  variables: 'loadbalancer_apiserver: {address: 192.0.2.1}'
  twin: { variables: '' }
  edits: { apiserver_loadbalancer_domain_name: lb-apiserver.kubernetes.local }

- code: cilium-api-endpoint-explicit
  run: 2.29 2.30
  variables: 'kube_network_plugin: cilium'
  twin: { variables: '' }

- code: containerd-runtime-root-key
  run: 2.29 2.30
  variables: 'containerd_additional_runtimes: [{root: /run/a}]'
  twin: { variables: 'containerd_additional_runtimes: [{root: ""}]' }

- code: etcd-3-6-migration-risk
  run: 2.30 2.31
  variables: ''
  twin: { run: 2.30 2.31@1.34.3 }

- code: etcd-3-6-migration-risk
  run: 2.30 2.31
  variables: 'etcd_deployment_type: kubeadm'
  twin: { run: 2.31 master }

- code: etcd-pin-bars-3-6
  run: 2.30 2.31
  variables: 'etcd_version: 3.5.21'
  twin: { variables: 'etcd_version: 3.5.26' }

- code: cgroup-v1-refused
  run: 2.31@1.34.3 2.31
  variables: ''
  twin: { variables: 'kubelet_fail_cgroup_v1: false' }

- code: ingress-nginx-removed
  run: 2.30 2.31
  variables: 'ingress_nginx_enabled: true'
  twin: { variables: 'ingress_nginx_enabled: false' }

- code: dashboard-and-netchecker-removed
  run: 2.30 2.31
  variables: 'dashboard_enabled: true; deploy_netchecker: true'
  twin: { run: 2.29 2.30 }

- code: kubelet-static-pod-path-removed
  run: 2.30 2.31
  variables: 'kubelet_static_pod_path: ""'
  twin: { run: 2.29 2.30 }
  edits: { kubelet_static_pod_path: null }

- code: cilium-limits-return
  run: 2.30 2.31
  variables: 'kube_network_plugin: cilium'
  twin: { variables: 'kube_network_plugin: cilium; cilium_memory_limit: 1Gi; cilium_cpu_limit: 1' }

- code: cilium-image-vars-renamed
  run: 2.31 master
  variables: 'cilium_hubble_envoy_image_repo: mirror.test/envoy'
  twin: { run: 2.30 2.31 }
  edits: { cilium_envoy_image_repo: mirror.test/envoy }

- code: cilium-gateway-api-guard
  run: 2.30 2.31
  variables: 'kube_network_plugin: cilium; cilium_gateway_api_enabled: true; gateway_api_enabled: true'
  twin:
    {
      variables: 'kube_network_plugin: cilium; cilium_gateway_api_enabled: true; gateway_api_enabled: true; gateway_api_channel: experimental',
    }

- code: cilium-gateway-api-guard
  run: 2.31 master
  variables: 'kube_network_plugin: cilium; cilium_gateway_api_enabled: true; gateway_api_enabled: true; cilium_version: 1.19.3'
  twin: { variables: 'kube_network_plugin: cilium; cilium_gateway_api_enabled: true; gateway_api_enabled: true' }

- code: cilium-node-cidr-allocation-off
  run: 2.31 master
  variables: 'kube_network_plugin: cilium'
  twin: { variables: 'kube_network_plugin: cilium; cilium_ipam_mode: kubernetes' }

- code: system-upgrade-always-ignored-on-apt
  run: 2.31 master
  variables: 'system_upgrade: true; system_upgrade_reboot: always'
  twin: { variables: 'system_upgrade: true' }

- code: kubelet-static-pod-path-removed
  run: 2.30 2.31
  variables: {}
  hosts: "[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1 kubelet_static_pod_path=/srv/pods\n"
  edits: { 'kubelet_static_pod_path@w1': null }
  twin: { hosts: "[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1\n" }

- code: short-ipaddr-filter
  run: 2.31 master
  variables: { skydns_server: "{{ kube_service_addresses|ipaddr('net') | ipaddr(3) }}" }
  edits: { skydns_server: "{{ kube_service_addresses|ansible.utils.ipaddr('net') | ansible.utils.ipaddr(3) }}" }
  twin: { variables: { skydns_server: '{{ kube_service_addresses | ansible.utils.ipaddr(3) }}' } }

- code: ipv6-checks-fail-with-ansible-2-19
  run: 2.31 master
  variables: { ipv6_stack: true }
  ansibleCore: '2.19'
  twin: { ansibleCore: '2.18' }

- code: any-errors-fatal-renamed
  run: 2.31 master
  variables: { any_errors_fatal: false }
  twin: { variables: { any_errors_fatal: true } }

- code: own-templates-meet-ansible-2-19
  run: 2.31 master
  variables: {}
  ansibleCore: '2.19'
  twin: { ansibleCore: '2.18' }

- code: flannel-moves-to-nftables
  run: 2.31 master
  variables: { kube_network_plugin: flannel, kube_proxy_mode: nftables }
  twin: { variables: { kube_network_plugin: flannel, kube_proxy_mode: ipvs } }

- code: old-volume-types-removed
  run: 2.31 master
  variables: {}
  twin: { run: '2.31 master@1.35.4' }
