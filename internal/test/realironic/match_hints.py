"""Reads a JSON list of {disks, hints}, and prints for each the names of the disks that Ironic's own matcher takes."""
import json
import logging
import sys

try:
    from ironic_lib.utils import find_devices_by_hints
except ImportError:  # Ironic 29 has taken that library in.
    from ironic.common.utils import find_devices_by_hints

logging.disable(logging.WARNING)
json.dump([[disk["name"] for disk in find_devices_by_hints(case["disks"], case["hints"])] for case in json.load(sys.stdin)], sys.stdout)
