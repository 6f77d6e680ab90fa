- code: cilium-bgp-advertisement-needs-labels
  run: 2.29.1 2.30.0
  variables:
    {
      kube_network_plugin: cilium,
      kube_owner: root,
      cilium_bgp_advertisements: [{ name: pods, spec: { advertisements: [{ advertisementType: PodCIDR }] } }],
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          cilium_bgp_advertisements:
            [{ name: pods, spec: { advertisements: [{ advertisementType: PodCIDR }] }, labels: { advertise: bgp } }],
        },
    }

- code: cilium-bgp-agent-lacks-permissions
  run: 2.25.1 2.26.1
  variables: { kube_network_plugin: cilium, cilium_config_extra_vars: { enable-bgp-control-plane: 'true' } }
  twin: { variables: { kube_network_plugin: cilium, cilium_config_extra_vars: {} } }

- code: cilium-bgp-extra-var-overridden
  run: 2.26.1 2.27.1
  variables: { kube_network_plugin: cilium, cilium_config_extra_vars: { enable-bgp-control-plane: 'true' } }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_config_extra_vars: { enable-bgp-control-plane: 'true' },
          cilium_enable_bgp_control_plane: true,
        },
    }
  edits: { cilium_enable_bgp_control_plane: true }

- code: cilium-bgp-node-overrides-skipped
  run: 2.30.0 2.31.0
  variables:
    { kube_network_plugin: cilium, kube_owner: root, cilium_bgp_node_config_overrides: [{ name: a, spec: {} }] }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          cilium_bgp_node_config_overrides: [{ name: a, spec: {} }],
          cilium_bgp_advertisements: [{ name: a, spec: {} }],
        },
    }

- code: cilium-bgp-peering-policy-removed
  run: 2.30.0 2.31.0
  variables:
    {
      kube_network_plugin: cilium,
      kube_owner: root,
      cilium_enable_bgp_control_plane: true,
      cilium_bgp_peering_policies: [{ name: a, spec: {} }],
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          cilium_enable_bgp_control_plane: true,
          cilium_bgp_peering_policies: [{ name: a, spec: {} }],
          cilium_version: 1.18.6,
        },
    }

- code: cilium-bpf-masquerade-needs-node-port
  run: 2.25.1 2.26.1
  variables: { kube_network_plugin: cilium, cilium_enable_bpf_masquerade: true }
  twin:
    {
      variables:
        { kube_network_plugin: cilium, cilium_enable_bpf_masquerade: true, cilium_kube_proxy_replacement: strict },
    }

- code: cilium-chart-download-ignores-proxy
  run: 2.27.1 2.28.1
  variables: { kube_network_plugin: cilium, https_proxy: 'http://proxy.example.com:3128' }
  twin: { variables: { kube_network_plugin: cilium } }

- code: cilium-chart-fetched-from-internet
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, files_repo: 'http://mirror.example' }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          files_repo: 'http://mirror.example',
          cilium_install_extra_flags: '--repository http://mirror.example/helm.cilium.io/',
        },
    }

- code: cilium-cluster-id-needs-name
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium, cilium_cluster_id: 3 }
  twin: { variables: { kube_network_plugin: cilium, cilium_cluster_id: 3, cilium_cluster_name: east } }

- code: cilium-cluster-name-refused
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium, cilium_cluster_name: prod.example }
  twin: { variables: { kube_network_plugin: cilium, cilium_cluster_name: prod-example } }

- code: cilium-clustermesh-null-routing-cidr
  run: 2.29.1 2.30.0
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_cluster_id: 1 }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root } }

- code: cilium-depends-on-first-control-plane
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium }
  twin: { layout: single }

- code: cilium-envoy-image-ignores-mirror
  run: 2.27.1 2.28.0
  variables: { kube_network_plugin: cilium, quay_image_repo: registry.example.com }
  twin: { variables: { kube_network_plugin: cilium, quay_image_repo: quay.io } }

- code: cilium-etcd-ca-option-renamed
  run: 2.26.1 2.27.1
  variables: { kube_network_plugin: cilium, cilium_version: v1.17.1 }
  twin: { variables: { kube_network_plugin: cilium, cilium_version: v1.16.5 } }

- code: cilium-extra-config-needs-strings
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, cilium_config_extra_vars: { enable-endpoint-routes: true } }
  twin: { variables: { kube_network_plugin: cilium, cilium_config_extra_vars: { enable-endpoint-routes: 'true' } } }

- code: cilium-identity-mode-undefined
  run: 2.29.1 2.30.0
  variables: { kube_network_plugin: cilium, kube_owner: root, etcd_deployment_type: kubeadm }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          etcd_deployment_type: kubeadm,
          cilium_identity_allocation_mode: crd,
        },
    }
  edits: { cilium_identity_allocation_mode: crd }

- code: cilium-images-pulled-by-digest
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, quay_image_repo: registry.example }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root, quay_image_repo: quay.io } }

- code: cilium-install-fails-on-second-run
  run: 2.28.0@1.31.9 2.28.0
  variables: { kube_network_plugin: cilium }
  twin: { variables: { kube_network_plugin: calico } }

- code: cilium-ipsec-key-not-written
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_encryption_enabled: true, cilium_ipsec_key: eA== }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          cilium_encryption_enabled: true,
          cilium_ipsec_key: eA==,
          cilium_encryption_type: wireguard,
        },
    }

- code: cilium-kvstore-not-configured
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_identity_allocation_mode: kvstore }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root, cilium_identity_allocation_mode: crd } }

- code: cilium-load-balancer-mode-ignored
  run: 2.28.1 2.29.0
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_loadbalancer_mode: dsr }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root, cilium_loadbalancer_mode: snat } }

- code: cilium-native-routing-lost
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_tunnel_mode: disabled }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root, cilium_tunnel_mode: vxlan } }

- code: cilium-needs-kernel-5-10
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium }
  twin: { run: 2.29.1 2.30.0 }

- code: cilium-operator-image-not-mirrored
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cilium, kube_owner: root, quay_image_repo: registry.example.test }
  twin: { variables: { kube_network_plugin: cilium, kube_owner: root, quay_image_repo: quay.io } }

- code: cilium-pin-lacks-cni-install-script
  run: 2.22.2 2.23.3
  variables: { kube_network_plugin: cilium, cilium_version: v1.14.4 }
  twin: { variables: { kube_network_plugin: cilium, cilium_version: v1.13.4 } }

- code: cilium-pin-lacks-v2-resources
  run: 2.30.0 2.31.0
  variables:
    {
      kube_network_plugin: cilium,
      kube_owner: root,
      cilium_version: 1.17.7,
      cilium_loadbalancer_ip_pools: [{ name: pool, cidrs: [192.0.2.128/25] }],
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          kube_owner: root,
          cilium_version: 1.18.6,
          cilium_loadbalancer_ip_pools: [{ name: pool, cidrs: [192.0.2.128/25] }],
        },
    }

- code: cilium-pin-writes-no-cni-config
  run: 2.23.3 2.24.0
  variables: { kube_network_plugin: cilium, cilium_version: v1.14.4 }
  twin: { variables: { kube_network_plugin: cilium, cilium_version: v1.13.4 } }

- code: cilium-portmap-config-disabled
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium, kube_owner: root, cilium_enable_portmap: true }
  twin:
    {
      variables:
        { kube_network_plugin: cilium, kube_owner: root, cilium_enable_portmap: true, cilium_cni_exclusive: false },
    }

- code: cilium-refuses-old-replacement-value
  run: 2.25.1 2.26.1
  variables: { kube_network_plugin: cilium, cilium_version: v1.16.1 }
  twin: { variables: { kube_network_plugin: cilium, cilium_version: v1.15.9 } }

- code: cilium-replacement-true-has-no-api-address
  run: 2.25.1 2.26.1
  variables: { kube_network_plugin: cilium, kube_proxy_remove: true, cilium_kube_proxy_replacement: true }
  twin: { variables: { kube_network_plugin: cilium, kube_proxy_remove: true, cilium_kube_proxy_replacement: strict } }

- code: cilium-values-invalid-yaml
  run: 2.27.1 2.28.0
  variables: { kube_network_plugin: cilium, cilium_encryption_enabled: true, cilium_encryption_type: wireguard }
  twin:
    { variables: { kube_network_plugin: cilium, cilium_encryption_enabled: false, cilium_encryption_type: wireguard } }

- code: cilium-wireguard-refuses-l7-proxy
  run: 2.22.2 2.23.3
  variables: { kube_network_plugin: cilium, cilium_encryption_enabled: true, cilium_encryption_type: wireguard }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_encryption_enabled: true,
          cilium_encryption_type: wireguard,
          cilium_config_extra_vars: { enable-l7-proxy: 'false' },
        },
    }

- code: hubble-manifest-invalid-yaml
  run: 2.22.2 2.23.0
  variables:
    {
      kube_network_plugin: cilium,
      cilium_enable_hubble: true,
      cilium_hubble_install: true,
      cilium_hubble_tls_generate: true,
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: false,
          cilium_hubble_tls_generate: true,
        },
    }

- code: hubble-relay-ignores-cluster-domain
  run: 2.27.1 2.28.0
  variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cluster_name: prod.example }
  twin: { variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cluster_name: cluster.local } }

- code: hubble-relay-ignores-cluster-name
  run: 2.22.2 2.23.3
  variables:
    {
      kube_network_plugin: cilium,
      cilium_enable_hubble: true,
      cilium_hubble_install: true,
      cilium_hubble_tls_generate: true,
      cilium_cluster_name: east,
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: true,
          cilium_hubble_tls_generate: true,
          cilium_cluster_name: default,
        },
    }

- code: hubble-ui-needs-hubble
  run: 2.28.1 2.29.1
  variables: { kube_network_plugin: cilium, cilium_enable_hubble_ui: true }
  twin: { variables: { kube_network_plugin: cilium, cilium_enable_hubble_ui: true, cilium_enable_hubble: true } }

- code: hubble-ui-needs-missing-tls-secret
  run: 2.26.1 2.27.1
  variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cilium_hubble_install: true }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: true,
          cilium_hubble_tls_generate: true,
        },
    }

- code: cilium-config-wrongly-indented
  run: 2.19 2.20.0
  variables: { kube_network_plugin: cilium, cilium_native_routing_cidr: '10.0.0.0/8' }
  twin: { variables: { kube_network_plugin: cilium, cilium_native_routing_cidr: '' } }

- code: hubble-certificate-ignores-cluster-name
  run: 2.19 2.20.0
  variables:
    {
      kube_network_plugin: cilium,
      cilium_enable_hubble: true,
      cilium_hubble_install: true,
      cilium_hubble_tls_generate: true,
      cilium_cluster_name: east,
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: true,
          cilium_hubble_tls_generate: true,
          cilium_cluster_name: default,
        },
    }

- code: hubble-relay-needs-missing-tls-secret
  run: 2.21 2.22.2
  variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cilium_hubble_install: true }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: true,
          cilium_hubble_tls_generate: true,
        },
    }

- code: cilium-pin-installs-no-cni-binary
  run: 2.20 2.21.0
  variables: { kube_network_plugin: cilium, cilium_version: v1.13.2 }
  twin: { variables: { kube_network_plugin: cilium, cilium_version: v1.12.5 } }

- code: hubble-ui-gets-envoy-configuration
  run: 2.20 2.21.0
  variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cilium_hubble_install: true }
  twin: { variables: { kube_network_plugin: cilium, cilium_enable_hubble: true, cilium_hubble_install: false } }

- code: hubble-certificate-job-has-old-flags
  run: 2.20 2.21.0
  variables:
    {
      kube_network_plugin: cilium,
      cilium_enable_hubble: true,
      cilium_hubble_install: true,
      cilium_hubble_tls_generate: true,
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_enable_hubble: true,
          cilium_hubble_install: true,
          cilium_hubble_tls_generate: false,
        },
    }

- code: cilium-wireguard-needs-kernel-support
  run: 2.28 2.29
  variables:
    {
      kube_network_plugin: cilium,
      cilium_encryption_enabled: true,
      cilium_encryption_type: wireguard,
      cilium_wireguard_userspace_fallback: true,
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_encryption_enabled: true,
          cilium_encryption_type: wireguard,
          cilium_wireguard_userspace_fallback: false,
        },
    }

- code: cilium-takes-lowest-mtu
  run: 2.27 2.28
  variables: { kube_network_plugin: cilium }
  earlier: { kube_network_plugin: cilium, cilium_version: v1.16.5 }
  twin: { variables: { kube_network_plugin: cilium, cilium_mtu: '1450' } }

- code: cilium-policies-select-local-cluster
  run: 2.30 2.31
  variables: { kube_network_plugin: cilium, cilium_cluster_id: 3, cilium_cluster_name: east }
  twin: { variables: { kube_network_plugin: cilium, cilium_cluster_name: east } }

- code: cilium-partial-replacement-removed
  run: 2.30 2.31
  variables: { kube_network_plugin: cilium, cilium_config_extra_vars: { enable-host-port: 'true' } }
  twin:
    {
      variables:
        {
          kube_network_plugin: cilium,
          cilium_config_extra_vars: { enable-host-port: 'true' },
          cilium_kube_proxy_replacement: true,
        },
    }
