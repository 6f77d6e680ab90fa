kube_version: 1.33.7
kube_network_plugin: calico
container_manager: containerd
