package fakeironic

import (
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

var logicalName = regexp.MustCompile(`^[A-Za-z0-9._~-]{1,255}$`)

// record holds what every stored object has.
type record struct {
	UUID      text      `json:"uuid" write:"create"`
	Extra     object    `json:"extra" write:"create,patch"`
	CreatedAt timestamp `json:"created_at"`
	UpdatedAt timestamp `json:"updated_at"`
}

func (s *Server) newRecord() record {
	return record{UUID: text(uuid.NewString()), Extra: object{}, CreatedAt: timestamp{s.now}}
}

func isUUID(value text) bool {
	return uuid.Validate(string(value)) == nil
}

func checkUUID(field string, value text) error {
	if !isUUID(value) {
		return badRequest("Expected UUID for %s: %s", field, value)
	}
	return nil
}

// checkName accepts the empty name, which stands for none.
func checkName(kind string, name text) error {
	if name != "" && (!logicalName.MatchString(string(name)) || isUUID(name)) {
		return badRequest("Cannot create %s with invalid name '%s'", kind, name)
	}
	return nil
}

func normalizeMAC(address text) (text, error) {
	if mac, err := net.ParseMAC(string(address)); err == nil && len(mac) == 6 && strings.Contains(string(address), ":") {
		return text(mac.String()), nil
	}
	return "", badRequest("Expected valid MAC address for address: %s", address)
}

// find returns the first match, or nil.
func find[T any](records []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(records, match); i >= 0 {
		return records[i]
	}
	return nil
}

func identifies(ident string, id, name text) bool {
	return ident != "" && (ident == string(id) || ident == string(name))
}

// firstError picks from checks that are listed in the order in which Ironic makes them.
func firstError(checks ...error) error {
	for _, err := range checks {
		if err != nil {
			return err
		}
	}
	return nil
}
