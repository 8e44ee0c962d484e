package provision

import (
	"maps"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// RecordSpec is what a configuration says about a plain record, such as a
// port, by Ironic's names. What it does not set is left alone.
type RecordSpec struct {
	// Fields are scalars. Nil and "" mean unset.
	Fields ironic.Document
	// Maps are owned key by key.
	Maps map[string]ironic.Document
}

// recordDefaults are restored by value, because Ironic either refuses to
// remove these fields or leaves them null.
var recordDefaults = ironic.Document{
	"pxe_enabled":                true,
	"is_smartnic":                false,
	"standalone_ports_supported": true,
	"mode":                       "active-backup",
}

// Body returns the request that creates the record.
func (s RecordSpec) Body() ironic.Document {
	body := ironic.Document{}
	for field, value := range s.Fields {
		// An API that is too old for a flag still behaves as its default says.
		if _, isFlag := value.(bool); ironic.Text(value) != "" && (!isFlag || value != recordDefaults[field]) {
			body[field] = value
		}
	}
	for field, members := range s.Maps {
		if len(members) > 0 {
			body[field] = members
		}
	}
	return body
}

// Patch sets what the spec has, and takes back what only the earlier one had.
func (s RecordSpec) Patch(record ironic.Document, earlier RecordSpec) (patch ironic.Patch, _ error) {
	for _, field := range slices.Sorted(maps.Keys(s.Fields)) {
		wanted := s.Fields[field]
		if ironic.Text(wanted) == "" {
			if earlier.Fields.Text(field) == "" {
				continue
			}
			wanted = recordDefaults[field]
		}
		if _, known := record[field]; known || wanted != recordDefaults[field] {
			patch.Field(record, field, wanted)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(s.Maps)) {
		keys := ironic.Keys{Wanted: s.Maps[field], Dropped: slices.Sorted(maps.Keys(earlier.Maps[field]))}
		if err := patch.Keys(record, field, keys); err != nil {
			return nil, err
		}
	}
	return patch, nil
}
