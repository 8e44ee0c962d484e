# What each host finds on its config drive. It names no other host, so adding one changes no other.

data "ironic_control_plane_services" "vip" {
  revision = 3
  api_vips = [var.api_vip]
}

locals {
  boot_dir  = "/etc/kubernetes-boot"
  pki_files = ["ca.crt", "ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "etcd/ca.crt", "etcd/ca.key", "sa.key", "sa.pub"]

  # hooks/after-worker.sh works out the same tokens. The cluster accepts one only while its host joins.
  join_key = sensitive(replace(file("${var.secrets_dir}/join.key"), "/\\s/", ""))
  token_id = { for name in keys(local.hosts) : name => substr(sha256(name), 0, 6) }
  token    = { for name, id in local.token_id : name => "${id}.${substr(sha256("${name} ${local.join_key}"), 0, 16)}" }

  # The settings that InitConfiguration and JoinConfiguration share.
  kubeadm = { for name, host in local.hosts : name => {
    apiVersion = "kubeadm.k8s.io/v1beta4"
    patches    = { directory = "${local.boot_dir}/patches" }
    timeouts   = var.kubeadm.timeouts
    nodeRegistration = {
      name                  = name
      criSocket             = "unix:///var/run/containerd/containerd.sock"
      kubeletExtraArgs      = [{ name = "node-ip", value = host.ip }]
      ignorePreflightErrors = var.kubeadm.ignore_preflight_errors
    }
  } }

  cluster_configuration = merge(var.kubeadm.cluster_configuration, {
    apiVersion           = "kubeadm.k8s.io/v1beta4"
    kind                 = "ClusterConfiguration"
    clusterName          = var.name
    kubernetesVersion    = "v${var.kubernetes_version}"
    controlPlaneEndpoint = "${var.api_vip}:6443"
    networking           = merge(try(var.kubeadm.cluster_configuration.networking, {}), { podSubnet = var.pod_subnet, serviceSubnet = var.service_subnet })
  })

  kube_proxy_configuration = merge(var.kubeadm.kube_proxy_configuration, {
    apiVersion = "kubeproxy.config.k8s.io/v1alpha1"
    kind       = "KubeProxyConfiguration"
  })

  # Lets hooks/before-master.sh save a snapshot where the kubelet can serve it.
  etcd_patch = { spec = {
    containers = [{ name = "etcd", volumeMounts = [{ name = "snapshots", mountPath = "/var/log/etcd" }] }]
    volumes    = [{ name = "snapshots", hostPath = { path = "/var/log/etcd", type = "DirectoryOrCreate" } }]
  } }

  # The files in boot_dir, by role and then by host.
  role_files = {
    master = merge({ for name in local.pki_files : "pki/${name}" => sensitive(file("${var.secrets_dir}/${name}")) }, {
      "common.sh"                   = file("${path.module}/common.sh")
      "master.sh"                   = file("${path.module}/boot/master.sh")
      "master-vip.sh"               = file("${path.module}/boot/master-vip.sh")
      "pod-network.yaml"            = file(var.pod_network_file)
      "patches/etcd+strategic.json" = jsonencode(local.etcd_patch)
    })
    worker = {
      "pki/ca.crt"      = file("${var.secrets_dir}/ca.crt")
      "worker.sh"       = file("${path.module}/boot/worker.sh")
      "worker-ready.sh" = file("${path.module}/boot/worker-ready.sh")
    }
  }

  host_files = { for name, host in local.hosts : name => merge({
    "settings" = "NODE=${name}\nROLE=${host.role}\nADDRESS=${host.ip}\nVIP=${var.api_vip}\nVERSION=${var.kubernetes_version}\nTOKEN_ID=${local.token_id[name]}\n"

    "patches/kubeletconfiguration+merge.json" = jsonencode(var.kubeadm.kubelet_configuration)

    "join.yaml" = yamlencode(merge(local.kubeadm[name], {
      kind      = "JoinConfiguration"
      discovery = { file = { kubeConfigPath = "${local.boot_dir}/join.conf" } }
    }, host.role == "master" ? { controlPlane = { localAPIEndpoint = { advertiseAddress = host.ip } } } : {}))

    "join.conf" = yamlencode({
      apiVersion      = "v1"
      kind            = "Config"
      clusters        = [{ name = "cluster", cluster = { server = "https://${var.api_vip}:6443", certificate-authority = "${local.boot_dir}/pki/ca.crt" } }]
      users           = [{ name = "join", user = { token = local.token[name] } }]
      contexts        = [{ name = "join", context = { cluster = "cluster", user = "join" } }]
      current-context = "join"
    })
    }, host.role != "master" ? {} : {
    "init.yaml" = join("---\n", [
      yamlencode(merge(local.kubeadm[name], {
        kind             = "InitConfiguration"
        localAPIEndpoint = { advertiseAddress = host.ip }
        bootstrapTokens  = [{ token = local.token[name], ttl = "1h" }]
      })),
      yamlencode(local.cluster_configuration),
      yamlencode(local.kube_proxy_configuration),
    ])
  }) }

  vip_files = data.ironic_control_plane_services.vip.every_master.files

  # Files with paths of their own, and the units to start.
  system_files = {
    master = merge(local.vip_files, { for unit in ["kubernetes-boot.service", "master-vip.service"] :
      "/etc/systemd/system/${unit}" => file("${path.module}/boot/${unit}")
    })
    worker = { for unit in ["kubernetes-boot.service", "worker-ready.socket", "worker-ready@.service"] :
      "/etc/systemd/system/${unit}" => file("${path.module}/boot/${unit}")
    }
  }
  units = {
    master = ["control-plane-vip.service", "kubernetes-boot.service", "master-vip.service"]
    worker = ["worker-ready.socket", "kubernetes-boot.service"]
  }

  # A checkout on Windows may have given the scripts CRLF.
  user_data = { for name, host in merge(local.masters, local.workers) : name => "#cloud-config\n${yamlencode(merge({
    hostname = name
    write_files = concat(
      [for path, content in merge(local.role_files[host.role], local.host_files[name]) :
        { path = "${local.boot_dir}/${path}", permissions = "0600", encoding = "b64", content = base64encode(replace(content, "\r\n", "\n")) }
      ],
      [for path, content in local.system_files[host.role] :
        { path = path, permissions = "0644", encoding = "b64", content = base64encode(replace(content, "\r\n", "\n")) }
      ],
    )
    runcmd = [["systemctl", "daemon-reload"], concat(["systemctl", "enable", "--now", "--no-block"], local.units[host.role])]
  }, length(var.ssh_authorized_keys) == 0 ? {} : { ssh_authorized_keys = var.ssh_authorized_keys }))}" }

  # A change of this rebuilds the host. It leaves out the secrets, and what matters only at a first boot: the scripts,
  # the pod network and kubeadm's checks. So a newer copy of this module rebuilds nothing.
  user_data_version = { for name, host in local.hosts : name => sha256(jsonencode([
    var.kubernetes_version,
    var.ssh_authorized_keys,
    var.kubeadm.kubelet_configuration,
    [for settings in [var.kubeadm.cluster_configuration, var.kubeadm.kube_proxy_configuration] : settings if host.role == "master"],
    var.generation,
  ])) }
}
