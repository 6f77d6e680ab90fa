- code: discovery-kubeconfig-missing-on-workers
  run: 2.27.1 2.28.1
  variables: { remove_anonymous_access: true }
  twin: { variables: { remove_anonymous_access: false } }

- code: extra-arg-loses-to-built-in-flag
  run: 2.26.1 2.27.1
  variables: { kube_kubeadm_apiserver_extra_args: { default-not-ready-toleration-seconds: 10 } }
  twin: { variables: { kube_kubeadm_apiserver_extra_args: { max-requests-inflight: 800 } } }

- code: extra-arg-repeats-built-in-flag
  run: 2.26.1@1.30.4 2.27.1@1.30.4
  variables: { kube_kubeadm_scheduler_extra_args: { bind-address: 0.0.0.0 } }
  twin: { variables: { kube_kubeadm_scheduler_extra_args: { kube-api-qps: 100 } } }

- code: health-check-job-repeated-on-each-node
  run: 2.26.1 2.27.0
  variables: {}
  twin: { variables: { kubeadm_ignore_preflight_errors: [CreateJob] } }

- code: kube-proxy-returns-from-its-configmap
  run: 2.24.3 2.25.0
  variables: { calico_bpf_enabled: true }
  twin: { variables: { calico_bpf_enabled: false } }

- code: kubeadm-feature-gate-removed
  run: 2.26.1 2.27.1
  variables: { kubeadm_feature_gates: [UpgradeAddonsBeforeControlPlane=true] }
  twin: { variables: { kubeadm_feature_gates: [RootlessControlPlane=true] } }

- code: kubeadm-feature-gate-removed
  run: 2.28.1 2.29.1
  variables: { kubeadm_feature_gates: [EtcdLearnerMode=true] }
  twin: { variables: { kubeadm_feature_gates: [RootlessControlPlane=true] } }

- code: kubeadm-feature-gate-removed
  run: 2.30.0 2.31.0
  variables: { kubeadm_feature_gates: [WaitForAllControlPlaneComponents=true] }
  twin: { variables: { kubeadm_feature_gates: [RootlessControlPlane=true] } }

- code: old-kubeadm-patches-stay-applied
  run: 2.29.1 2.30.0
  variables:
    {
      kubeadm_patches: "{{ [{'target': 'kube-apiserver' if kube_version is version('1.34.0', '>=') else 'kube-scheduler', 'patch': {'metadata': {'labels': {'a': 'b'} } } }] }}",
    }
  twin: { variables: { kubeadm_patches: [{ target: kube-apiserver, patch: { metadata: { labels: { a: b } } } }] } }

- code: removed-kube-proxy-installed-again
  run: 2.27.1 2.28.0
  variables: { kube_network_plugin: kube-router, kube_router_run_service_proxy: true, kube_proxy_remove: true }
  twin:
    { variables: { kube_network_plugin: kube-router, kube_router_run_service_proxy: false, kube_proxy_remove: false } }

- code: wildcard-san-breaks-kubeadm-config
  run: 2.23.3 2.24.3
  variables: { supplementary_addresses_in_ssl_keys: ['*.k8s.example.com'] }
  twin: { variables: { supplementary_addresses_in_ssl_keys: [api.k8s.example.com] } }

- code: later-control-planes-not-retried
  run: 2.20 2.21.0
  variables: {}
  twin: { layout: single }

- code: upgrade-drops-kubeadm-patches
  run: 2.20 2.21.0
  variables: { kubeadm_patches: { enabled: true } }
  twin: { variables: { kubeadm_patches: { enabled: false } } }

- code: kubeadm-feature-gate-removed
  run: 2.31 master
  variables: { kubeadm_feature_gates: ['ControlPlaneKubeletLocalMode=true'] }
  twin: { variables: { kubeadm_feature_gates: [] } }

- code: health-check-job-times-out
  run: 2.29 2.30
  variables: {}
  twin: { variables: { kubeadm_ignore_preflight_errors: [CreateJob] } }
