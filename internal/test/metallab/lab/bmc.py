"""Minimal Redfish BMCs, each in front of one QEMU machine: power, boot override, virtual CD, BIOS and firmware.

Usage: bmc.py ACCEL IP... Host N has the Nth address and keeps its files in ./host-N. There, boots.log has a line for
each start of the machine, and fetched.log one for each URL that the BMC has downloaded.
"""
import base64
import http.client
import io
import json
import shutil
import ssl
import subprocess
import sys
import threading
import urllib.parse
import zipfile
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

USER, PASSWORD = "admin", "bmc-pass-7Hq2xV"
ROOT = "/redfish/v1"
SYSTEM, MANAGER = f"{ROOT}/Systems/1", f"{ROOT}/Managers/1"
CD = f"{MANAGER}/VirtualMedia/Cd"
RESET = f"{SYSTEM}/Actions/ComputerSystem.Reset"
INSERT, EJECT = (f"{CD}/Actions/VirtualMedia.{verb}Media" for verb in ("Insert", "Eject"))
BIOS, PENDING = f"{SYSTEM}/Bios", f"{SYSTEM}/Bios/Settings"
UPDATES, TASK = f"{ROOT}/UpdateService", f"{ROOT}/TaskService/Tasks/1"
UPDATE = f"{UPDATES}/Actions/UpdateService.SimpleUpdate"
RESETS = ["On", "ForceOff", "GracefulShutdown", "ForceRestart", "GracefulRestart"]
TARGET, MODE, ENABLED = (f"BootSourceOverride{word}" for word in ("Target", "Mode", "Enabled"))
BOOT = {TARGET: ["Hdd", "Pxe", "Cd"], MODE: ["UEFI", "Legacy"], ENABLED: ["Disabled", "Once", "Continuous"]}

# What makes the hosts as awkward as real ones, by their numbers.
SELF_SIGNED = {1}  # The BMC speaks only HTTPS, with a certificate of its own making.
SLOW_CLOCK = {1, 2}  # At each start, the clock is two years slow.
PREFERS_NETWORK = {2, 3}  # Any boot override holds once, and without one the network comes before the disk.


def link(path):
    return {"@odata.id": path}


def members(path):
    return {"Members": [link(path)]}


class Host:
    def __init__(self, number, ip):
        self.number, self.ip, self.mac = number, ip, f"52:54:00:00:00:{number:02x}"
        self.dir = Path(f"host-{number}").absolute()
        self.boot = {key: values[0] for key, values in BOOT.items()}
        self.qemu, self.image, self.lock = None, None, threading.Lock()
        # The machine is told both through SMBIOS. As on a real one, a change takes effect at the next start.
        self.bios, self.pending, self.version, self.flashed = {"AssetTag": "none", "ProcTurboMode": "Enabled"}, {}, "1.0", None
        self.dir.mkdir()
        for name in "serial.log", "boots.log", "fetched.log":
            (self.dir / name).touch()
        shutil.copy("/usr/share/OVMF/OVMF_VARS_4M.fd", self.dir / "vars.fd")
        for name, gibibytes in ("disk.raw", 8), ("data.raw", 5):
            with open(self.dir / name, "wb") as disk:
                disk.truncate(gibibytes << 30)  # sparse; the agent passes over disks under 4 GiB

    def is_on(self):
        return self.qemu is not None and self.qemu.poll() is None

    def record(self, name, line):
        with open(self.dir / name, "a") as log:
            print(line, file=log)

    def fetch(self, url, file):
        """Downloads from the BMC's own address. Like most real BMCs, it verifies no certificate."""
        parts, options = urllib.parse.urlsplit(url), {"source_address": (self.ip, 0), "timeout": 60}
        if parts.scheme == "https":
            connection = http.client.HTTPSConnection(parts.netloc, context=ssl._create_unverified_context(), **options)
        else:
            connection = http.client.HTTPConnection(parts.netloc, **options)
        connection.request("GET", parts._replace(scheme="", netloc="").geturl())
        with connection.getresponse() as reply:
            if reply.status != 200:
                raise OSError(f"{url} answered {reply.status}")
            shutil.copyfileobj(reply, file)
        self.record("fetched.log", url)

    def power_on(self):
        order = ["Pxe", "Hdd"] if self.number in PREFERS_NETWORK else ["Hdd"]
        if self.boot[ENABLED] != "Disabled":
            order = [self.boot[TARGET]] + [target for target in order if target != self.boot[TARGET]]
        if self.boot[ENABLED] == "Once" or self.number in PREFERS_NETWORK:
            self.boot[ENABLED] = "Disabled"
        index = {target: f",bootindex={order.index(target)}" if target in order else "" for target in BOOT[TARGET]}
        clock = datetime.now(UTC) - timedelta(days=731 if self.number in SLOW_CLOCK else 0)
        self.bios, self.pending, self.version = self.bios | self.pending, {}, self.flashed or self.version
        uefi = self.boot[MODE] == "UEFI"
        # The machine's NICs are in the network namespace of the lab's first process, and not in the BMC's.
        args = f"""nsenter --net=/proc/1/ns/net
            qemu-system-x86_64 -machine q35 -accel {ACCEL} -m 1536 -nodefaults -display none -boot strict=on
            -no-reboot -qmp stdio -rtc base={clock:%Y-%m-%dT%H:%M:%S} -fw_cfg name=opt/org.tianocore/IPv6Support,string=no
            -smbios type=1,manufacturer=metal-lab,product=qemu,serial=host-{self.number}
            -smbios type=0,version={self.version},uefi={"on" if uefi else "off"}
            -smbios type=3,asset={self.bios["AssetTag"]},serial={self.ip}
            -chardev file,id=log,path=serial.log,append=on -serial chardev:log -device virtio-rng-pci
            -drive if=none,id=disk,format=raw,file=disk.raw,cache=unsafe,discard=unmap,detect-zeroes=unmap
            -device virtio-blk-pci,drive=disk,serial=disk-{self.number}{index["Hdd"]}
            -drive if=none,id=data,format=raw,file=data.raw,cache=unsafe,discard=unmap,detect-zeroes=unmap
            -device virtio-blk-pci,drive=data,serial=data
            -netdev tap,id=net,ifname=tap{self.number},script=no,downscript=no
            -device virtio-net-pci,netdev=net,mac={self.mac}{index["Pxe"]}"""
        if self.number == 3:  # a second NIC, for a bond
            args += """ -netdev tap,id=net2,ifname=tap3b,script=no,downscript=no
                -device virtio-net-pci,netdev=net2,mac=52:54:00:00:01:03,romfile="""
        if uefi:
            args += """ -drive if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.fd
                -drive if=pflash,format=raw,file=vars.fd"""
        if self.image:
            args += f" -drive if=none,id=cd,format=raw,readonly=on,file=cd.iso -device ide-cd,drive=cd{index['Cd']}"
        self.record("boots.log", order[0])
        self.qemu = subprocess.Popen(args.split(), cwd=self.dir, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self.watch, args=[self.qemu]).start()

    def watch(self, qemu):
        """Starts a machine that resets itself anew, so that this boot is counted and has its own boot order."""
        with qemu:
            qemu.stdin.write(b'{"execute": "qmp_capabilities"}\n')
            qemu.stdin.flush()
            for event in qemu.stdout:
                if json.loads(event).get("data", {}).get("reason") == "guest-reset":
                    with self.lock:
                        qemu.wait()
                        if self.qemu is qemu:
                            self.power_on()

    def get(self, path):
        nic = f"{SYSTEM}/EthernetInterfaces/1"
        return {
            ROOT: {
                "RedfishVersion": "1.6.0", "Systems": link(f"{ROOT}/Systems"), "Managers": link(f"{ROOT}/Managers"),
                "UpdateService": link(UPDATES),
            },
            f"{ROOT}/Systems": members(SYSTEM),
            SYSTEM: {
                "Manufacturer": "metal-lab", "BiosVersion": self.version, "Bios": link(BIOS),
                "PowerState": "On" if self.is_on() else "Off",
                "Boot": {**self.boot, f"{TARGET}@Redfish.AllowableValues": BOOT[TARGET]},
                "EthernetInterfaces": link(f"{SYSTEM}/EthernetInterfaces"),
                "Links": {"ManagedBy": [link(MANAGER)]},
                "Actions": {"#ComputerSystem.Reset": {"target": RESET, "ResetType@Redfish.AllowableValues": RESETS}},
            },
            BIOS: {"Attributes": self.bios, "@Redfish.Settings": {"SettingsObject": link(PENDING)}},
            PENDING: {"Attributes": self.pending},
            UPDATES: {"Actions": {"#UpdateService.SimpleUpdate": {"target": UPDATE}}},
            TASK: {"TaskState": "Completed", "TaskStatus": "OK", "Messages": []},
            f"{SYSTEM}/EthernetInterfaces": members(nic),
            nic: {"MACAddress": self.mac, "Status": {"State": "Enabled", "Health": "OK"}},
            f"{ROOT}/Managers": members(MANAGER),
            MANAGER: {"FirmwareVersion": "1.0", "VirtualMedia": link(f"{MANAGER}/VirtualMedia")},
            f"{MANAGER}/VirtualMedia": members(CD),
            CD: {
                "MediaTypes": ["CD"], "Image": self.image, "Inserted": bool(self.image),
                "Actions": {"#VirtualMedia.InsertMedia": {"target": INSERT}, "#VirtualMedia.EjectMedia": {"target": EJECT}},
            },
        }.get(path)

    def change(self, method, path, body):
        """Applies a PATCH or POST; says whether it was a valid one."""
        if (method, path) == ("PATCH", SYSTEM) and all(v in BOOT[k] for k, v in body["Boot"].items()):
            self.boot.update(body["Boot"])
        elif (method, path) == ("POST", RESET) and body["ResetType"] in RESETS:
            if self.is_on() and body["ResetType"] != "On":  # graceful or not, the plug is pulled
                self.qemu.terminate()
                self.qemu.wait()
            if not self.is_on() and body["ResetType"] not in ("ForceOff", "GracefulShutdown"):
                self.power_on()
        elif (method, path) == ("POST", INSERT):
            (self.dir / "cd.iso").unlink(missing_ok=True)  # a running machine keeps the old disc
            with open(self.dir / "cd.iso", "wb") as disc:
                self.fetch(body["Image"], disc)
            self.image = body["Image"]
        elif (method, path) == ("PATCH", PENDING) and all(k in self.bios and v.isalnum() for k, v in body["Attributes"].items()):
            self.pending.update(body["Attributes"])
        elif (method, path) == ("POST", UPDATE):
            self.fetch(body["ImageURI"], archive := io.BytesIO())  # a zip, as some vendors ship
            self.flashed = zipfile.ZipFile(archive).read("version").decode()
        elif (method, path) == ("POST", EJECT):
            self.image = None
        else:
            return False
        return True


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        host, path = self.server.host, self.path.rstrip("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if path != ROOT and self.headers.get("Authorization") != login:
            return self.fail(401, "wrong user name or password")
        with host.lock:
            if self.command == "GET":
                if (found := host.get(path)) is None:
                    return self.fail(404, "no such resource")
                name = path.rsplit("/", 1)[1]
                return self.reply(200, {**link(path), "Id": name, "Name": name, **found})
            try:
                done = host.change(self.command, path, json.loads(body or "{}"))
            except (AttributeError, KeyError, OSError, TypeError, ValueError) as error:
                return self.fail(400, repr(error))
        if done and path == UPDATE:
            return self.reply(202, {**link(TASK), "Id": "1", "Name": "1", **host.get(TASK)})
        return self.reply(204) if done else self.fail(400, "unsupported request")

    do_GET = do_PATCH = do_POST = answer

    def fail(self, status, message):
        self.reply(status, {"error": {"code": "Base.1.0.GeneralError", "message": message}})

    def reply(self, status, document=None):
        data = json.dumps(document).encode() if document else b""
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if status == 202:
            self.send_header("Location", TASK)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


ACCEL, *ADDRESSES = sys.argv[1:]
hosts = []
for n, ip in enumerate(ADDRESSES, 1):
    scheme, port = ("https", 443) if n in SELF_SIGNED else ("http", 80)
    server = ThreadingHTTPServer((ip, port), Handler)
    if n in SELF_SIGNED:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain("bmc.crt", "bmc.key")
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.host = Host(n, ip)
    threading.Thread(target=server.serve_forever).start()
    hosts.append({
        "name": f"host-{n}", "mac": server.host.mac, "slow_clock": n in SLOW_CLOCK,
        "redfish_address": f"{scheme}://{ip}", "redfish_system_id": SYSTEM,
        "redfish_username": USER, "redfish_password": PASSWORD,
    })
Path("hosts.json").write_text(json.dumps(hosts, indent=2) + "\n")
threading.Event().wait()
