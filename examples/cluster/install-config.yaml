apiVersion: v1
baseDomain: example.com
metadata:
  name: ostest
networking:
  machineNetwork:
    - cidr: 192.0.2.0/24
controlPlane:
  name: master
  replicas: 3
compute:
  - name: worker
    replicas: 1
platform:
  baremetal:
    apiVIPs: [192.0.2.5]
    ingressVIPs: [192.0.2.4]
    provisioningNetworkCIDR: 172.22.0.0/24
    hosts:
      - name: master-0
        role: master
        bootMACAddress: 52:54:00:ab:cd:00
        bmc:
          address: redfish://198.51.100.10/redfish/v1/Systems/1
          username: admin
          password: replace-me-0
        rootDeviceHints:
          wwn: 0x5000c500a0b1c2d0
        networkConfig:
          interfaces:
            - name: eno2
              type: ethernet
              state: up
              ipv4:
                enabled: true
                address: [{ip: 192.0.2.20, prefix-length: 24}]
          routes:
            config: [{destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: eno2}]
          dns-resolver:
            config: {server: [192.0.2.1]}
      - name: master-1
        role: master
        bootMACAddress: 52:54:00:ab:cd:01
        bmc:
          address: redfish://198.51.100.11/redfish/v1/Systems/1
          username: admin
          password: replace-me-1
        rootDeviceHints:
          serialNumber: 00123456
      - name: master-2
        role: master
        bootMACAddress: 52:54:00:ab:cd:02
        bmc:
          address: redfish://198.51.100.12/redfish/v1/Systems/1
          username: admin
          password: replace-me-2
        rootDeviceHints:
          minSizeGigabytes: 120
          rotational: false
      - name: worker-0
        role: worker
        bootMACAddress: 52:54:00:ab:cd:10
        bmc:
          address: ipmi://198.51.100.20
          username: admin
          password: replace-me-3
pullSecret: '{"auths":{"registry.example.com":{"auth":"replace-this-token"}}}'
