all:
  children:
    kube_control_plane:
      hosts:
        staging-cp1: { ansible_host: 198.51.100.11 }
    etcd:
      hosts:
        staging-cp1:
    kube_node:
      hosts:
        staging-w1: { ansible_host: 198.51.100.21 }
        staging-w2: { ansible_host: 198.51.100.22 }
        staging-w3: { ansible_host: 198.51.100.23 }
