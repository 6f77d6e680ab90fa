ansible_user: root
ansible_python_interpreter: /usr/local/bin/warm-python
ansible_remote_tmp: /root/.ansible/tmp
ansible_ssh_transfer_method: piped
unsafe_show_logs: true

# Everything comes from the lab's mirror.
registry_host: 192.0.2.1:5000
files_repo: http://192.0.2.1:5000/files
github_url: '{{ files_repo }}/github'
dl_k8s_io_url: '{{ files_repo }}/kubernetes'
storage_googleapis_url: '{{ files_repo }}/storage'
get_helm_url: '{{ files_repo }}/helm'
kube_image_repo: '{{ registry_host }}'
gcr_image_repo: '{{ registry_host }}'
docker_image_repo: '{{ registry_host }}'
quay_image_repo: '{{ registry_host }}'
github_image_repo: '{{ registry_host }}'
containerd_registries_mirrors:
  - prefix: '{{ registry_host }}'
    server: 'http://{{ registry_host }}'
    mirrors:
      - host: 'http://{{ registry_host }}'
        capabilities: [pull, resolve]
upstream_dns_servers: [192.0.2.1]

# The mirror's files are not upstream's. lab_checksums is in checksums.json, which the set-up writes.
kubeadm_binary_checksum: '{{ lab_checksums.kubeadm[kube_version] }}'
kubelet_binary_checksum: '{{ lab_checksums.kubelet[kube_version] }}'
kubectl_binary_checksum: '{{ lab_checksums.kubectl[kube_version] }}'
etcd_binary_checksum: '{{ lab_checksums.etcd[etcd_version] }}'
containerd_archive_checksum: '{{ lab_checksums.containerd[containerd_version] }}'
runc_binary_checksum: '{{ lab_checksums.runc[runc_version] }}'
cni_binary_checksum: '{{ lab_checksums.cni[cni_version] }}'
crictl_binary_checksum: '{{ lab_checksums.crictl[crictl_version] }}'
nerdctl_archive_checksum: '{{ lab_checksums.nerdctl[nerdctl_version] }}'
