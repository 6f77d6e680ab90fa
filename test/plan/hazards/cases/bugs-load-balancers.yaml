- code: apiserver-lb-name-undefined
  run: 2.29.1 2.30.0
  variables: { loadbalancer_apiserver_localhost: false }
  twin:
    {
      variables:
        { loadbalancer_apiserver_localhost: false, apiserver_loadbalancer_domain_name: lb-apiserver.kubernetes.local },
    }
  edits: { apiserver_loadbalancer_domain_name: lb-apiserver.kubernetes.local }

- code: cni-dials-local-proxy-on-control-plane
  run: 2.30.0 2.31.0
  variables: { loadbalancer_apiserver_port: 8443 }
  twin: { variables: { loadbalancer_apiserver_port: 6443 } }

- code: haproxy-rejects-ipv6-bind-line
  run: 2.28.1 2.29.1
  variables: { loadbalancer_apiserver_type: haproxy, ipv6_stack: true }
  twin: { variables: { loadbalancer_apiserver_type: haproxy, ipv6_stack: false } }

- code: kube-proxy-ignores-local-proxy-port
  run: 2.30.0 2.31.0
  variables: { loadbalancer_apiserver_port: 8443 }
  twin: { variables: { loadbalancer_apiserver_port: 6443 } }

- code: kube-vip-masquerade-lacks-iptables
  run: 2.26.1 2.27.1
  variables: { kube_vip_enabled: true, kube_vip_lb_fwdmethod: masquerade }
  twin: { variables: { kube_vip_enabled: true, kube_vip_lb_fwdmethod: local } }

- code: kube-vip-masquerade-not-privileged
  run: 2.25.1 2.26.1
  variables: { kube_vip_enabled: true, kube_vip_lb_enable: true, kube_vip_lb_fwdmethod: masquerade }
  twin: { variables: { kube_vip_enabled: true, kube_vip_lb_enable: true, kube_vip_lb_fwdmethod: local } }

- code: kube-vip-pinned-image-gets-vip-subnet
  run: 2.30.0 2.31.0
  variables: { kube_vip_enabled: true, kube_vip_image_tag: v0.8.9 }
  twin: { variables: { kube_vip_enabled: true, kube_vip_image_tag: v0.8.9, kube_vip_version: 0.8.9 } }

- code: kube-vip-service-election-stalls
  run: 2.30.0 2.31.0
  variables: { kube_vip_enabled: true, kube_vip_services_enabled: true, kube_vip_enableServicesElection: true }
  twin:
    {
      variables:
        {
          kube_vip_enabled: true,
          kube_vip_services_enabled: true,
          kube_vip_enableServicesElection: true,
          kube_vip_version: 1.0.0,
        },
    }

- code: kube-vip-services-election-ignored
  run: 2.22.2 2.23.3
  variables:
    {
      kube_vip_enabled: true,
      kube_vip_address: 192.0.2.10,
      kube_vip_services_enabled: true,
      kube_vip_enableServicesElection: true,
    }
  twin:
    {
      variables:
        {
          kube_vip_enabled: true,
          kube_vip_address: 192.0.2.10,
          kube_vip_services_enabled: true,
          kube_vip_enableServicesElection: false,
        },
    }

- code: local-proxy-takes-apiserver-port
  run: 2.30.0 2.31.0
  variables: { kube_apiserver_bind_address: 0.0.0.0 }
  twin: { variables: { kube_apiserver_bind_address: '::' } }

- code: metallb-aggregation-length-refused
  run: 2.30.0 2.31.0
  variables:
    {
      metallb_enabled: true,
      kube_proxy_strict_arp: true,
      metallb_config:
        {
          address_pools: { p: { ip_range: [192.0.2.0/24] } },
          layer3:
            {
              defaults: { peer_port: 179 },
              metallb_peers:
                { a: { peer_address: 192.0.2.1, peer_asn: 1, my_asn: 2, address_pool: [p], aggregation_length: 24 } },
            },
        },
    }
  twin:
    {
      variables:
        {
          metallb_enabled: true,
          kube_proxy_strict_arp: true,
          metallb_config:
            {
              address_pools: { p: { ip_range: [192.0.2.0/24] } },
              layer3:
                {
                  defaults: { peer_port: 179 },
                  metallb_peers: { a: { peer_address: 192.0.2.1, peer_asn: 1, my_asn: 2, address_pool: [p] } },
                },
            },
        },
    }

- code: metallb-assigns-dot-zero-addresses
  run: 2.23.3 2.24.0
  variables:
    {
      metallb_enabled: true,
      kube_proxy_strict_arp: true,
      metallb_config:
        { address_pools: { primary: { ip_range: [198.51.100.0/24], auto_assign: true } }, layer2: [primary] },
    }
  twin:
    {
      variables:
        {
          metallb_enabled: true,
          kube_proxy_strict_arp: true,
          metallb_config:
            {
              address_pools: { primary: { ip_range: [198.51.100.0/24], auto_assign: true, avoid_buggy_ips: true } },
              layer2: [primary],
            },
        },
    }

- code: metallb-keeps-only-last-community
  run: 2.30.0 2.31.0
  variables:
    {
      metallb_enabled: true,
      kube_proxy_strict_arp: true,
      metallb_config:
        {
          address_pools: { p: { ip_range: [192.0.2.0/24] } },
          layer3:
            {
              defaults: { peer_port: 179 },
              metallb_peers:
                { a: { peer_address: 192.0.2.1, peer_asn: 1, my_asn: 2, address_pool: [p], communities: [a, b] } },
            },
        },
    }
  twin:
    {
      variables:
        {
          metallb_enabled: true,
          kube_proxy_strict_arp: true,
          metallb_config:
            {
              address_pools: { p: { ip_range: [192.0.2.0/24] } },
              layer3:
                {
                  defaults: { peer_port: 179 },
                  metallb_peers:
                    { a: { peer_address: 192.0.2.1, peer_asn: 1, my_asn: 2, address_pool: [p], communities: [a] } },
                },
            },
        },
    }

- code: metallb-namespace-undefined
  run: 2.28.1 2.29.1
  variables: { metallb_enabled: true }
  twin: { variables: { metallb_enabled: true, metallb_namespace: metallb-system } }
  edits: { metallb_namespace: metallb-system }

- code: metallb-pool-needs-auto-assign
  run: 2.22.2 2.23.3
  variables:
    {
      metallb_enabled: true,
      kube_proxy_strict_arp: true,
      metallb_config: { address_pools: { primary: { ip_range: [192.0.2.100-192.0.2.150] } }, layer2: [primary] },
    }
  twin:
    {
      variables:
        {
          metallb_enabled: true,
          kube_proxy_strict_arp: true,
          metallb_config:
            {
              address_pools: { primary: { ip_range: [192.0.2.100-192.0.2.150], auto_assign: true } },
              layer2: [primary],
            },
        },
    }

- code: metallb-strict-arp-without-kube-proxy
  run: 2.30.0 2.31.0
  variables: { metallb_enabled: true, kube_proxy_remove: true }
  twin: { variables: { metallb_enabled: true, kube_proxy_remove: true, kube_proxy_strict_arp: true } }
  edits: { kube_proxy_strict_arp: true }

- code: metallb-wait-fails-on-replaced-pod
  run: 2.23.3 2.24.3
  variables:
    {
      metallb_enabled: true,
      kube_proxy_strict_arp: true,
      metallb_config:
        { address_pools: { primary: { ip_range: [192.0.2.100-192.0.2.150], auto_assign: true } }, layer2: [primary] },
    }
  twin:
    {
      variables:
        {
          metallb_enabled: false,
          kube_proxy_strict_arp: true,
          metallb_config:
            {
              address_pools: { primary: { ip_range: [192.0.2.100-192.0.2.150], auto_assign: true } },
              layer2: [primary],
            },
        },
    }

- code: metallb-waits-on-cordoned-single-node
  run: 2.30.0 2.31.0
  variables: { metallb_enabled: true }
  layout: one-node
  twin: { layout: stacked }

- code: workers-keep-disabled-local-proxy
  run: 2.26.1 2.27.1
  variables: { loadbalancer_apiserver_localhost: false }
  earlier: { loadbalancer_apiserver_localhost: true }
  twin: { earlier: { loadbalancer_apiserver_localhost: false } }

- code: workers-miss-new-load-balancer
  run: 2.22.2 2.23.3
  variables: { loadbalancer_apiserver: { address: 192.0.2.10, port: 6443 } }
  earlier: {}
  twin: { earlier: { loadbalancer_apiserver: { address: 192.0.2.10, port: 6443 } } }

- code: kube-vip-ignores-apiserver-port
  run: 2.19 2.20.0
  variables: { kube_vip_enabled: true, kube_apiserver_port: 8443 }
  twin: { variables: { kube_vip_enabled: true, kube_apiserver_port: 6443 } }

- code: metallb-wait-too-short
  run: 2.21 2.22.2
  variables: { metallb_enabled: true }
  twin: { variables: { metallb_enabled: false } }

- code: kube-vip-prefix-takes-effect
  run: 2.29 2.30
  variables: { kube_vip_enabled: true, kube_vip_arp_enabled: true, kube_vip_address: '2001:db8::1' }
  twin: { variables: { kube_vip_enabled: true, kube_vip_arp_enabled: true, kube_vip_address: '192.0.2.1' } }

- code: metallb-pin-outruns-manifest
  run: 2.30 2.31
  variables: { metallb_enabled: true, metallb_version: '0.14.9' }
  twin: { variables: { metallb_enabled: true } }

- code: metallb-controller-tolerations-ignored
  run: 2.30 2.31
  variables: { metallb_enabled: true, metallb_controller_tolerations: [{ operator: Exists }] }
  twin: { variables: { metallb_enabled: true, metallb_controller_tolerations: [] } }

- code: kube-vip-lacks-ipvs-modules
  run: 2.30 2.31
  variables: { kube_vip_enabled: true, kube_vip_lb_enable: true, kube_proxy_mode: iptables }
  twin: { variables: { kube_vip_enabled: true, kube_vip_lb_enable: false, kube_proxy_mode: iptables } }
