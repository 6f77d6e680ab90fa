- code: boolean-given-as-text
  run: 2.28.1 2.29.1
  variables: { helm_enabled: 'true' }
  twin: { variables: { helm_enabled: true } }

- code: bootstrap-os-tag-renamed
  run: 2.30.0 2.31.0
  variables: {}
  ansibleArgs: [--skip-tags, bootstrap-os]
  twin: { ansibleArgs: [--skip-tags, bootstrap_os] }

- code: control-plane-tag-misses-its-role
  run: 2.28.1 2.29.1
  variables: {}
  ansibleArgs: [--tags, control-plane]
  twin: { ansibleArgs: [--tags, node] }

- code: drain-cut-off-after-two-minutes
  run: 2.30.0 2.31.0
  variables: { drain_timeout: 10m }
  twin: { variables: { drain_timeout: 600s } }

- code: fallback-ips-variable-removed
  run: 2.30.0 2.31.0
  variables: { kubelet_address: '{{ fallback_ips[inventory_hostname] }}' }
  twin: { variables: { kubelet_address: '{{ fallback_ip }}' } }

- code: group-check-marked-unsafe
  run: 2.22.2 2.23.1
  variables: {}
  twin: { variables: { ignore_assert_errors: true } }

- code: is-master-variables-removed
  run: 2.30.0 2.31.0
  variables: { kubelet_max_pods: '{{ 50 if is_kube_master else 110 }}' }
  twin: { variables: { kubelet_max_pods: "{{ 50 if 'kube_control_plane' in group_names else 110 }}" } }

- code: limit-fallback-ip-not-cached
  run: 2.26.1 2.27.0
  variables: {}
  ansibleArgs: [--limit, w1]
  twin: { variables: { ip: 192.0.2.11 } }

- code: limit-hardening-lacks-node-addresses
  run: 2.28.1 2.29.1
  variables: { kubelet_systemd_hardening: true }
  ansibleArgs: [--limit, w1]
  twin: { variables: {} }

- code: limit-lacks-other-nodes-addresses
  run: 2.25.1 2.26.0
  variables: {}
  ansibleArgs: [--limit, kube_node]
  twin: { ansibleArgs: [] }

- code: limit-needs-fact-cache
  run: 2.30.0 2.31.0
  variables: {}
  ansibleArgs: [--limit=w1]
  twin: { ansibleArgs: [] }

- code: limit-to-one-host-fails-in-multus-role
  run: 2.24.3 2.25.1
  variables: {}
  ansibleArgs: [--limit, w1]
  twin: { ansibleArgs: [--limit, 'w1,w2'] }

- code: limit-needs-fact-cache
  run: 2.29 2.30
  variables: {}
  ansibleArgs: ['--limit', w1]
  twin: { hosts: "[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1\n" }

- code: failed-drain-leaves-renamed-node-cordoned
  run: 2.19 2.20.0
  variables: { kube_override_hostname: other }
  twin: { variables: {} }

- code: short-ipaddr-filter
  run: 2.23 2.24
  variables: {}
  twin: { run: '2.24 2.25' }
