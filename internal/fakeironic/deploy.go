package fakeironic

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

func checkConfigDrive(drive any, version int) error {
	switch drive := drive.(type) {
	case nil, string:
		return nil
	case object:
		if version < 56 {
			return badRequest("Providing a JSON object for configdrive is only supported starting with API version 1.56")
		}
		for key, value := range drive {
			_, isObject := value.(object)
			switch {
			case key == "vendor_data" && version < 59:
				return badRequest("Providing vendor_data in configdrive is only supported starting with API version 1.59")
			case key == "user_data":
			case isObject && (key == "meta_data" || key == "network_data" || key == "vendor_data"):
			default:
				return badRequest("Invalid configdrive format: '%s' is unexpected or not an object", key)
			}
		}
		return nil
	}
	return badRequest("Invalid configdrive format: it is neither a string nor an object")
}

func (s *Server) deploy(n *node, body provisionRequest) error {
	kind := DiskDeploy
	if body.Target == verbRebuild {
		if err := n.checkUnprotected(); err != nil {
			return err
		}
		kind = DiskRebuild
	}
	if err := firstError(validatePower(n), validateBoot(n), validateDeploy(n)); err != nil {
		return badRequest("Failed to validate deploy or power info for node %s: %v", n.UUID, err)
	}
	if body.ConfigDrive != nil {
		n.InstanceInfo["configdrive"] = body.ConfigDrive
	}
	if n.DeployInterface == autodetect {
		n.DriverInternalInfo["original_deploy_interface"], n.DeployInterface = string(autodetect), "direct"
	}
	if n.DeployInterface == "direct" {
		rewriteImageFields(n)
	}
	s.touchDisk(n, kind)
	noAgent := s.useAgent(n, StepDeploy)
	s.start(n, job{operation: deployOperation, target: active, holds: holds(body.DeploySteps), finish: func() error {
		if noAgent != nil {
			return noAgent
		}
		if s.options.WriteImage != nil {
			if err := s.options.WriteImage(stringAt(n.InstanceInfo, "image_source")); err != nil {
				return err
			}
		}
		if s.boot(n); !s.fastTrackOn(n) {
			n.dropToken()
		}
		return checkTenantNetwork(n)
	}})
	n.DeployStep = object{"interface": "deploy", "step": "deploy", "priority": 100}
	return nil
}

// rewriteImageFields changes instance_info as the direct deploy interface does.
func rewriteImageFields(n *node) {
	info := n.InstanceInfo
	source := stringAt(info, "image_source")
	info["image_url"], info["image_type"] = source, "whole-disk"
	if hasValue(info, "kernel") && hasValue(info, "ramdisk") {
		info["image_type"] = "partition"
	}
	local := stringAt(info, "image_download_source") == "local" || stringAt(n.DriverInfo, "image_download_source") == "local"
	if local || strings.HasPrefix(source, "file://") {
		// The conductor converts such an image to raw, and serves it under a new checksum.
		info["image_url"] = fmt.Sprintf("http://%s/agent_images/%s", conductorHost, n.UUID)
		info["image_checksum"], info["image_disk_format"] = nil, "raw"
		info["image_os_hash_algo"], info["image_os_hash_value"] = "sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(source)))
	}
}

func (s *Server) undeploy(n *node) error {
	if err := n.checkUnprotected(); err != nil {
		return err
	}
	if err := validatePower(n); err != nil {
		return failure(http.StatusInternalServerError, "Failed to validate power driver interface. Can not delete instance. Error: %v", err)
	}
	s.touchDisk(n, DiskUndeploy)
	s.start(n, job{operation: undeployOperation, target: available, next: func() {
		n.drivePower(powerOff)
		s.forgetInstance(n)
		if original := stringAt(n.DriverInternalInfo, "original_deploy_interface"); original != "" {
			n.DeployInterface = text(original)
			delete(n.DriverInternalInfo, "original_deploy_interface")
		}
		s.cleanAutomatically(n)
	}})
	return nil
}

func (s *Server) forgetInstance(n *node) {
	s.dropAllocationOf(n)
	n.InstanceInfo, n.InstanceUUID, n.DeployStep, n.vifs = object{}, "", object{}, nil
}
