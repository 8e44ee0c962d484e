"""Ironic's deploy interface "lab". It does the agent's work by asking the lab to write a server's disk."""
import requests
from ironic.common import states
from ironic.conductor import utils
from ironic.drivers import base, generic
from ironic.drivers.modules import fake


def ask(method, node, body=None):
    info = node.driver_info
    answer = requests.request(method, info["redfish_address"] + info["redfish_system_id"] + "/Disk", json=body, timeout=600)
    if not answer.ok:
        raise RuntimeError(answer.text)


class Deploy(fake.FakeDeploy):
    @base.deploy_step(priority=100)
    def deploy(self, task):
        utils.node_power_action(task, states.POWER_OFF)
        ask("PUT", task.node, {**task.node.instance_info, "configdrive": utils.get_configdrive_image(task.node)})
        utils.node_power_action(task, states.POWER_ON)

    def tear_down(self, task):
        utils.node_power_action(task, states.POWER_OFF)
        ask("DELETE", task.node)
        return states.DELETED


generic.GenericHardware.supported_deploy_interfaces = [Deploy]
