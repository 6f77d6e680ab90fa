- import_playbook: join-groups.yml
# Starts a pod on the first control-plane node and on the first and last worker, and removes them again. The pods have
# the runtime's own pause image, and the node's Python talks from their network namespaces.
- name: Test the traffic between pods, and DNS
  hosts: >-
    {{ ((groups['kube_control_plane'] | default(groups['kube-master'], true))[:1]
        + (groups['kube_node'] | default(groups['kube-node'], true)
           | reject('in', groups['kube_control_plane'] | default(groups['kube-master'], true)) | list)[:1]
        + (groups['kube_node'] | default(groups['kube-node'], true))[-1:]) | unique | list }}
  gather_facts: false
  become: true
  vars:
    kplan_control: '{{ ansible_play_hosts_all | first }}'
    kplan_kubectl:
      - "{{ hostvars[kplan_control].bin_dir | default('/usr/local/bin') }}/kubectl"
      - --kubeconfig={{ hostvars[kplan_control].kube_config_dir | default('/etc/kubernetes') }}/admin.conf
      - --namespace=kube-system
    kplan_name: kplan-traffic-{{ ansible_play_hosts_all.index(inventory_hostname) }}
    kplan_remove: "{{ kplan_kubectl + ['delete', 'pod', kplan_name, '--ignore-not-found'] }}"
    kplan_pod: '{{ kplan_started.stdout | from_json }}'
    kplan_inside:
      - nsenter
      - --net=/proc/{{ kplan_process.stdout }}/ns/net
      - '{{ ansible_facts.python.executable }}'
      - -c
      - '{{ kplan_script }}'
    kplan_script: "{{ lookup('file', 'traffic.py') }}"
  tasks:
    - name: Find the node's Python
      setup: { gather_subset: ['!all', '!min', python] }
    - name: Find the pause image
      shell: >-
        cat /etc/containerd/config.toml /etc/crio/crio.conf /etc/systemd/system/cri-dockerd.service 2>/dev/null
        | sed -En 's/^ *(sandbox|sandbox_image|pause_image) *= *.([[:alnum:]_.:@/-]+).*/\2/p;
        s/.*--pod-infra-container-image=([^ ]+).*/\1/p' | head -n 1 | grep .
      register: kplan_image
      changed_when: false
    - name: Test
      block:
        - name: Remove the pod of an earlier test
          command: { argv: '{{ kplan_remove }}' }
          delegate_to: '{{ kplan_control }}'
        - name: Start a pod
          command:
            argv: "{{ kplan_kubectl + ['create', '--filename=-'] }}"
            stdin: '{{ kplan_manifest | to_yaml }}'
          delegate_to: '{{ kplan_control }}'
          vars:
            kplan_manifest:
              apiVersion: v1
              kind: Pod
              metadata: { name: '{{ kplan_name }}' }
              spec:
                nodeName: '{{ kube_override_hostname | default(inventory_hostname, true) | string | trim | lower }}'
                activeDeadlineSeconds: 1800
                terminationGracePeriodSeconds: 1
                automountServiceAccountToken: false
                tolerations: [{ operator: Exists }]
                securityContext: { runAsNonRoot: true, runAsUser: 65535, seccompProfile: { type: RuntimeDefault } }
                containers:
                  - name: pause
                    image: '{{ kplan_image.stdout }}'
                    imagePullPolicy: IfNotPresent
                    resources: { limits: { cpu: 50m, memory: 32Mi } }
                    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
        - name: Wait until it is ready
          command:
            argv: "{{ kplan_kubectl + ['wait', 'pod', kplan_name, '--for=condition=Ready', '--timeout=300s', '--output=json'] }}"
          delegate_to: '{{ kplan_control }}'
          register: kplan_started
          changed_when: false
        - name: Find its process
          shell: |
            for file in $(grep -l {{ ('pod' ~ kplan_pod.metadata.uid | replace('-', '.')) | quote }} /proc/[0-9]*/cgroup 2>/dev/null); do
              folder=${file%/*}
              if grep -qx pause "$folder/comm" && test -s "$folder/root/etc/resolv.conf"; then echo "${folder##*/}"; exit; fi
            done
            exit 1
          register: kplan_process
          changed_when: false
        - name: Note its address
          set_fact: { kplan_address: '{{ kplan_pod.status.podIP }}' }
        - name: Listen in the pod
          command: { argv: "{{ kplan_inside + ['serve', kplan_address] }}" }
          async: 600
          poll: 0
          changed_when: false
        - name: Reach the other pods, and look up a name
          command:
            argv: >-
              {{ kplan_inside + ['ask', kplan_address, '/proc/' ~ kplan_process.stdout ~ '/root/etc/resolv.conf']
                 + ansible_play_hosts | reject('equalto', inventory_hostname) | map('extract', hostvars, 'kplan_address') | list }}
          register: kplan_asked
          changed_when: false
          failed_when: false
          until: kplan_asked.rc | default(1) == 0
          retries: '{{ kplan_traffic_retries | default(8) }}'
          delay: 10
          ignore_errors: true
          no_log: true
        - name: Give the result
          assert:
            that: kplan_asked.rc | default(1) == 0
            quiet: true
            fail_msg: "From the pod at {{ kplan_address }}: {{ kplan_asked.stderr | default('the test did not run.') }}"
      always:
        - name: Remove the pod
          command: { argv: '{{ kplan_remove }}' }
          delegate_to: '{{ kplan_control }}'
