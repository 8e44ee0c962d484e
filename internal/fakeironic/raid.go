package fakeironic

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
)

var (
	raidLevels      = []string{"JBOD", "0", "1", "2", "5", "6", "1+0", "5+0", "6+0"}
	logicalDiskKeys = []string{
		"raid_level", "size_gb", "volume_name", "is_root_volume", "share_physical_disks", "disk_type",
		"interface_type", "number_of_physical_disks", "controller", "physical_disks",
	}
)

func (s *Server) putTargetRAID(r *request, n *node) (any, error) {
	if r.version < 12 {
		return nil, errTooNew
	}
	var config object
	if err := decode(r.body, &config); err != nil {
		return nil, err
	}
	if err := s.acquire(n); err != nil {
		return nil, err
	}
	if err := n.checkSupports("raid"); err != nil {
		return nil, failure(http.StatusNotFound, "%v", err)
	}
	if len(config) == 0 {
		n.TargetRAIDConfig = object{}
		return nil, nil
	}
	if err := checkRAID(config); err != nil {
		return nil, badRequest("RAID config validation error: %v", err)
	}
	n.TargetRAIDConfig = config
	return nil, nil
}

func checkRAID(config object) error {
	disks, _ := config["logical_disks"].([]any)
	if len(disks) == 0 || len(config) > 1 {
		return errors.New("'logical_disks' is the only property, and must not be empty")
	}
	roots := 0
	for _, item := range disks {
		disk, _ := item.(object)
		if _, isNumber := disk["size_gb"].(json.Number); !isNumber && disk["size_gb"] != "MAX" {
			return errors.New("'size_gb' must be a number or 'MAX'")
		}
		if !slices.Contains(raidLevels, stringAt(disk, "raid_level")) {
			return errors.New("'raid_level' is missing or unknown")
		}
		for key := range disk {
			if !slices.Contains(logicalDiskKeys, key) {
				return errors.New("'" + key + "' was unexpected")
			}
		}
		if disk["is_root_volume"] == true {
			roots++
		}
	}
	if roots > 1 {
		return errors.New("there cannot be more than one root volume")
	}
	return nil
}

func createRAID(n *node) error {
	if len(n.TargetRAIDConfig) == 0 {
		return errors.New("the node has no target RAID configuration")
	}
	disks, _ := n.TargetRAIDConfig["logical_disks"].([]any)
	for _, item := range disks {
		if disk, _ := item.(object); strings.HasSuffix(string(n.interfaceOf("raid")), "redfish") && disk["size_gb"] == "MAX" && disk["physical_disks"] == nil {
			return errors.New("a logical disk of size MAX needs physical_disks")
		}
	}
	n.RAIDConfig = maps.Clone(n.TargetRAIDConfig)
	return nil
}
