package ironic

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// This file reads the lists that Ironic keeps about one node.

// listOf reads the list that a node has under a route of the same name.
func listOf[T any](ctx context.Context, c *Client, nodeUUID, name string, req request) ([]T, error) {
	var reply map[string]json.RawMessage
	req.method, req.path = http.MethodGet, []string{"nodes", nodeUUID, name}
	if err := c.call(ctx, req, &reply); err != nil {
		return nil, err
	}
	var items []T
	if err := json.Unmarshal(reply[name], &items); err != nil {
		return nil, &Error{Message: "the reply is not a node's " + name + " as Ironic lists it. " + foreignAdvice}
	}
	return items, nil
}

// Event is an entry of a node's history.
type Event struct {
	UUID      string `json:"uuid"`
	CreatedAt string `json:"created_at"`
	Severity  string `json:"severity"`
	Type      string `json:"event_type"`
	Text      string `json:"event"`
	Conductor string `json:"conductor"`
	User      string `json:"user"`
}

// HistoryOf returns a node's events, oldest first, with the secrets that they quote masked.
func (c *Client) HistoryOf(ctx context.Context, nodeUUID string) (events []Event, _ error) {
	query := url.Values{"detail": {"true"}}
	for {
		page, err := listOf[Event](ctx, c, nodeUUID, "history", request{query: query, needs: map[string]Version{"reading a node's history": versionHistory}})
		if err != nil || len(page) == 0 || page[len(page)-1].UUID == query.Get("marker") {
			return events, err
		}
		for _, event := range page {
			event.Text = maskQuotedSecrets(event.Text)
			events = append(events, event)
		}
		query.Set("marker", page[len(page)-1].UUID)
	}
}

// BIOSSetting is a setting as Ironic last read it. All but the name and value come from the BMC's registry, if it has one.
type BIOSSetting struct {
	Name            string   `json:"name"`
	Value           string   `json:"value"`
	Type            string   `json:"attribute_type"`
	AllowableValues []string `json:"allowable_values"`
	LowerBound      *int64   `json:"lower_bound"`
	UpperBound      *int64   `json:"upper_bound"`
	MaxLength       *int     `json:"max_length"`
	ReadOnly        *bool    `json:"read_only"`
}

// IsSecret reports whether the setting holds a password.
func (s BIOSSetting) IsSecret() bool {
	return IsSecretSetting(s.Name) || strings.EqualFold(s.Type, "Password")
}

// BIOSSettingsOf leaves out the value of each setting that holds a secret.
func (c *Client) BIOSSettingsOf(ctx context.Context, nodeUUID string) ([]BIOSSetting, error) {
	settings, err := listOf[BIOSSetting](ctx, c, nodeUUID, "bios", request{query: url.Values{"detail": {"true"}}, raiseTo: versionBIOSRegistry})
	for i, setting := range settings {
		if setting.IsSecret() {
			settings[i].Value = ""
		}
	}
	return settings, err
}

// FirmwareComponent is a part's firmware as Ironic last read it.
type FirmwareComponent struct {
	Component          string `json:"component"`
	InitialVersion     string `json:"initial_version"`
	CurrentVersion     string `json:"current_version"`
	LastVersionFlashed string `json:"last_version_flashed"`
}

// FirmwareOf lists a node's firmware.
func (c *Client) FirmwareOf(ctx context.Context, nodeUUID string) ([]FirmwareComponent, error) {
	return listOf[FirmwareComponent](ctx, c, nodeUUID, "firmware", request{needs: map[string]Version{"reading a node's firmware": versionFirmware}})
}
