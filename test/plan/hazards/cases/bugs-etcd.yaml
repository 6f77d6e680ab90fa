- code: etcd-3-6-flag-removed
  run: 2.30.0 2.31.0
  variables: { etcd_deployment_type: kubeadm, etcd_extra_vars: { enable-v2: 'false' } }
  twin: { variables: { etcd_deployment_type: kubeadm, etcd_extra_vars: { max-wals: 10 } } }

- code: etcd-access-address-ignored
  run: 2.30.0 2.31.0
  variables: { ip: 192.0.2.11, access_ip: 198.51.100.11, etcd_access_address: 192.0.2.11 }
  twin: { variables: { ip: 192.0.2.11, access_ip: 198.51.100.11 } }

- code: etcd-client-cert-of-other-node-missing
  run: 2.26.1 2.27.0
  variables: { etcd_deployment_type: host }
  layout: separate-etcd
  twin: { layout: stacked }

- code: etcd-events-access-address-ignored
  run: 2.30.0 2.31.0
  variables:
    {
      etcd_events_cluster_enabled: true,
      ip: 192.0.2.11,
      access_ip: 198.51.100.11,
      etcd_events_access_address: 192.0.2.11,
    }
  twin: { variables: { etcd_events_cluster_enabled: true, ip: 192.0.2.11, access_ip: 198.51.100.11 } }

- code: etcd-members-restart-together
  run: 2.25.1 2.26.1
  variables: {}
  twin: { layout: single }

- code: etcd-old-certificate-script-fails
  run: 2.25.1 2.26.0
  variables: { kube_network_plugin: flannel }
  ansibleArgs: [--limit, kube_node]
  twin: { ansibleArgs: [] }

- code: etcd-tracing-sample-rate-ignored
  run: 2.23.3 2.24.3
  variables: { etcd_experimental_enable_distributed_tracing: true }
  twin: { variables: { etcd_experimental_enable_distributed_tracing: false } }

- code: etcdctl-copy-retries-undefined
  run: 2.22.2 2.23.3
  variables: { container_manager: docker, etcd_deployment_type: kubeadm }
  twin: { variables: { container_manager: docker, etcd_deployment_type: docker } }
  edits: { etcd_retries: 4 }

- code: kube-reserved-slice-undefined-on-etcd
  run: 2.25.1 2.26.1
  variables: { kube_reserved: true, etcd_deployment_type: docker, container_manager: docker }
  layout: separate-etcd
  twin:
    {
      variables:
        {
          kube_reserved: true,
          etcd_deployment_type: docker,
          container_manager: docker,
          kube_reserved_cgroups_for_service_slice: kube.slice,
        },
    }
  edits: { kube_reserved_cgroups_for_service_slice: kube.slice }

- code: etcd-certificates-need-default-route
  run: 2.19 2.20.0
  variables: { kube_network_plugin: cilium, etcd_deployment_type: kubeadm }
  twin: { variables: { kube_network_plugin: cilium, etcd_deployment_type: host } }

- code: etcdctl-copy-needs-cp-in-image
  run: 2.21 2.22.2
  variables: { etcd_deployment_type: kubeadm, etcd_version: v3.5.7 }
  twin: { variables: { etcd_deployment_type: kubeadm } }

- code: etcd-pin-too-old-for-kubeadm
  run: 2.31 master
  variables: { etcd_deployment_type: kubeadm, etcd_version: '3.5.29' }
  twin: { variables: { etcd_deployment_type: kubeadm } }
