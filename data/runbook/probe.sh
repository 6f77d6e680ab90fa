# shellcheck shell=sh
# Only reads. Each answer is a line that starts with "kplan". Of a file it prints a checksum or a date, and no content.
host=$1 bin=$2 config=$3 certificates=$4 etcd_certificates=$5 downloads=$6 images=$7 backups=$8
export LC_ALL=C PATH="$bin:$PATH:/usr/local/sbin:/usr/sbin:/sbin" ETCDCTL_API=3
exec 2>/dev/null </dev/null

say() { printf 'kplan %s\n' "$*"; }
version() { say program "$1" "$(timeout 60 "$@" | head -n 1)"; }
sign() {
  name=$1
  shift
  if "$@" >/dev/null; then say sign "$name"; fi
}

say time "$(date +%s)"
say user "$(id -u)"
say cgroup "$(stat -fc %T /sys/fs/cgroup)"
say libc "$(getconf GNU_LIBC_VERSION)"

version openssl version
version python3 --version
version kubeadm version --output=short
version kubectl version --client
for program in kubelet containerd runc crio dockerd etcd; do version "$program" --version; done

disk() {
  folder=$2
  while [ ! -e "$folder" ]; do folder=$(dirname "$folder"); done
  say disk "$1" "$(df -Pk "$folder" | awk 'NR == 2 { print $2, $4, $6 }')"
}
disk downloads "$downloads"
disk programs "$bin"
disk images "$images"
disk kubelet /var/lib/kubelet
disk backups "$backups"

dpkg --get-selections | awk '$2 == "hold" { print "kplan held", $1 }'
cat /etc/dnf/plugins/versionlock.list /etc/yum/pluginconf.d/versionlock.list |
  sed -n 's/^\([0-9]*:\)\{0,1\}\([A-Za-z][^ ]*\)-[^-]*-[^-]*$/kplan held \2/p'
sign unfinished-dpkg test -n "$(ls -A /var/lib/dpkg/updates)$(dpkg --audit | grep -E 'half (conf|inst)|not yet conf')"

sign no-nameserver test -z "$(grep '^nameserver' /etc/resolv.conf)"
sign systemd-resolved systemctl is-active systemd-resolved
sign systemd-timesyncd test -e /usr/lib/systemd/systemd-timesyncd -o -e /lib/systemd/systemd-timesyncd
sign dhclient command -v dhclient
sign resolvconf test -d /etc/resolvconf
sign nvidia-runtime grep -q nvidia /etc/containerd/config.toml
sign centos-mirrorlist grep -rq '^mirrorlist=.*mirrorlist.centos.org' /etc/yum.repos.d
sign no-centos-base-repo test ! -e /etc/yum.repos.d/CentOS-Base.repo
sign buster-backports grep -rq '^deb.*buster-backports' /etc/apt/sources.list /etc/apt/sources.list.d
sign no-discovery-kubeconfig test ! -e "$config/cluster-info-discovery-kubeconfig.yaml"

dated() {
  path=$1
  shift
  read_out=$(openssl x509 -noout -enddate -subject -nameopt RFC2253 "$@" | tr '\n' ' ')
  if [ -n "$read_out" ]; then say certificate "$path" "$read_out"; fi
}
for file in "$certificates"/*.crt "$certificates"/etcd/*.crt "$etcd_certificates"/ca.pem \
  "$etcd_certificates"/*-"$host".pem /var/lib/kubelet/pki/kubelet*.crt /var/lib/kubelet/pki/kubelet-*-current.pem; do
  if [ -f "$file" ]; then dated "$file" -in "$file"; fi
done
for name in admin super-admin controller-manager scheduler kubelet; do
  sed -n 's/^ *client-certificate-data: *//p' "$config/$name.conf" | base64 -d | dated "$config/$name.conf"
done

find "$config" /etc/containerd /etc/crio /etc/containers /etc/docker /etc/nerdctl /etc/crictl.yaml /etc/etcd*.env \
  /etc/nginx/nginx.conf /etc/haproxy /etc/calico /etc/cni/net.d /etc/systemd/system /etc/systemd/resolved.conf* \
  /etc/sysctl.d /etc/modules-load.d /etc/NetworkManager/conf.d /etc/chrony* /etc/ntp* "$bin" \
  \( -path "$certificates" -o -path "$config/tmp" -o -name '*.wants' \) -prune -o \
  -type f -size -512k ! -name '*.key' ! -name '*.pem' ! -name '*~' -exec sha256sum {} + | sed 's/^/kplan file /'

if [ -f "$config/manifests/etcd.yaml" ]; then
  set -- --cacert="$certificates/etcd/ca.crt" --cert="$certificates/etcd/server.crt" --key="$certificates/etcd/server.key"
  quota=$(sed -n 's/^ *- --quota-backend-bytes=//p' "$config/manifests/etcd.yaml")
elif [ -f /etc/etcd.env ]; then
  set -- --cacert="$etcd_certificates/ca.pem" --cert="$etcd_certificates/admin-$host.pem" --key="$etcd_certificates/admin-$host-key.pem"
  quota=$(sed -n 's/^ETCD_QUOTA_BACKEND_BYTES=//p' /etc/etcd.env)
else
  set --
fi
if [ $# -gt 0 ] && command -v etcdctl >/dev/null; then
  set -- etcdctl --endpoints=https://127.0.0.1:2379 --dial-timeout=10s --command-timeout=15s --write-out=json "$@"
  say etcd-quota "$quota"
  say etcd-status "$("$@" endpoint status)"
  say etcd-members "$("$@" member list)"
  say etcd-alarms "$("$@" alarm list)"
fi
say end
