- code: cpu-manager-options-after-first-lost
  run: 2.26.1 2.27.1
  variables: { kubelet_cpu_manager_policy_options: { full-pcpus-only: 'true', distribute-cpus-across-numa: 'true' } }
  twin: { variables: { kubelet_cpu_manager_policy_options: { full-pcpus-only: 'true' } } }

- code: cpu-manager-policy-changed
  run: 2.29.1 2.30.0
  variables: { kubelet_cpu_manager_policy: static }
  earlier: {}
  twin: { earlier: { kubelet_cpu_manager_policy: static } }

- code: csr-approver-taken-for-kubelet-container
  run: 2.25.1 2.26.1
  variables: { kubelet_rotate_server_certificates: true, drain_nodes: false }
  twin: { variables: { kubelet_rotate_server_certificates: true, drain_nodes: true } }

- code: empty-static-pod-path-stops-api-access
  run: 2.29.1 2.30.0
  variables: { kubelet_static_pod_path: '' }
  twin: { variables: {} }

- code: kube-cpu-reserved-as-number
  run: 2.23.3 2.24.3
  variables: { kube_reserved: true, kube_cpu_reserved: 1 }
  twin: { variables: { kube_reserved: true, kube_cpu_reserved: 1000m } }

- code: kube-master-cpu-reserved-as-number
  run: 2.23.3 2.24.3
  variables: { kube_reserved: true, kube_master_cpu_reserved: 1 }
  twin: { variables: { kube_reserved: true, kube_master_cpu_reserved: 1000m } }

- code: kube-reserved-amounts-ignored
  run: 2.24.3 2.25.1
  variables: { kube_memory_reserved: 1Gi }
  twin: { variables: { kube_memory_reserved: 1Gi, kube_reserved: true } }

- code: kube-reserved-amounts-take-effect
  run: 2.25.1 2.26.1
  variables: { kube_memory_reserved: 1Gi }
  twin: { variables: {} }

- code: kubelet-1-31-restarts-all-containers
  run: 2.26.1 2.27.1
  variables: { drain_nodes: false }
  twin: { variables: { drain_nodes: true } }

- code: kubelet-1-31-starts-before-api-server
  run: 2.26.1 2.27.1
  variables: {}
  twin: { run: 2.26.1 2.27.1@1.30.6 }

- code: kubelet-1-31-starts-before-api-server
  run: 2.26.1 2.27.1
  variables: { loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 } }
  twin: { run: 2.27.0 2.27.1 }

- code: kubelet-checkpoint-format-changed
  run: 2.27.1 2.28.1
  variables: { kube_feature_gates: [InPlacePodVerticalScaling=true] }
  twin: { variables: { kube_feature_gates: [InPlacePodVerticalScaling=false] } }

- code: kubelet-checkpoint-format-changed
  run: 2.26.1 2.27.1
  variables: { kube_feature_gates: [DynamicResourceAllocation=true] }
  twin: { variables: { kube_feature_gates: [DynamicResourceAllocation=false] } }

- code: kubelet-event-qps-zero-ignored
  run: 2.23.3 2.24.3
  variables: { kubelet_event_record_qps: 0 }
  twin: { variables: { kubelet_event_record_qps: 5 } }

- code: kubelet-extra-config-overridden
  run: 2.28.1 2.29.1
  variables: { kubelet_config_extra_args: { shutdownGracePeriod: 120s } }
  twin: { variables: { kubelet_shutdown_grace_period: 120s } }

- code: kubelet-hardening-blocks-probes
  run: 2.23.3 2.24.3
  variables: { kubelet_systemd_hardening: true }
  twin:
    {
      variables:
        { kubelet_systemd_hardening: true, kubelet_secure_addresses: localhost link-local 10.233.64.0/18 192.0.2.0/24 },
    }

- code: kubelet-parallel-pulls-overridden
  run: 2.30.0 2.31.0
  variables: { kubelet_config_extra_args: { serializeImagePulls: false } }
  twin:
    { variables: { kubelet_config_extra_args: { serializeImagePulls: false }, kubelet_max_parallel_image_pulls: 5 } }

- code: kubelet-tag-skips-node-facts
  run: 2.22.2 2.23.3
  variables: {}
  ansibleArgs: [--tags, kubelet]
  twin: { ansibleArgs: [--tags, 'kubelet,facts'] }

- code: reserved-memory-no-longer-matches
  run: 2.25.1 2.26.1
  variables: { kubelet_config_extra_args: { memoryManagerPolicy: Static } }
  twin: { variables: { kubelet_config_extra_args: { memoryManagerPolicy: Static }, kube_reserved: true } }

- code: reserved-memory-no-longer-matches
  run: 2.26.1 2.27.1
  variables: { kubelet_config_extra_args: { memoryManagerPolicy: Static } }
  twin: { variables: { kubelet_config_extra_args: { memoryManagerPolicy: Static }, system_reserved: true } }

- code: swap-needs-feature-gate
  run: 2.23.3 2.24.3
  variables: { kubelet_fail_swap_on: false }
  twin: { variables: { kubelet_fail_swap_on: false, kubelet_feature_gates: [NodeSwap=true] } }

- code: system-cpu-reserved-as-number
  run: 2.23.3 2.24.3
  variables: { system_reserved: true, system_cpu_reserved: 1 }
  twin: { variables: { system_reserved: true, system_cpu_reserved: 1000m } }

- code: system-master-cpu-reserved-as-number
  run: 2.23.3 2.24.3
  variables: { system_reserved: true, system_master_cpu_reserved: 1 }
  twin: { variables: { system_reserved: true, system_master_cpu_reserved: 1000m } }

- code: unlimited-swap-removed
  run: 2.25.1 2.26.1
  variables: { kubelet_fail_swap_on: false, kubelet_swap_behavior: UnlimitedSwap }
  twin: { variables: { kubelet_fail_swap_on: false } }

- code: kubelet-hardening-needs-ansible-host
  run: 2.19 2.20.0
  variables: { kubelet_systemd_hardening: true }
  twin: { variables: { kubelet_systemd_hardening: true, kubelet_secure_addresses: '192.0.2.1' } }

- code: enforce-node-allocatable-not-split
  run: 2.20 2.21.0
  variables: { kubelet_enforce_node_allocatable: 'pods,kube-reserved' }
  twin: { variables: { kubelet_enforce_node_allocatable: pods } }

- code: kubelet-assumes-reserved-slice
  run: 2.20 2.21.0
  variables: {}
  twin: { variables: { kube_reserved: true } }

- code: csr-approver-comes-too-late
  run: 2.21 2.22.2
  variables: { kubelet_rotate_server_certificates: true }
  twin: { variables: { kubelet_rotate_server_certificates: true, kubelet_csr_approver_enabled: false } }
