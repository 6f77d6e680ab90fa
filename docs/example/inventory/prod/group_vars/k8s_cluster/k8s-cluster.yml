# Raised one minor at a time.
kube_version: v1.31.9
kube_network_plugin: calico
container_manager: containerd
