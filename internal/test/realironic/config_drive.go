package realironic

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

const buildConfigDrives = `
import base64, gzip, json, sys, types
from ironic.conductor import utils
images = [gzip.decompress(base64.b64decode(utils.build_configdrive(types.SimpleNamespace(**d["node"]), d["configdrive"])))
          for d in json.load(sys.stdin)]
json.dump([base64.b64encode(image).decode() for image in images], sys.stdout)
`

// Deploy is a node, and the config drive in the request that deployed it.
type Deploy struct {
	Node        map[string]any `json:"node"`
	ConfigDrive map[string]any `json:"configdrive"`
}

// BuildConfigDrives returns the ISO image of each config drive. It calls the conductor's own
// code, which a running Ironic does only when an agent asks for the image.
func BuildConfigDrives(ctx context.Context, deploys []Deploy) (images [][]byte, err error) {
	input, err := json.Marshal(deploys)
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	build := pythonCommand(ctx, "-c", buildConfigDrives)
	build.Stdin, build.Stderr = bytes.NewReader(input), &complaint
	out, err := build.Output()
	if err != nil {
		return nil, fmt.Errorf("building config drives: %w\n%s", err, &complaint)
	}
	err = json.Unmarshal(out, &images)
	return images, err
}
