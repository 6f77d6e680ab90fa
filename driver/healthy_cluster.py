"""What the nodes of a healthy cluster would answer. Any other answer is unknown."""

import base64
import ipaddress
import json
import re
import zlib
from collections.abc import Callable
from typing import Any

Result = dict[str, Any]

# Their answers have the right shape and not the real content, so a file that is made from one is not certain.
SKETCHES = {"ctr_oci_spec"}


def address_in(*candidates: str | None) -> str | None:
    for candidate in candidates:
        try:
            return str(ipaddress.ip_address(candidate or ""))
        except ValueError:
            continue
    return None


def assumed_facts(host: str, variable: Callable[[str], str | None]) -> Result:
    """Ubuntu 22.04 on amd64, with the addresses that the inventory gives."""
    number = zlib.crc32(host.encode())
    given = [address_in(variable(name)) for name in ("ip", "ip6", "ansible_host")]
    ipv4 = next((each for each in given if each and "." in each), f"198.18.{number >> 8 & 255}.{number % 250 + 1}")
    ipv6 = next((each for each in given if each and ":" in each), None)
    if ipv6 is None and "true" in (
        str(variable(name)).lower() for name in ("ipv6_stack", "enable_dual_stack_networks")
    ):
        ipv6 = f"2001:db8::{number & 65535:x}"
    facts = {
        "architecture": "x86_64", "system": "Linux", "os_family": "Debian", "distribution": "Ubuntu",
        "distribution_release": "jammy", "distribution_version": "22.04", "distribution_major_version": "22",
        "pkg_mgr": "apt", "service_mgr": "systemd", "kernel": "5.15.0-100-generic", "selinux": {"status": "disabled"},
        "hostname": host.split(".")[0], "fqdn": host, "nodename": host, "user_id": "root",
        "memtotal_mb": 16000, "swaptotal_mb": 0, "processor_vcpus": 4, "env": {"PATH": "/usr/bin:/bin", "HOME": "/root"},
        "default_ipv4": {"address": ipv4, "interface": "eth0"}, "all_ipv4_addresses": [ipv4],
        "default_ipv6": {"address": ipv6} if ipv6 else {}, "all_ipv6_addresses": [ipv6] if ipv6 else [],
        "python": {"version": {"major": 3, "minor": 10}}, "date_time": {"date": "2000-01-01", "time": "00:00:00"},
    }  # fmt: skip
    return {f"ansible_{name}": value for name, value in facts.items()}


def printed(text: str) -> Result:
    return {"stdout": text, "stdout_lines": text.splitlines()}


def usual_result() -> Result:
    """The guess for a task that is not modelled. It decides only which branch is walked."""
    return {
        "changed": False, "failed": False, "rc": 0, "msg": "OK", "status": 200, "content": "", "files": [],
        "stderr": "", "stderr_lines": [], "stat": {"exists": True, "islnk": False, "isdir": True, "checksum": "0"},
        **printed(""),
    }  # fmt: skip


def known_result(register: str, command: str, render: Callable[[str], Any]) -> Result | None:
    if register == "os_release":
        name, version = (
            render("{{ ansible_distribution | default('Ubuntu') }}"),
            render("{{ ansible_distribution_version | default('22.04') }}"),
        )
        return printed(f'ID={name.lower()}\nNAME="{name}"\nVERSION_ID="{version}"')
    if register in ("kubeadm_already_run", "kubelet_conf", "kubelet_configured"):
        return {"stat": {"exists": True}}
    # These three go into the files of kubeadm, the kubelet, etcd and Calico, whose failures would else be uncertain.
    if register == "usr":
        return {"stat": {"exists": True, "writeable": "Flatcar" not in render("{{ ansible_distribution }}")}}
    if register == "etcd_cluster_is_healthy":
        return {"rc": 0}
    if register == "calico_cni_config_slurp":
        plugin = {"etcd_endpoints": ""} if render("{{ calico_datastore }}") == "etcd" else {}
        return {"content": base64.b64encode(json.dumps({"plugins": [plugin]}).encode()).decode()}
    if register == "ostree":
        return {"stat": {"exists": False}}
    if register == "kube_control_planes_raw":
        names = render("{{ groups['kube_control_plane'] }}")
        return printed(json.dumps({"items": [{"metadata": {"name": name}} for name in names]}))
    if register == "kubeadm_images_raw":
        repository, version = render("{{ kube_image_repo }}"), str(render("{{ kube_version }}")).lstrip("v")
        programs = ("apiserver", "controller-manager", "scheduler", "proxy")
        return printed("\n".join(f"{repository}/kube-{program}:v{version}" for program in programs))
    if register == "resolvconf_slurp":
        return {"content": base64.b64encode(b"nameserver 192.0.2.53\n").decode()}
    if register == "ctr_oci_spec":
        return printed('{"process": {"rlimits": []}}')
    if register == "temp_token":
        return printed("abcdef.0123456789abcdef")
    if register == "kubectl_node_ready":
        return printed("True")
    if register in ("kubectl_node_schedulable", "kubectl_node_unschedulable"):
        return printed("")
    # Calico's own objects, into which a run merges its settings.
    if register.endswith("_cmd") and re.search(r"calicoctl\S* get .*json", command):
        return printed(json.dumps({"spec": {"blockSize": 26} if "pool" in register else {}}))
    return None
