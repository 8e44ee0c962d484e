// Package hardware turns what users write about a host (BMC address, MAC, root
// device hints, boot mode, RAID and BIOS settings) into what Ironic expects.
// It does no I/O.
package hardware
