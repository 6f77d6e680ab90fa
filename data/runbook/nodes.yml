# Asks the nodes what `kplan preflight` cannot see through the API. It changes nothing on them, and returns no key or secret.
#
#   ansible-playbook -i INVENTORY nodes.yml -e kplan_answers=$PWD/nodes.json
#   kplan snapshot --output cluster.json
#   kplan preflight --snapshot cluster.json --snapshot nodes.json
- import_playbook: join-groups.yml
- name: Ask the nodes
  hosts: "{{ ['kube_control_plane', 'kube_node', 'calico_rr', 'etcd'] | select('in', groups) | list }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  check_mode: false
  tags: [always]
  vars:
    # With pipelining, Ansible leaves no folder of its own on a node.
    ansible_pipelining: true
    kplan_config: "{{ kube_config_dir | default('/etc/kubernetes') }}"
    kplan_images:
      containerd: "{{ containerd_storage_dir | default('/var/lib/containerd') }}"
      crio: "{{ crio_root | default('/var/lib/containers') }}"
      docker: "{{ docker_daemon_graph | default('/var/lib/docker') }}"
    kplan_arguments:
      - '{{ inventory_hostname }}'
      - "{{ bin_dir | default('/usr/local/bin') }}"
      - '{{ kplan_config }}'
      - "{{ kube_cert_dir | default(kplan_config ~ '/ssl') }}"
      - "{{ etcd_cert_dir | default(etcd_config_dir | default('/etc/ssl/etcd') ~ '/ssl') }}"
      - "{{ local_release_dir | default('/tmp/releases') }}"
      - "{{ kplan_images[container_manager | default('containerd')] | default('/var/lib') }}"
      - "{{ etcd_backup_prefix | default('/var/backups') }}"
    kplan_fact_names: >-
      ^ansible_(distribution(_version|_major_version|_release)?|os_family|pkg_mgr|service_mgr|kernel|architecture|hostname|fqdn|nodename|memtotal_mb|swaptotal_mb|processor_vcpus|default_ipv[46]|all_ipv[46]_addresses|python_version|selinux|virtualization_type)$
    kplan_first: '{{ (kplan_probe.results | default([kplan_probe]))[0] }}'
    kplan_script: "{{ lookup('file', 'probe.sh') }}"
  tasks:
    - name: Go through the bastion host, as Kubespray does
      set_fact:
        ansible_ssh_common_args: >-
          -o ProxyJump={{ hostvars.bastion.ansible_user ~ '@' if hostvars.bastion.ansible_user is defined else '' }}{{
          hostvars.bastion.ansible_host | default('bastion') }}:{{ hostvars.bastion.ansible_port | default(22) }}
      when: "'bastion' in groups.all and ansible_ssh_common_args is not defined"
    # Each item is filled in just before it is sent, so the two times of this machine lie on either side of the node's.
    - name: Run the script, which needs no Python
      raw: >-
        echo kplan {{ item }} {{ '%s' | strftime }}{% if item == 'before' %};
        /bin/sh -c {{ kplan_script | quote }} probe {{ kplan_arguments | map('quote') | join(' ') }}{% endif %}
      loop: [before, after]
      register: kplan_probe
      changed_when: false
      ignore_errors: true
    - name: Gather the facts
      setup:
        gather_subset: ['!all', network, hardware, virtual]
      register: kplan_setup
      when: kplan_first is succeeded and kplan_first is reachable
      ignore_errors: true
    - name: Keep the answer
      set_fact:
        kplan_answer:
          name: '{{ inventory_hostname }}'
          unreachable: '{{ kplan_first is unreachable }}'
          error: "{{ kplan_first.msg | default(kplan_setup.module_stdout | default('') ~ kplan_setup.module_stderr | default(kplan_setup.msg | default(''))) | string }}"
          output: "{{ kplan_probe.results | default([]) | map(attribute='stdout', default='') | join }}"
          facts: "{{ kplan_setup.ansible_facts | default({}) | dict2items | selectattr('key', 'match', kplan_fact_names) | list | items2dict }}"
    - name: Write the answers on this machine
      copy:
        content: "{{ {'kind': 'KplanNodes', 'formatVersion': 1, 'answers': ansible_play_hosts_all | map('extract', hostvars, 'kplan_answer') | list} | to_json }}"
        dest: '{{ kplan_file }}'
        mode: '0600'
      delegate_to: localhost
      run_once: true
      vars:
        ansible_connection: local
        ansible_become: false
        ansible_python_interpreter: '{{ ansible_playbook_python }}'
        # The usual one is in the home folder of the nodes' user.
        ansible_remote_tmp: '{{ kplan_file | dirname }}'
        kplan_file: "{{ kplan_answers | default(playbook_dir ~ '/nodes.json') }}"
