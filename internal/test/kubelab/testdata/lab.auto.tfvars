pod_network_file = "pod-network.yaml"
ready_timeout    = "20m"

# Five hosts share this machine's processors, so a busy one must not pass for a dead one.
kubeadm = {
  timeouts = { controlPlaneComponentHealthCheck = "8m", kubernetesAPICall = "3m" }
  cluster_configuration = {
    etcd = { local = { extraArgs = [
      { name = "heartbeat-interval", value = "250" },
      { name = "election-timeout", value = "2500" },
    ] } }
    controllerManager = { extraArgs = [
      { name = "leader-elect-lease-duration", value = "30s" },
      { name = "leader-elect-renew-deadline", value = "25s" },
    ] }
    scheduler = { extraArgs = [
      { name = "leader-elect-lease-duration", value = "30s" },
      { name = "leader-elect-renew-deadline", value = "25s" },
    ] }
  }

  # In a user namespace, a host may set nothing that belongs to the whole machine.
  kube_proxy_configuration = { conntrack = { maxPerCore = 0 } }
  kubelet_configuration = {
    featureGates                  = { KubeletInUserNamespace = true }
    cgroupDriver                  = "cgroupfs"
    failSwapOn                    = false
    localStorageCapacityIsolation = false
    evictionHard                  = { "memory.available" = "1Mi" }
    imageGCHighThresholdPercent   = 100
  }
}
