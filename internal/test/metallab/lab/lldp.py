"""Sends LLDP frames as a switch does. Usage: lldp.py PORT... Each port gives its own name."""
import contextlib
import socket
import struct
import sys
import time

NEAREST_BRIDGE, SWITCH, LLDP = bytes.fromhex("0180c200000e"), bytes.fromhex("5254000000fd"), b"\x88\xcc"
END, CHASSIS_ID, PORT_ID, TIME_TO_LIVE, SYSTEM_NAME = 0, 1, 2, 3, 5
BY_MAC, BY_NAME = b"\x04", b"\x05"


def frame(port):
    fields = {
        CHASSIS_ID: BY_MAC + SWITCH, PORT_ID: BY_NAME + port.encode(), TIME_TO_LIVE: struct.pack("!H", 120),
        SYSTEM_NAME: b"lab-switch", END: b"",
    }
    return NEAREST_BRIDGE + SWITCH + LLDP + b"".join(struct.pack("!H", kind << 9 | len(value)) + value for kind, value in fields.items())


sender = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
while True:
    for port in sys.argv[1:]:
        with contextlib.suppress(OSError):  # the machine is off
            sender.sendto(frame(port), (port, 0))
    time.sleep(1)
