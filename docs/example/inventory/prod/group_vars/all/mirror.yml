mirror: https://mirror.example.org
kubeadm_download_url: "{{ mirror }}/k8s/{{ kube_version }}/{{ image_arch }}/kubeadm"
