- code: cloud-network-plugin-stops-kubelet
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin: cloud }
  twin: { variables: { kube_network_plugin: calico } }

- code: kube-ovn-interconnect-manifest-invalid
  run: 2.24.3 2.25.1
  variables: { kube_network_plugin: kube-ovn, kube_ovn_ic_enable: true }
  twin: { variables: { kube_network_plugin: kube-ovn, kube_ovn_ic_enable: false } }

- code: kube-router-service-proxy-panics
  run: 2.26.1 2.27.1
  variables: { kube_network_plugin: kube-router, kube_router_run_service_proxy: true }
  twin: { variables: { kube_network_plugin: kube-router, kube_router_run_service_proxy: false } }

- code: limit-kube-ovn-main-ip-not-cached
  run: 2.27.1 2.28.1
  variables: { kube_network_plugin: kube-ovn }
  ansibleArgs: [--limit, w1]
  twin: { ansibleArgs: [] }

- code: multus-manifest-results-undefined
  run: 2.25.1 2.26.1
  variables: { kube_network_plugin_multus: true }
  twin: { variables: { kube_network_plugin_multus: false } }

- code: multus-needs-container-manager-set
  run: 2.30.0 2.31.0
  variables: { kube_network_plugin_multus: true }
  twin: { variables: { kube_network_plugin_multus: true, container_manager: containerd } }
  edits: { container_manager: containerd }

- code: weave-range-gets-ipv6-subnet
  run: 2.27.1 2.28.1
  variables: { kube_network_plugin: weave, enable_dual_stack_networks: true }
  twin: { variables: { kube_network_plugin: weave, enable_dual_stack_networks: false } }

- code: flannel-init-image-has-one-architecture
  run: 2.19 2.20.0
  variables: { kube_network_plugin: flannel }
  twin: { variables: { kube_network_plugin: calico } }

- code: limit-fails-in-multus-role
  run: 2.20 2.21.0
  variables: { kube_network_plugin_multus: true }
  twin: { variables: { kube_network_plugin_multus: false } }

- code: custom-cni-forced-into-kube-system
  run: 2.30 2.31
  variables: { kube_network_plugin: custom_cni, custom_cni_manifests: [new.yaml] }
  earlier: { kube_network_plugin: custom_cni, custom_cni_manifests: [old.yaml] }
  twin: { variables: { kube_network_plugin: custom_cni, custom_cni_manifests: [old.yaml] } }
