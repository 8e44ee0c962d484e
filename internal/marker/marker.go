// Package marker defines all that the provider stores in Ironic. Markers let a later
// run find what an earlier one began, and tell whose it is. They are a stored format:
// a field may be added, but none may change its meaning. The package is pure.
package marker

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

const (
	// Key holds a Node or an Allocation in that record's extra, and a Deployment in a node's instance_info.
	Key = "terraform_provider_ironic"
	// AllocationNoteKey holds an AllocationNote in a node's extra.
	AllocationNoteKey = Key + "_allocation"
	// RolloutKey holds a Rollout in a node's extra.
	RolloutKey = Key + "_rollout"
	// TakeoverKey holds, in a node's extra, the claim of the deployment that was last taken over.
	TakeoverKey = Key + "_takeover"

	// MaintenanceReason lets a later run recognise the maintenance that a killed run left on.
	MaintenanceReason = "terraform-provider-ironic is changing a setting"

	version = 1
)

// Keys are all the keys that the provider keeps for itself.
var Keys = []string{Key, AllocationNoteKey, RolloutKey, TakeoverKey}

// Header opens the marker of a node, a deployment or an allocation.
type Header struct {
	Version int `json:"version"`
	// Claim is random, and is also in the state of the resource that owns the object.
	Claim string `json:"claim"`
	// Digest is a salted hash of what was asked for.
	Digest string `json:"digest"`
}

// NewHeader returns a header with a new claim.
func NewHeader(digest string) Header {
	return Header{Version: version, Claim: strings.ToLower(rand.Text()), Digest: digest}
}

// read returns the marker in a map, or nil if there is none. owner names the record for errors.
func read[M any](holder ironic.Document, owner string) (*M, error) {
	if holder[Key] == nil {
		return nil, nil
	}
	stored := []byte(holder.Text(Key))
	var header Header
	if err := json.Unmarshal(stored, &header); err == nil && header.Version > version {
		return nil, fmt.Errorf("%s: its %s marker has format %d, from a newer release of the provider; upgrade the provider", owner, Key, header.Version)
	}
	marker := new(M)
	if err := json.Unmarshal(stored, marker); err != nil || header.Version < 1 {
		return nil, fmt.Errorf("%s: its %s marker is damaged; remove that key in Ironic, then import the resource again", owner, Key)
	}
	return marker, nil
}
