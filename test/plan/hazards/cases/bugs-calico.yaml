- code: calico-apiserver-blocks-garbage-collection
  run: 2.23.3 2.24.3
  variables: { kube_network_plugin: calico, calico_apiserver_enabled: true }
  twin: { variables: { kube_network_plugin: calico, calico_apiserver_enabled: false } }

- code: calico-apiserver-blocks-garbage-collection
  run: 2.29.1 2.30.0
  variables: { calico_apiserver_enabled: true }
  twin: { variables: { calico_apiserver_enabled: false } }

- code: calico-apiserver-staged-policies-forbidden
  run: 2.29.1 2.30.0
  variables: { calico_apiserver_enabled: true }
  twin: { variables: { calico_apiserver_enabled: false } }

- code: calico-bgp-config-not-a-map
  run: 2.27.1 2.28.0
  variables: { calico_advertise_cluster_ips: true }
  twin: { variables: { calico_advertise_cluster_ips: false } }

- code: calico-cannot-use-tls-1-3
  run: 2.23.3 2.24.3
  variables: { tls_min_version: VersionTLS13 }
  twin: { variables: { tls_min_version: VersionTLS12 } }

- code: calico-cannot-watch-hostendpoints
  run: 2.28.1 2.29.0
  variables: {}
  twin: { variables: { calico_version: 3.29.5 } }

- code: calico-cannot-watch-namespaces
  run: 2.30.0 2.31.0
  variables: {}
  twin: { variables: { calico_version: 3.30.7 } }

- code: calico-controllers-cannot-create-tiers
  run: 2.26.1 2.27.1
  variables: {}
  twin: { variables: { calico_version: v3.28.1 } }

- code: calico-dual-stack-drops-ipv4-services
  run: 2.30.0 2.31.0
  variables: { ipv6_stack: true, calico_advertise_cluster_ips: true }
  twin: { variables: { ipv6_stack: false, calico_advertise_cluster_ips: true } }

- code: calico-etcd-cannot-read-networkpolicies
  run: 2.27.1 2.28.1
  variables: { calico_datastore: etcd }
  twin: { variables: { calico_datastore: kdd } }

- code: calico-etcd-cannot-watch-services
  run: 2.28.1 2.29.1
  variables: { calico_datastore: etcd }
  twin: { variables: { calico_datastore: kdd } }

- code: calico-etcd-certificates-unreadable
  run: 2.28.1 2.29.1
  variables: { calico_datastore: etcd }
  layout: separate-etcd
  twin: { variables: { calico_datastore: kdd } }

- code: calico-host-local-false-switches-ipam
  run: 2.22.2 2.23.2
  variables: { kube_network_plugin: calico, calico_ipam_host_local: false }
  twin: { variables: { kube_network_plugin: calico } }

- code: calico-host-local-reuses-pod-ips
  run: 2.23.3 2.24.3
  variables: { kube_network_plugin: calico, calico_ipam_host_local: true }
  twin: { variables: { kube_network_plugin: calico } }

- code: calico-iptables-with-nftables-proxy
  run: 2.30.0 2.31.0
  variables: { kube_proxy_mode: nftables }
  twin: { variables: { kube_proxy_mode: nftables, calico_nftable_mode: Enabled } }

- code: calico-kubelet-hostname-fails-dual-stack
  run: 2.25.1 2.26.1
  variables: { cloud_provider: external, enable_dual_stack_networks: true }
  twin: { variables: { cloud_provider: external, enable_dual_stack_networks: false } }

- code: calico-local-as-drops-vxlan-tunnel
  run: 2.23.3 2.24.3
  variables:
    { kube_network_plugin: calico, peer_with_router: true, local_as: 64512, peers: [], calico_network_backend: bird }
  twin:
    {
      variables:
        {
          kube_network_plugin: calico,
          peer_with_router: true,
          local_as: 64512,
          peers: [],
          calico_network_backend: bird,
          calico_vxlan_mode: Never,
        },
    }

- code: calico-local-as-forbidden-on-workers
  run: 2.23.3 2.24.3
  variables: { kube_network_plugin: calico, peer_with_router: true, local_as: 64512, peers: [] }
  twin: { variables: { kube_network_plugin: calico, peer_with_router: true, peers: [] } }

- code: calico-new-pin-cannot-create-token
  run: 2.22.2 2.23.3
  variables: { kube_network_plugin: calico, calico_version: v3.26.1 }
  twin: { variables: { kube_network_plugin: calico, calico_version: v3.25.2 } }

- code: calico-node-high-cpu
  run: 2.24.3 2.25.0
  variables: { kube_network_plugin: calico }
  twin: { variables: { kube_network_plugin: calico, calico_version: v3.26.4 } }

- code: calico-object-uids-change
  run: 2.25.1 2.26.1
  variables: { calico_apiserver_enabled: true }
  twin: { run: 2.26.0 2.26.1 }

- code: calico-old-pin-cannot-create-token
  run: 2.23.3 2.24.3
  variables: { kube_network_plugin: calico, calico_version: v3.25.2 }
  twin: { variables: { kube_network_plugin: calico, calico_version: v3.26.4 } }

- code: calico-peers-undefined
  run: 2.24.3 2.25.1
  variables: { peer_with_router: true }
  twin: { variables: { peer_with_router: true, peers: [] } }

- code: calico-reflector-bgppeer-forbidden
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: calico, cluster_id: 1.0.0.1, calico_rr_id: rr1, calico_group_id: rr1 }
  layout: route-reflector
  twin: { variables: { kube_network_plugin: calico, cluster_id: 1.0.0.1 } }

- code: calico-reflector-update-forbidden
  run: 2.23.3 2.24.3
  variables: { kube_network_plugin: calico, cluster_id: 1.0.0.1 }
  layout: route-reflector
  twin: { layout: stacked }

- code: calico-typha-manifest-invalid
  run: 2.26.1 2.27.1
  variables: { typha_enabled: true, typha_secure: true, calico_ipam_host_local: true }
  twin: { variables: { typha_enabled: true, typha_secure: false, calico_ipam_host_local: true } }

- code: calico-controllers-not-upgraded
  run: 2.19 2.20.0
  variables: {}
  twin: { variables: { calico_datastore: etcd } }

- code: calico-apiserver-cannot-read-ipamconfigs
  run: 2.20 2.21.0
  variables: { calico_apiserver_enabled: true }
  twin: { variables: { calico_apiserver_enabled: false } }

- code: calico-vxlan-checksum-offload
  run: 2.26 2.27
  variables: {}
  twin: { variables: { calico_feature_detect_override: 'ChecksumOffloadBroken=true' } }
