# A pod network for hosts on one segment: each has a subnet for its pods, and a route to those of the others.
apiVersion: v1
kind: ServiceAccount
metadata: { namespace: kube-system, name: pod-network }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: pod-network }
rules: [{ apiGroups: [""], resources: [nodes], verbs: [list] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: pod-network }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pod-network }
subjects: [{ kind: ServiceAccount, namespace: kube-system, name: pod-network }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { namespace: kube-system, name: pod-network }
spec:
  selector: { matchLabels: { app: pod-network } }
  template:
    metadata: { labels: { app: pod-network } }
    spec:
      serviceAccountName: pod-network
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      terminationGracePeriodSeconds: 1
      volumes: [{ name: cni, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }]
      containers:
        - name: routes
          image: localhost/tools:1
          securityContext: { capabilities: { add: [NET_ADMIN] } }
          volumeMounts: [{ name: cni, mountPath: /cni }]
          env: [{ name: SELF, valueFrom: { fieldRef: { fieldPath: status.hostIP } } }]
          command:
            - busybox
            - sh
            - -c
            - |
              account=/var/run/secrets/kubernetes.io/serviceaccount
              while true; do
                curl -sS --max-time 10 --cacert $account/ca.crt -H "Authorization: Bearer `busybox cat $account/token`" \
                  https://$KUBERNETES_SERVICE_HOST/api/v1/nodes |
                  jq -r '.items[]? | select(.spec.podCIDR) | .spec.podCIDR + " " + .status.addresses[0].address' |
                  while read -r subnet address; do
                    if [ "$address" != "$SELF" ]; then
                      busybox ip route replace "$subnet" via "$address"
                    elif [ ! -e /cni/pods.conflist ]; then
                      jq -n --arg subnet "$subnet" '{cniVersion: "1.0.0", name: "pods", plugins: [
                        {type: "ptp", ipam: {type: "host-local", $subnet, routes: [{dst: "0.0.0.0/0"}]}}]}' >/cni/new
                      busybox mv /cni/new /cni/pods.conflist
                    fi
                  done
                if [ -e /cni/pods.conflist ]; then busybox sleep 15; else busybox sleep 2; fi
              done
