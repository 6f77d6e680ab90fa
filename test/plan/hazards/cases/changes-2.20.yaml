- code: calico-blocksize-default-26
  run: 2.19 2.20
  variables: 'kube_network_node_prefix: 25'
  twin: { variables: 'calico_pool_blocksize: 24' }
  edits: { calico_pool_blocksize: 25 }

- code: calico-blocksize-default-26
  run: 2.19 2.20
  variables: 'enable_dual_stack_networks: true'
  twin: { run: 2.20 2.21 }
  edits: { calico_pool_blocksize: 24, calico_pool_blocksize_ipv6: 116 }

- code: calico-blocksize-default-26
  run: 2.19 2.20
  variables: 'calico_pool_blocksize: 26'
  earlier: ''
  twin: { variables: 'calico_pool_blocksize: 24' }

- code: dockershim-to-cri-dockerd
  run: 2.19 2.20
  variables: 'container_manager: docker'
  twin: { variables: 'container_manager: docker; cri_dockerd_enabled: true' }

- code: image-repo-k8s-gcr
  run: 2.19 2.20
  variables: 'kube_image_repo: k8s.gcr.io'
  twin: { variables: 'kube_image_repo: mirror.test' }
  edits: { kube_image_repo: null }

- code: image-repo-k8s-gcr
  run: 2.27 2.27
  variables: 'kube_image_repo: k8s.gcr.io'
  twin: { variables: '' }
  edits: { kube_image_repo: null }

- code: image-repo-k8s-gcr
  run: 2.19 2.20
  variables: ''
  twin: { run: 2.20 2.21 }

- code: apiserver-insecure-port-removed
  run: 2.19 2.20
  variables: 'kube_apiserver_insecure_port: 8080'
  twin: { variables: 'kube_apiserver_insecure_port: 0' }

- code: misspelt-vars-corrected
  run: 2.19 2.20
  variables: 'metallb_enabled: true; matallb_auto_assign: false'
  twin: { variables: 'matallb_auto_assign: false' }
  edits: { metallb_auto_assign: false, matallb_auto_assign: null }

- code: misspelt-vars-corrected
  run: 2.19 2.20
  variables: 'calcio_ipam_autoallocateblocks: false'
  twin: { variables: '' }
  edits: { calico_ipam_autoallocateblocks: false }

- code: kube-vip-needs-strict-arp
  run: 2.19 2.20
  variables: 'kube_vip_enabled: true; kube_vip_arp_enabled: true'
  twin: { variables: 'kube_vip_enabled: true; kube_vip_arp_enabled: true; kube_proxy_mode: iptables' }
  edits: { kube_proxy_strict_arp: true }

- code: kube-vip-needs-strict-arp
  run: 2.31 master
  variables: 'kube_vip_enabled: true; kube_vip_arp_enabled: true'
  twin: { variables: 'kube_vip_enabled: true; kube_vip_arp_enabled: true; kube_proxy_remove: true' }
  edits: { kube_proxy_strict_arp: true }

- code: pod-security-policy-removed
  run: 2.20 2.21
  variables: 'podsecuritypolicy_enabled: true'
  twin: { run: 2.20 2.21@1.24.6 }

- code: pod-security-policy-removed
  run: 2.24 2.25
  variables: 'kube_apiserver_enable_admission_plugins: [PodSecurityPolicy]'
  twin: { variables: 'kube_apiserver_enable_admission_plugins: [PodSecurity]' }

- code: admission-plugins-must-be-list
  run: 2.20 2.21
  variables: 'kube_apiserver_enable_admission_plugins: ["A, B", C]'
  twin: { variables: 'kube_apiserver_enable_admission_plugins: [A, B]' }
  edits: { kube_apiserver_enable_admission_plugins: [A, B, C] }

- code: kube-reserved-dropped
  run: 2.20 2.21
  variables: ''
  twin: { variables: 'kube_reserved: true' }

- code: canal-removed
  run: 2.23 2.24
  variables: 'kube_network_plugin: canal'
  twin: { run: 2.20 2.21 }

- code: metallb-config-rewrite
  run: 2.21 2.22
  variables: 'metallb_enabled: true; metallb_ip_range: [10.0.0.0/28]'
  twin: { variables: 'metallb_ip_range: [10.0.0.0/28]' }
  edits:
    {
      metallb_config:
        {
          address_pools: { loadbalanced: { ip_range: [10.0.0.0/28], auto_assign: true, avoid_buggy_ips: false } },
          layer2: [loadbalanced],
        },
      metallb_ip_range: null,
    }

- code: metallb-config-rewrite
  run: 2.21 2.22
  variables: 'metallb_enabled: true; metallb_ip_range: [10.0.0.0/28]; metallb_protocol: bgp'
  twin: { run: 2.20 2.21 }

- code: metallb-config-rewrite
  run: 2.21 2.22.0
  variables: 'metallb_enabled: true; metallb_config: {layer2: []}'
  twin: { run: 2.21 2.22.1 }

- code: cilium-ipam-default-cluster-pool
  run: 2.21 2.22
  variables: 'kube_network_plugin: cilium'
  twin: { variables: '' }
  edits: { cilium_ipam_mode: kubernetes }

- code: disable-swap-removed
  run: 2.21 2.22
  variables: 'disable_swap: false'
  twin: { variables: 'disable_swap: true' }
  edits: { kubelet_fail_swap_on: false, disable_swap: null }

- code: in-tree-provider-gone-from-kubernetes
  run: 2.21 2.22
  variables: 'cloud_provider: openstack'
  twin: { variables: 'cloud_provider: aws' }

- code: in-tree-provider-gone-from-kubernetes
  run: 2.22 2.23
  variables: 'cloud_provider: aws'
  twin: { variables: 'cloud_provider: azure' }

- code: containerd-registries-to-mirrors
  run: 2.22 2.23
  variables: 'containerd_registries: {docker.io: [https://a.test, https://b.test]}; containerd_insecure_registries: {"c.test:5000": "http://c.test:5000"}'
  twin: { run: 2.21 2.22 }
  edits:
    {
      containerd_registries_mirrors:
        [
          {
            prefix: docker.io,
            mirrors:
              [
                { host: 'https://a.test', capabilities: [pull, resolve], skip_verify: false },
                { host: 'https://b.test', capabilities: [pull, resolve], skip_verify: false },
              ],
          },
          {
            prefix: 'c.test:5000',
            mirrors: [{ host: 'http://c.test:5000', capabilities: [pull, resolve], skip_verify: true }],
          },
        ],
      containerd_registries: null,
      containerd_insecure_registries: null,
    }

- code: containerd-registries-to-mirrors
  run: 2.22 2.23
  variables: 'containerd_registries: {a: b}; containerd_registries_mirrors: []'
  twin: { variables: 'containerd_registries: {}' }

- code: crio-packages-to-binaries
  run: 2.20 2.21.0
  variables: { container_manager: crio }
  twin: { variables: { container_manager: containerd } }

- code: containers-get-open-file-limit
  run: 2.20 2.21.0
  variables: {}
  twin: { variables: { containerd_base_runtime_spec_rlimit_nofile: 1048576 } }

- code: upcloud-volumes-no-longer-retained
  run: 2.20 2.21.0
  variables: { persistent_volumes_enabled: true, upcloud_csi_enabled: true }
  twin: { variables: { persistent_volumes_enabled: true, upcloud_csi_enabled: false } }

- code: nodelocaldns-label-renamed
  run: 2.21 2.22.2
  variables: {}
  twin: { variables: { enable_nodelocaldns: false } }

- code: cilium-probe-mode-removed
  run: 2.21 2.22.2
  variables: { kube_network_plugin: cilium }
  twin: { variables: { kube_network_plugin: cilium, cilium_kube_proxy_replacement: strict } }

- code: cilium-probe-mode-removed
  run: 2.21 2.22.2
  variables: { kube_network_plugin: cilium, cilium_kube_proxy_replacement: probe }
  twin: { variables: { kube_network_plugin: cilium, cilium_kube_proxy_replacement: partial } }

- code: rhel-repositories-get-disabled
  run: 2.21 2.22.2
  variables: { rhel_enable_repos: false }
  twin: { variables: { rhel_enable_repos: true } }

- code: runtime-pin-lacks-cri-v1
  run: 2.21 2.22.2
  variables: { containerd_version: '1.5.13' }
  twin: { variables: { containerd_version: '1.6.15' } }
