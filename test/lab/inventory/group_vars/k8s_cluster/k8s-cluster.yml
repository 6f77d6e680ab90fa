kube_version: 1.33.4
kube_network_plugin: cni
enable_nodelocaldns: false
enable_dns_autoscaler: false

# An emulated node is slow.
kubeadm_init_timeout: 900s
# kubeadm gives its test job 15 s, and a controller manager that has just restarted waits longer for its lease.
kubeadm_ignore_preflight_errors: [CreateJob]
control_plane_health_retries: 300
kube_controller_manager_leader_elect_lease_duration: 40s
kube_controller_manager_leader_elect_renew_deadline: 30s
kube_scheduler_leader_elect_lease_duration: 40s
kube_scheduler_leader_elect_renew_deadline: 30s
kubelet_custom_flags: [--housekeeping-interval=60s]
kubelet_status_update_frequency: 30s
kube_controller_node_monitor_grace_period: 300s
kubeadm_patches:
  - target: kube-apiserver
    patch:
      spec:
        containers:
          - name: kube-apiserver
            env: [{ name: GOGC, value: '400' }]
            startupProbe: { failureThreshold: 200 }
            livenessProbe: { periodSeconds: 120, timeoutSeconds: 60 }
            readinessProbe: { periodSeconds: 20, timeoutSeconds: 60 }
  - target: kube-controller-manager
    patch:
      spec:
        containers:
          - name: kube-controller-manager
            env: [{ name: GOGC, value: '400' }]
            startupProbe: { failureThreshold: 200 }
            livenessProbe: { periodSeconds: 120, timeoutSeconds: 60 }
  - target: kube-scheduler
    patch:
      spec:
        containers:
          - name: kube-scheduler
            env: [{ name: GOGC, value: '400' }]
            startupProbe: { failureThreshold: 200 }
            livenessProbe: { periodSeconds: 120, timeoutSeconds: 60 }
            readinessProbe: { periodSeconds: 20, timeoutSeconds: 60 }
