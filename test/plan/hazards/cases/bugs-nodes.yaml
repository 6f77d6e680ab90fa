- code: centos-7-mirrorlist-gone
  run: 2.24.3 2.25.0
  variables: {}
  twin: { run: 2.24.3 2.25.1 }

- code: centos-base-repo-file-missing
  run: 2.23.3 2.24.2
  variables: {}
  twin: { run: 2.23.3 2.24.3 }

- code: debian-13-package-not-available
  run: 2.27.1 2.28.1
  variables: {}
  twin: { run: 2.28.1 2.29.0 }

- code: dhclient-domains-not-quoted
  run: 2.26.1 2.27.1
  variables: { resolvconf_mode: host_resolvconf }
  twin: { variables: { resolvconf_mode: none } }

- code: dual-stack-node-without-ipv6-route
  run: 2.30.0 2.31.0
  variables: { ipv6_stack: true }
  twin: { variables: { ipv6_stack: true, ip6: '2001:db8::1' } }

- code: fallback-ip-no-longer-defined
  run: 2.30.0 2.31.0
  variables: { kubelet_bind_address: '{{ ip | default(fallback_ip) }}' }
  twin: { variables: { kubelet_bind_address: '{{ main_ip }}' } }

- code: flatcar-facts-before-python-is-set
  run: 2.23.3 2.24.0
  variables: {}
  twin: { variables: { ansible_python_interpreter: /opt/bin/python } }

- code: flatcar-package-install-fails
  run: 2.24.3 2.25.0
  variables: {}
  twin: { run: 2.24.3 2.25.1 }

- code: flatcar-python-fallback-undefined
  run: 2.25.1 2.26.1
  variables: {}
  twin: { variables: { ansible_interpreter_python_fallback: [/opt/bin/python] } }

- code: node-labels-fail-without-hostname-override
  run: 2.24.3 2.25.1
  variables: { kube_override_hostname: '', node_labels: { zone: a } }
  twin: { variables: { node_labels: { zone: a } } }

- code: node-taint-edits-ignored
  run: 2.23.3 2.24.3
  variables: { node_taints: ['dedicated=batch:NoSchedule'] }
  earlier: { node_taints: [] }
  twin: { earlier: { node_taints: ['dedicated=batch:NoSchedule'] } }

- code: node-taints-reach-existing-nodes
  run: 2.24.3 2.25.1
  variables: { node_taints: ['dedicated=batch:NoSchedule'] }
  twin: { variables: { node_taints: [] } }

- code: ntp-conflicts-with-timesyncd
  run: 2.26.1 2.27.1
  variables: { ntp_enabled: true }
  twin: { variables: { ntp_enabled: false } }

- code: ntp-package-missing-on-debian-13
  run: 2.30.0 2.31.0
  variables: { ntp_enabled: true }
  twin: { variables: { ntp_enabled: true, ntp_package: ntpsec } }

- code: oracle-linux-8-centos-extras-repo-gone
  run: 2.30.0 2.31.0
  variables: {}
  twin: { variables: { use_oracle_public_repo: false } }

- code: oracle-linux-centos-extras-repo-gone
  run: 2.24.3 2.25.0
  variables: {}
  twin: { variables: { use_oracle_public_repo: false } }

- code: pod-range-check-without-network-plugin
  run: 2.26.1 2.27.1
  variables: { kube_network_plugin: none, kubelet_max_pods: 300 }
  twin: { variables: { kube_network_plugin: none, kubelet_max_pods: 250 } }

- code: suse-ntp-service-name-wrong
  run: 2.22.2 2.23.3
  variables: { ntp_enabled: true }
  twin: { variables: { ntp_enabled: true, ntp_package: chrony } }

- code: ping-package-fails-on-immutable-os
  run: 2.19 2.20.0
  variables: { access_ip: '192.0.2.1' }
  twin: { variables: { access_ip: '192.0.2.1', ping_access_ip: false } }

- code: ntp-package-fails-on-immutable-os
  run: 2.20 2.21.0
  variables: { ntp_enabled: true }
  twin: { variables: { ntp_enabled: false } }

- code: oracle-linux-9-gets-centos-extras
  run: 2.19 2.20.0
  variables: {}
  twin: { variables: { use_oracle_public_repo: false } }

- code: flatcar-ntp-service-name-wrong
  run: 2.21 2.22.2
  variables: { ntp_enabled: true }
  twin: { variables: { ntp_enabled: false } }
