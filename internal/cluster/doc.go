// Package cluster derives what an OpenShift control plane needs from its install-config: the
// hosts, the manifests that hand them to the cluster, and the services that run before the
// cluster has a network. It is pure.
package cluster
