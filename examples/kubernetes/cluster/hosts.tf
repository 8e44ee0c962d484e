# The list of hosts in one spelling, and what is wrong with it. Only values that pass here reach a script or a unit.

locals {
  rows = [for i, host in var.hosts : {
    row          = coalesce(host.row, i + 1)
    name         = lower(trimspace(host.name))
    role         = lower(trimspace(host.role))
    bmc          = trimspace(host.bmc)
    bmc_username = coalesce(trimspace(host.bmc_username), var.bmc_username)
    address      = join("/", [for part in split("/", host.address) : trimspace(part)])
    ip           = trimspace(split("/", host.address)[0])
    gateway      = trimspace(host.gateway)
    vlan         = trimspace(host.vlan)
    root_device  = trimspace(host.root_device)
    macs         = [for mac in regexall("[^\\s\\pZ,;]+", lower(host.mac)) : join(":", regexall("..?", replace(mac, "/[-:.]/", "")))]
  }]

  hosts   = { for name, rows in { for row in local.rows : row.name => row... } : name => rows[0] }
  masters = { for name, host in local.hosts : name => host if host.role == "master" }
  workers = { for name, host in local.hosts : name => host if host.role == "worker" }

  ipv4 = "((0|[1-9][0-9]{0,2})\\.){3}(0|[1-9][0-9]{0,2})"

  # The rows whose address can be judged further, each with its network.
  addressed = [for row in local.rows : merge(row, { network = cidrsubnet(row.address, 0, 0), prefix = split("/", row.address)[1] })
    if can(regex("^${local.ipv4}/[1-9][0-9]?$", row.address)) && can(cidrhost(row.address, 0))
  ]

  # What no two rows may share. Two spellings of a BMC's address give the same driver_info.
  claims = flatten([for row in local.rows : [for claim in concat(
    [["name", row.name], ["address", row.ip]],
    [["BMC", try(lower(jsonencode(provider::ironic::parse_bmc_address(row.bmc).driver_info)), row.bmc)]],
    [for mac in row.macs : ["MAC", mac]],
  ) : { row = row.row, what = claim[0], key = join(" ", claim) } if claim[1] != ""]])

  master_rows = [for row in local.rows : row.row if row.role == "master"]

  problems = concat(
    [for row in local.rows : "Row ${row.row}: the name ${jsonencode(row.name)} must be at most 63 letters, digits and inner hyphens."
    if !can(regex("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$", row.name))],
    [for row in local.rows : "Row ${row.row}: the role ${jsonencode(row.role)} must be master or worker."
    if !contains(["master", "worker"], row.role)],
    [for row in local.rows : "Row ${row.row}: the BMC must be an address such as ipmi://192.0.2.100 or redfish://192.0.2.100/redfish/v1/Systems/1, with no login in it."
    if !can(provider::ironic::parse_bmc_address(row.bmc))],
    [for row in local.rows : "Row ${row.row}: the MAC must be like 52:54:00:ab:cd:01. For a bond, give several with spaces between."
    if !can(regex("^(([0-9a-f]{2}:){5}[0-9a-f]{2} )+$", "${join(" ", row.macs)} "))],
    [for row in local.rows : "Row ${row.row}: the VLAN ${jsonencode(row.vlan)} must be a number from 1 to 4094, or empty."
    if row.vlan != "" && !try(tonumber(regex("^[0-9]+$", row.vlan)) >= 1 && tonumber(row.vlan) <= 4094, false)],
    [for row in local.rows : "Row ${row.row}: the root device ${jsonencode(row.root_device)} must be a path such as /dev/sda, or empty."
    if !can(regex("^(/dev/[-\\w.:/]+)?$", row.root_device))],
    [for row in local.rows : "Row ${row.row}: the address ${jsonencode(row.address)} must be IPv4 with a prefix length, such as 192.0.2.10/24."
    if !can(regex("^${local.ipv4}/[1-9][0-9]?$", row.address)) || !can(cidrhost(row.address, 0))],

    [for row in local.addressed : "Row ${row.row}: the address ${row.ip} is the first or the last of ${row.network}, which no host can have."
    if tonumber(row.prefix) < 31 && contains([cidrhost(row.address, 0), cidrhost(row.address, -1)], row.ip)],
    [for row in local.addressed : "Row ${row.row}: the gateway ${jsonencode(row.gateway)} must be another address in ${row.network}, or empty."
    if row.gateway != "" && (row.gateway == row.ip || !can(regex("^${local.ipv4}$", row.gateway)) || try(cidrsubnet("${row.gateway}/${row.prefix}", 0, 0), "") != row.network)],
    [for row in local.addressed : "Row ${row.row}: api_vip ${var.api_vip} is outside this master's network, ${row.network}."
    if row.role == "master" && cidrsubnet("${var.api_vip}/${row.prefix}", 0, 0) != row.network],
    [for row in local.addressed : "Row ${row.row}: api_vip ${var.api_vip} is this host's address or gateway. It must be an address that nothing else has."
    if contains([row.ip, row.gateway], var.api_vip)],
    flatten([for name, subnet in { pod_subnet = var.pod_subnet, service_subnet = var.service_subnet } : [
      for row in local.addressed : "Row ${row.row}: the address ${row.ip} is inside ${name}, ${subnet}. Choose another ${name}."
      if cidrhost("${row.ip}/${split("/", subnet)[1]}", 0) == cidrhost(subnet, 0)
    ]]),

    [for claims in values({ for claim in local.claims : claim.key => claim... }) :
      "Row ${claims[1].row}: its ${claims[1].what} is also in row ${claims[0].row}." if length(claims) > 1
    ],
    length(local.master_rows) == 0 ? ["No row is a master. A cluster needs 1, 3 or 5."] :
    contains([1, 3, 5], length(local.master_rows)) ? [] :
    ["Rows ${join(", ", local.master_rows)}: these are ${length(local.master_rows)} masters, and etcd needs 1, 3 or 5."],
    [for name in setunion(keys(var.hardware), var.dead_hosts) : "No row has the name ${jsonencode(name)}, which hardware or dead_hosts has."
    if !contains(keys(local.hosts), name)],
  )
}
