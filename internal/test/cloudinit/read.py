"""Prints, as JSON, what cloud-init makes of the config drives in some folders.

Usage: read.py NICS_AS_JSON FOLDER...
It calls only cloud-init's parsers. No data source is searched for, and no module runs.
"""
import json
import pathlib
import sys
import types

import yaml
from cloudinit import handlers, helpers, net, sources, user_data, util
from cloudinit.handlers import cloud_config, jinja_template, shell_script
from cloudinit.net import netplan, network_state
from cloudinit.sources import DataSourceConfigDrive
from cloudinit.sources.helpers import openstack


def only_files(event, args):
    if event.startswith("socket.") or event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"):
        sys.exit("cloud-init may only read files here, and tried %s" % event)


def consume(data, folder):
    """Returns the merged cloud-config and the scripts of some user data."""
    paths = helpers.Paths({"cloud_dir": folder, "run_dir": folder}, types.SimpleNamespace(get_instance_id=lambda: "host"))
    util.write_file(paths.get_runpath("instance_data_sensitive"), json.dumps({"v1": {"platform": "openstack"}}))
    parts = [cloud_config.CloudConfigPartHandler(paths), shell_script.ShellScriptPartHandler(paths)]
    parts.append(jinja_template.JinjaTemplatePartHandler(paths, sub_handlers=list(parts)))
    registry = helpers.ContentHandlers()
    for part in parts:
        registry.register(part)
        handlers.call_begin(part, None, "once-per-instance")
    walk = {"handlers": registry, "handlerdir": folder, "handlercount": 0, "frequency": "once-per-instance", "data": None, "excluded": []}
    handlers.walk(user_data.UserDataProcessor(paths).process(data), handlers.walker_callback, walk)
    for part in parts:
        handlers.call_end(part, None, "once-per-instance")
    scripts = sorted(pathlib.Path(paths.get_ipath_cur("scripts")).glob("*"))
    return util.read_conf(paths.get_ipath("cloud_config")), [script.read_bytes().decode() for script in scripts]


def render_network(data, nics):
    if not data:
        return None
    state = network_state.parse_net_config_data(openstack.convert_net_json(data, known_macs=nics), skip_broken=False)
    # With its features given, the renderer does not ask netplan for them.
    return yaml.safe_load(netplan.Renderer({"features": ["ipv6-mtu"]})._render_content(state))["network"]


def read(folder, nics):
    drive = openstack.ConfigDriveReader(folder).read_v2()
    config, scripts = consume(drive["userdata"], folder + "/user")
    vendor_config, _ = consume(sources.convert_vendordata(drive.get("vendordata2")), folder + "/vendor")
    source = DataSourceConfigDrive.DataSourceConfigDrive({}, None, helpers.Paths({"cloud_dir": folder, "run_dir": folder}))
    source.metadata = drive["metadata"]
    names = util.get_hostname_fqdn(config, source, metadata_only=True)
    return {
        "hostname": names.hostname, "fqdn": names.fqdn, "config": config, "vendor_config": vendor_config,
        "scripts": scripts, "netplan": render_network(drive.get("networkdata"), nics),
    }


# These would look at the NICs of the machine that runs the test.
net.get_ib_hwaddrs_by_interface = net.get_interfaces_by_mac = network_state.get_interfaces_by_mac = dict
sys.addaudithook(only_files)
json.dump([read(folder, json.loads(sys.argv[1])) for folder in sys.argv[2:]], sys.stdout)
