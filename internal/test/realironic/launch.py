"""Runs the Ironic command named by the first argument, confined to loopback.

Tests enrol nodes with made-up BMC and image addresses, which may belong to a real machine.
"""
import errno
import importlib
import ipaddress
import os
import sys


def require_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    if host in (None, "", "localhost"):
        return
    try:
        if ipaddress.ip_address(host).is_loopback:
            return
    except ValueError:
        pass
    raise OSError(errno.ENETUNREACH, "this test Ironic reaches only loopback, not %s" % host)


def confine(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if isinstance(args[1], tuple):
            require_loopback(args[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        require_loopback(args[0])
    elif event == "subprocess.Popen":
        # ipmitool opens its own sockets, out of this hook's sight.
        argv = list(args[1])
        if os.path.basename(argv[0]) == "ipmitool" and "-H" in argv:
            require_loopback(argv[argv.index("-H") + 1])


if __name__ == "__main__":
    sys.addaudithook(confine)
    sys.exit(importlib.import_module("ironic.cmd." + sys.argv.pop(1)).main())
