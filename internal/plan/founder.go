package plan

import (
	"errors"
	"maps"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// FounderKey is the key of meta_data.json that tells a host to found its rollout group. It is no content.
const FounderKey = "rollout_founder"

// CheckMetadata refuses metadata with FounderKey, which would make a host found its group at every rebuild.
func CheckMetadata(metadata any) error {
	given, _ := metadata.(map[string]any)
	if _, isSet := given[FounderKey]; isSet {
		return errors.New("the provider writes " + FounderKey + " itself, for one member of a rollout group that has never run")
	}
	return nil
}

// TellToFound adds FounderKey to a config drive, if there is one.
func TellToFound(drive ironic.Document) {
	if len(drive) == 0 {
		return
	}
	metadata := map[string]any{FounderKey: "true"}
	maps.Copy(metadata, drive.Object("meta_data"))
	drive["meta_data"] = metadata
}
