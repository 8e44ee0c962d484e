apiVersion: v1
baseDomain: example.com
metadata:
  name: ostest
networking:
  machineNetwork:
    - cidr: 192.0.2.0/24
    - cidr: 2001:db8::/64
controlPlane:
  replicas: 3
compute:
  - name: worker
    replicas: 1
platform:
  baremetal:
    apiVIPs: [192.0.2.5, "2001:db8::5"]
    ingressVIPs: [192.0.2.4, "2001:db8::4"]
    hosts:
      - name: worker-0
        role: worker
        bootMACAddress: 52:54:00:00:00:10
        bootMode: legacy
        bmc:
          address: ipmi://198.51.100.20
          username: admin
          password: 1e3
      - name: unmarked
        bootMACAddress: 52:54:00:00:00:02
        hardwareProfile: dell-raid
        bmc:
          address: redfish://198.51.100.12/redfish/v1/Systems/1
          username: admin
          password: " hunter2 "
      - name: master-b
        role: master
        bootMACAddress: 52:54:00:00:00:00
        bootMode: UEFISecureBoot
        bmc:
          address: redfish-virtualmedia://198.51.100.10/redfish/v1/Systems/1
          username: admin
          password: 0123
          disableCertificateVerification: true
        rootDeviceHints:
          wwn: 0x5000c500a0b1c2d0
          serialNumber: 0012_3.50
          minSizeGigabytes: 120
          rotational: false
        networkConfig:
          interfaces:
            - name: eno1
              description: "yes"
              ipv4:
                enabled: true
                address:
                  - ip: 203.0.113.20
                  - ip: 192.0.2.20
              ipv6:
                enabled: false
                address:
                  - ip: 2001:db8::20
      - name: master-a
        role: master
        bootMACAddress: 52:54:00:00:00:01
        bmc:
          address: redfish://198.51.100.11/redfish/v1/Systems/1
          username: admin
          password: yes
pullSecret: '{"auths":{"registry.example.com":{"auth":"pull-token"}}}'
