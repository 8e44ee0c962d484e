#!/bin/sh
# Makes a cluster's CAs, its keys and an admin's kubeconfig. Run it once, and keep the folder safe.
set -eu
umask 077

fail() {
  echo "$*" >&2
  exit 1
}

vip=${1:-} folder=${2:-secrets}
echo "$vip" | grep -Eqx '([0-9]{1,3}\.){3}[0-9]{1,3}' || fail "Usage: $0 API_VIP [FOLDER], such as: $0 192.0.2.5"
command -v openssl >/dev/null || fail "This needs openssl."
[ ! -e "$folder" ] || [ -z "$(ls -A -- "$folder")" ] || fail "$folder is not empty. A cluster keeps its CAs for life, so nothing was changed."
mkdir -p -- "$folder/etcd"
cd -- "$folder"
echo '*' >.gitignore

cat >openssl.cnf <<END
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:true
keyUsage = critical, digitalSignature, keyEncipherment, keyCertSign
subjectKeyIdentifier = hash
[client]
keyUsage = critical, digitalSignature, keyEncipherment
extendedKeyUsage = clientAuth
END

for key in ca front-proxy-ca etcd/ca sa admin; do openssl genrsa -out $key.key 2048; done
for ca in ca:kubernetes front-proxy-ca:front-proxy-ca etcd/ca:etcd-ca; do
  openssl req -config openssl.cnf -x509 -extensions authority -days 3650 -subj "/CN=${ca#*:}" -key "${ca%:*}.key" -out "${ca%:*}.crt"
done
openssl pkey -in sa.key -pubout -out sa.pub
openssl rand -hex 32 >join.key

openssl req -config openssl.cnf -new -subj /O=kubeadm:cluster-admins/CN=admin -key admin.key -out admin.csr
openssl x509 -req -extfile openssl.cnf -extensions client -days 3650 -set_serial "0x$(openssl rand -hex 16)" \
  -CA ca.crt -CAkey ca.key -in admin.csr -out admin.crt

cat >admin.conf <<END
apiVersion: v1
kind: Config
clusters:
  - name: kubernetes
    cluster:
      server: https://$vip:6443
      certificate-authority-data: $(openssl base64 -A -in ca.crt)
users:
  - name: admin
    user:
      client-certificate-data: $(openssl base64 -A -in admin.crt)
      client-key-data: $(openssl base64 -A -in admin.key)
contexts:
  - name: admin
    context: { cluster: kubernetes, user: admin }
current-context: admin
END
rm openssl.cnf admin.key admin.csr admin.crt
echo "Made $folder. Whoever can read it owns the cluster, and without it no host can be added or rebuilt."
