kube_version: 1.34.3
kube_network_plugin: flannel
container_manager: containerd
