"""Joins the tap "vlan10" to VLAN 10 on the tap "trunk", so that the lab needs no 8021q in its kernel."""
import fcntl
import os
import select
import struct

TUNSETIFF, IFF_TAP_NO_PI = 0x400454CA, 0x1002
TAG = struct.pack("!HH", 0x8100, 10)


def open_tap(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TAP_NO_PI))
    return tap


trunk, access = open_tap("trunk"), open_tap("vlan10")
while True:
    for tap in select.select([trunk, access], [], [])[0]:
        frame = os.read(tap, 65536)
        if tap == access:
            os.write(trunk, frame[:12] + TAG + frame[12:])
        elif frame[12:16] == TAG:
            os.write(access, frame[:12] + frame[16:])
