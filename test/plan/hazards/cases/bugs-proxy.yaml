- code: csr-approver-helm-ignores-no-proxy
  run: 2.30.0 2.31.0
  variables:
    {
      https_proxy: 'http://proxy.example.test:3128',
      kubelet_rotate_server_certificates: true,
      loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 },
    }
  twin:
    {
      variables:
        {
          https_proxy: 'http://proxy.example.test:3128',
          kubelet_rotate_server_certificates: true,
          loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 },
          kubelet_csr_approver_enabled: false,
        },
    }

- code: custom-cni-helm-ignores-no-proxy
  run: 2.30.0 2.31.0
  variables:
    {
      https_proxy: 'http://proxy.example.test:3128',
      kube_network_plugin: custom_cni,
      custom_cni_chart_release_name: cilium,
      loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 },
    }
  twin:
    {
      variables:
        {
          kube_network_plugin: custom_cni,
          custom_cni_chart_release_name: cilium,
          loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 },
        },
    }

- code: image-save-ignores-proxy
  run: 2.28.1 2.29.1
  variables: { download_run_once: true, https_proxy: http://proxy.example.org:3128 }
  twin: { variables: { download_run_once: true } }

- code: no-proxy-becomes-list-of-characters
  run: 2.29.1 2.30.0
  variables: { http_proxy: 'http://proxy.example.test:3128' }
  layout: one-node
  twin: { variables: { http_proxy: 'http://proxy.example.test:3128', no_proxy: 'localhost,127.0.0.1' } }
  edits:
    {
      no_proxy: '192.0.2.11,cp1,cp1.cluster.local,127.0.0.1,localhost,10.233.0.0/18,10.233.64.0/18,svc,svc.cluster.local',
    }

- code: no-proxy-needs-load-balancer-address
  run: 2.30.0 2.31.0
  variables:
    {
      http_proxy: 'http://proxy.example.test:3128',
      apiserver_loadbalancer_domain_name: api.example.test,
      loadbalancer_apiserver: { port: 6443 },
    }
  twin:
    {
      variables:
        {
          http_proxy: 'http://proxy.example.test:3128',
          apiserver_loadbalancer_domain_name: api.example.test,
          loadbalancer_apiserver: { address: 192.0.2.100, port: 6443 },
        },
    }

- code: proxy-fails-when-run-as-collection
  run: 2.23.3 2.24.3
  variables: { http_proxy: 'http://proxy.example.com:3128' }
  twin: { variables: { http_proxy: 'http://proxy.example.com:3128', no_proxy: 'localhost,127.0.0.1,192.0.2.0/24' } }

- code: proxy-no-proxy-task-lacks-hostname
  run: 2.23.3 2.24.0
  variables: { http_proxy: 'http://proxy.example.com:3128' }
  twin: { variables: { http_proxy: 'http://proxy.example.com:3128', no_proxy: 'localhost,127.0.0.1,192.0.2.0/24' } }

- code: removed-proxy-stays-in-runtime
  run: 2.28.1 2.29.1
  variables: {}
  earlier: { http_proxy: http://proxy.example.org:3128 }
  twin: { variables: { http_proxy: http://proxy.example.org:8080 } }

- code: rhel-subscription-gets-proxy-scheme
  run: 2.21 2.22.2
  variables: { http_proxy: 'http://proxy.example.test:3128' }
  twin: { variables: {} }

- code: crio-key-removal-ignores-proxy
  run: 2.20 2.21.0
  variables: { container_manager: crio, http_proxy: 'http://proxy.example.test:3128' }
  twin: { variables: { container_manager: crio } }
