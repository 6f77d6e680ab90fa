- code: anonymous-auth-off-fails-health-check
  run: 2.30.0 2.31.0
  variables: { kube_api_anonymous_auth: false }
  twin: { variables: { kube_api_anonymous_auth: true } }

- code: anonymous-binding-removal-not-retried
  run: 2.30.0 2.31.0
  variables: { remove_anonymous_access: true }
  twin: { variables: { remove_anonymous_access: false } }

- code: api-check-asks-ipv4-address
  run: 2.28.1 2.29.1
  variables: { ipv4_stack: false, ipv6_stack: true, kube_apiserver_bind_address: '2001:db8::11' }
  twin: { variables: { ipv4_stack: false, ipv6_stack: true } }

- code: api-check-url-lacks-ipv6-brackets
  run: 2.28.1 2.29.1
  variables: { ipv4_stack: false, ipv6_stack: true, ip: '2001:db8::11', ip6: '2001:db8::11' }
  layout: single
  twin: { variables: { ipv4_stack: false, ipv6_stack: true, ip6: '2001:db8::11' } }

- code: apiserver-cert-loses-default-address
  run: 2.27.1 2.28.0
  variables: { ip: 192.0.2.11 }
  twin: { variables: {} }

- code: apiserver-san-not-quoted
  run: 2.27.1 2.28.1
  variables: { supplementary_addresses_in_ssl_keys: ['*.k8s.example.com'] }
  twin: { variables: { supplementary_addresses_in_ssl_keys: [api.k8s.example.com, 10.0.0.1] } }

- code: apiserver-tracing-endpoint-not-quoted
  run: 2.27.1 2.28.1
  variables: { kube_apiserver_tracing: true }
  twin: { variables: { kube_apiserver_tracing: true, kube_apiserver_tracing_endpoint: '0.0.0.0:4317' } }

- code: bind-address-written-into-kubeconfigs
  run: 2.29.1 2.30.0
  variables: { kube_apiserver_bind_address: 0.0.0.0 }
  twin: { variables: { kube_apiserver_bind_address: '::' } }

- code: certificate-timer-always-renews
  run: 2.28.1 2.29.1
  variables: { auto_renew_certificates: true }
  twin: { variables: { auto_renew_certificates: false } }

- code: certificate-timer-invalid
  run: 2.22.2 2.23.3
  variables: { auto_renew_certificates: true }
  layout: seven-control-planes
  twin: { layout: stacked }

- code: control-plane-taint-lost
  run: 2.22.2@1.24.10 2.23.0@1.25.13
  variables: {}
  twin: { run: 2.22.2@1.25.6 2.23.0@1.26.8 }

- code: default-node-selector-has-no-directory
  run: 2.25.1 2.26.1
  variables:
    {
      kube_apiserver_enable_admission_plugins: [PodNodeSelector],
      kube_apiserver_admission_plugins_podnodeselector_default_node_selector: network=a,
    }
  twin: { variables: { kube_apiserver_enable_admission_plugins: [PodNodeSelector] } }

- code: default-node-selector-ignored
  run: 2.25.1 2.26.1
  variables:
    {
      kube_apiserver_admission_control_config_file: true,
      kube_apiserver_enable_admission_plugins: [PodNodeSelector],
      kube_apiserver_admission_plugins_podnodeselector_default_node_selector: network=a,
    }
  twin:
    {
      variables:
        {
          kube_apiserver_admission_control_config_file: true,
          kube_apiserver_enable_admission_plugins: [PodNodeSelector],
        },
    }

- code: default-node-selector-takes-effect
  run: 2.26.1 2.27.0
  variables:
    {
      kube_apiserver_admission_control_config_file: true,
      kube_apiserver_enable_admission_plugins: [PodNodeSelector],
      kube_apiserver_admission_plugins_podnodeselector_default_node_selector: network=a,
    }
  twin:
    {
      variables:
        {
          kube_apiserver_admission_control_config_file: true,
          kube_apiserver_enable_admission_plugins: [PodNodeSelector],
        },
    }

- code: first-control-plane-delegates-to-item
  run: 2.23.3 2.24.3
  variables: { ip: 192.0.2.11, ansible_host: '{{ ip }}' }
  twin: { variables: { ip: 192.0.2.11 } }

- code: first-control-plane-is-not-inventory-host
  run: 2.28.1 2.29.1
  variables: { kube_override_hostname: node-a.example.test }
  layout: single
  twin: { variables: { kube_override_hostname: '{{ inventory_hostname }}' } }

- code: image-policy-webhook-template-missing
  run: 2.30.0 2.31.0
  variables:
    {
      kube_apiserver_admission_control_config_file: true,
      kube_apiserver_enable_admission_plugins: [ImagePolicyWebhook],
    }
  twin:
    {
      variables:
        { kube_apiserver_admission_control_config_file: true, kube_apiserver_enable_admission_plugins: [PodSecurity] },
    }

- code: local-kubeconfig-needs-ca-key
  run: 2.30.0 2.31.0
  variables: { kube_external_ca_mode: true, kubeconfig_localhost: true }
  twin: { variables: { kube_external_ca_mode: true, kubeconfig_localhost: false } }

- code: podsecurity-config-empty
  run: 2.27.1 2.28.0
  variables:
    {
      kube_apiserver_admission_control_config_file: true,
      kube_apiserver_enable_admission_plugins: [NodeRestriction, PodSecurity],
    }
  twin:
    {
      variables:
        {
          kube_apiserver_admission_control_config_file: true,
          kube_apiserver_enable_admission_plugins: [NodeRestriction, PodSecurity],
          kube_pod_security_use_default: true,
        },
    }

- code: san-check-fails-with-new-openssl
  run: 2.25.1 2.26.1
  variables: { supplementary_addresses_in_ssl_keys: [api.example.org] }
  twin: { variables: {} }

- code: secrets-key-replaced-by-apiserver-tag
  run: 2.22.2 2.23.3
  variables: { kube_encrypt_secret_data: true }
  ansibleArgs: [--tags, kube-apiserver]
  twin: { ansibleArgs: [] }

- code: security-context-deny-plugin-removed
  run: 2.30.0 2.31.0
  variables: { kube_apiserver_enable_admission_plugins: [NodeRestriction, SecurityContextDeny] }
  twin: { variables: { kube_apiserver_enable_admission_plugins: [NodeRestriction] } }

- code: token-auth-file-flag-dropped
  run: 2.30.0 2.31.0
  variables: { kube_token_auth: true }
  twin: { variables: { kube_token_auth: false } }

- code: volume-label-plugin-removed
  run: 2.30.0 2.31.0
  variables: { kube_apiserver_enable_admission_plugins: [NodeRestriction, PersistentVolumeLabel] }
  twin: { variables: { kube_apiserver_enable_admission_plugins: [NodeRestriction] } }

- code: certificate-renewal-waits-on-6443
  run: 2.19 2.20.0
  variables: { auto_renew_certificates: true, kube_apiserver_port: 8443 }
  twin: { variables: { auto_renew_certificates: true, kube_apiserver_port: 6443 } }
