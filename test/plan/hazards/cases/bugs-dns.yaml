- code: coredns-disruption-budget-undefined
  run: 2.26.1 2.27.0
  variables: { coredns_pod_disruption_budget: true }
  twin: { variables: { coredns_pod_disruption_budget: false } }

- code: coredns-dual-manifest-task-fails
  run: 2.23.3 2.24.3
  variables: { dns_mode: coredns_dual }
  twin: { variables: { dns_mode: coredns } }

- code: coredns-replicas-reset-to-two
  run: 2.28.1 2.29.0
  variables: { enable_dns_autoscaler: false }
  twin: { variables: { enable_dns_autoscaler: false, coredns_replicas: 4 } }

- code: coredns-service-loses-udp-port
  run: 2.23.3 2.24.1
  variables: { dns_mode: coredns }
  twin: { variables: { dns_mode: manual, manual_dns_server: 192.0.2.53 } }

- code: default-searchdomains-undefined
  run: 2.30.0 2.31.0
  variables: { remove_default_searchdomains: true, searchdomains: [example.org] }
  twin: { variables: { remove_default_searchdomains: false, searchdomains: [example.org] } }
  edits: { default_searchdomains: [] }

- code: dhclient-empty-nameservers-on-etcd-hosts
  run: 2.24.3 2.25.1
  variables: {}
  layout: separate-etcd
  twin: { layout: stacked }

- code: dns-autoscaler-node-selector-ignored
  run: 2.30.0 2.31.0
  variables: { dns_autoscaler_deployment_nodeselector: 'role: infra' }
  twin: { variables: { dns_autoscaler_deployment_nodeselector: 'kubernetes.io/os: linux' } }

- code: nameserver-check-without-cluster-dns
  run: 2.22.2 2.23.3
  variables: { dns_mode: none }
  twin: { variables: { dns_mode: none, upstream_dns_servers: [192.0.2.53] } }

- code: nodelocaldns-deployed-without-cluster-dns
  run: 2.30.0 2.31.0
  variables: { dns_mode: none }
  twin: { variables: { dns_mode: none, enable_nodelocaldns: false } }

- code: nodelocaldns-ipv6-health-address
  run: 2.29.1 2.30.0
  variables: { nodelocaldns_ip: 'fd00::10' }
  twin: { variables: { nodelocaldns_ip: 169.254.25.10 } }

- code: nodelocaldns-secondary-undefined
  run: 2.26.1 2.27.0
  variables: { enable_nodelocaldns_secondary: true }
  twin: { variables: { enable_nodelocaldns_secondary: false } }

- code: resolved-loses-cluster-search-domains
  run: 2.22.2 2.23.3
  variables: {}
  twin: { variables: { remove_default_searchdomains: false } }

- code: commented-nameservers-come-back
  run: 2.19 2.20.0
  variables: { resolvconf_mode: host_resolvconf }
  twin: { variables: { resolvconf_mode: none } }

- code: nameserver-with-comment-not-seen
  run: 2.20 2.21.0
  variables: {}
  twin: { variables: { upstream_dns_servers: ['192.0.2.53'] } }

- code: coredns-too-new-for-kubeadm
  run: 2.20@1.24.6 2.21.0@1.24.6
  variables: {}
  edits: { coredns_version: v1.8.6 }
  twin: { run: '2.20 2.21.0' }

- code: nodes-resolve-through-pod-network
  run: 2.23 2.24
  variables: { resolvconf_mode: host_resolvconf, enable_nodelocaldns: false }
  twin: { variables: { resolvconf_mode: none, enable_nodelocaldns: false } }

- code: coredns-cannot-bind-port-53
  run: 2.24 2.25
  variables: { container_manager: docker }
  twin: { variables: { container_manager: crio } }

- code: coredns-cannot-bind-port-53
  run: 2.24 2.25
  variables: {}
  twin: { variables: { containerd_enable_unprivileged_ports: true } }
