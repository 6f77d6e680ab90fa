- code: argocd-download-lacks-checksum
  run: 2.27.1 2.28.0
  variables: { argocd_enabled: true }
  twin: { variables: { argocd_enabled: false } }

- code: argocd-pin-too-large-to-apply
  run: 2.30.0 2.31.0
  variables: { argocd_enabled: true, argocd_version: 3.3.0 }
  twin: { variables: { argocd_enabled: true } }

- code: argocd-redis-image-has-no-registry
  run: 2.30.0 2.31.0
  variables: { container_manager: crio, argocd_enabled: true }
  twin:
    {
      variables:
        {
          container_manager: crio,
          argocd_enabled: true,
          crio_registries: [{ prefix: docker.io, location: docker.io, unqualified: true }],
        },
    }

- code: cert-manager-namespace-deleted
  run: 2.30.0 2.31.0
  variables: { cert_manager_enabled: true }
  twin: { variables: { cert_manager_enabled: false } }

- code: coreos-helm-cannot-install-pyyaml
  run: 2.28.1 2.29.1
  variables: { helm_enabled: true }
  twin: { variables: { helm_enabled: false } }

- code: gateway-api-crds-not-upgraded
  run: 2.30.0 2.31.0
  variables: { gateway_api_enabled: true }
  twin: { variables: { gateway_api_enabled: false } }

- code: ingress-nginx-admission-service-missing
  run: 2.24.3 2.25.0
  variables: { ingress_nginx_enabled: true, ingress_nginx_webhook_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_webhook_enabled: false } }

- code: ingress-nginx-leader-election-forbidden
  run: 2.23.3 2.24.1
  variables: { ingress_nginx_enabled: true }
  twin:
    {
      variables:
        { ingress_nginx_enabled: true, ingress_nginx_extra_args: [--election-id=ingress-controller-leader-nginx] },
    }

- code: ingress-nginx-metrics-off
  run: 2.26.1 2.27.0
  variables: { ingress_nginx_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_extra_args: [--enable-metrics=true] } }

- code: ingress-nginx-ports-written-as-text
  run: 2.27.1 2.28.1
  variables: { ingress_nginx_enabled: true, ingress_nginx_configmap_tcp_services: { '9000': 'default/example:8080' } }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_configmap_tcp_services: {} } }

- code: ingress-nginx-publish-flags-conflict
  run: 2.29.1 2.30.0
  variables: { ingress_nginx_enabled: true, ingress_nginx_extra_args: [--publish-status-address=192.0.2.5] }
  twin:
    {
      variables:
        {
          ingress_nginx_enabled: true,
          ingress_nginx_extra_args: [--publish-status-address=192.0.2.5],
          ingress_nginx_publish_service: '',
        },
    }
  edits: { ingress_nginx_publish_service: '' }

- code: ingress-nginx-service-added
  run: 2.23.3 2.24.2
  variables: { ingress_nginx_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_host_network: true } }

- code: ingress-nginx-service-selects-no-pods
  run: 2.23.3 2.24.3
  variables: { ingress_nginx_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_host_network: true } }

- code: ingress-nginx-snippets-off
  run: 2.23.3 2.24.3
  variables: { ingress_nginx_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_configmap: { allow-snippet-annotations: 'true' } } }

- code: ingress-nginx-snippets-refused
  run: 2.29.1 2.30.0
  variables: { ingress_nginx_enabled: true, ingress_nginx_configmap: { allow-snippet-annotations: 'true' } }
  twin:
    {
      variables:
        {
          ingress_nginx_enabled: true,
          ingress_nginx_configmap: { allow-snippet-annotations: 'true', annotations-risk-level: Critical },
        },
    }

- code: ingress-status-loses-node-addresses
  run: 2.27.1 2.28.0
  variables: { ingress_nginx_enabled: true }
  twin: { variables: { ingress_nginx_enabled: true, ingress_nginx_host_network: true } }

- code: metrics-server-pin-rejects-logtostderr
  run: 2.22.2 2.23.3
  variables: { metrics_server_enabled: true, metrics_server_version: v0.7.0 }
  twin: { variables: { metrics_server_enabled: true, metrics_server_version: v0.6.4 } }

- code: prometheus-crds-not-upgraded
  run: 2.30.0 2.31.0
  variables: { prometheus_operator_crds_enabled: true }
  twin: { variables: { prometheus_operator_crds_enabled: false } }

- code: registry-nodeport-must-be-text
  run: 2.30.0 2.31.0
  variables: { registry_enabled: true, registry_service_type: NodePort, registry_service_nodeport: 30500 }
  twin: { variables: { registry_enabled: true, registry_service_type: NodePort, registry_service_nodeport: '30500' } }

- code: scheduler-plugins-silently-skipped
  run: 2.30.0 2.31.0
  variables: { scheduler_plugins_enabled: true }
  twin: { variables: { scheduler_plugins_enabled: false } }

- code: suse-helm-pyyaml-package-not-found
  run: 2.22.2 2.23.3
  variables: { helm_enabled: true }
  twin: { variables: { helm_enabled: false } }

- code: helm-copy-needs-ssh-key
  run: 2.19 2.20.0
  variables: { helm_enabled: true, ansible_password: invented }
  twin: { variables: { helm_enabled: true } }

- code: cert-manager-ca-breaks-manifest
  run: 2.20 2.21.0
  variables: { cert_manager_enabled: true, cert_manager_nodeselector: { a: b }, cert_manager_trusted_internal_ca: x }
  twin: { variables: { cert_manager_enabled: true, cert_manager_trusted_internal_ca: x } }

- code: metrics-server-takes-kubelet-port
  run: 2.21 2.22.2
  variables: { metrics_server_enabled: true, metrics_server_host_network: true }
  edits: { metrics_server_container_port: 4443 }
  twin:
    {
      variables:
        { metrics_server_enabled: true, metrics_server_host_network: true, metrics_server_container_port: 4443 },
    }

- code: argocd-password-needs-passlib
  run: 2.30 2.31
  variables: { argocd_enabled: true, argocd_admin_password: invented }
  twin: { variables: { argocd_enabled: true } }
