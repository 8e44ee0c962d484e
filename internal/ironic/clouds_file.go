package ironic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

// This file finds an entry of clouds.yaml, and lays its parts over each other as OpenStack's client does. The library
// clientconfig reads such files too, but knows neither a default region nor the keys for Ironic.

const maxCloudsBytes = 1 << 20

// cloudEntry holds an entry's keys. Those under auth start with "auth.", and a dash counts as an underscore.
type cloudEntry map[string]yaml.Node

func cloudFromFile(name string) (cloudSettings, error) {
	path, clouds, err := readClouds("clouds", "OS_CLIENT_CONFIG_FILE", "clouds")
	if err != nil {
		return nil, err
	}
	securePath, secrets, err := readClouds("secure", "OS_CLIENT_SECURE_FILE", "clouds")
	switch own, secret := clouds[name], secrets[name]; {
	case err != nil:
		return nil, err
	case path == "" && secret.IsZero():
		return nil, errors.New("there is no clouds.yaml at OS_CLIENT_CONFIG_FILE, in the working directory, in ~/.config/openstack or in /etc/openstack")
	case own.IsZero() && secret.IsZero():
		return nil, fmt.Errorf("%s does not exist in clouds.yaml. The file %s has these under clouds: %s", name, path, cmp.Or(strings.Join(slices.Sorted(maps.Keys(clouds)), ", "), "none"))
	}
	entry := cloudEntry{}
	if err := cmp.Or(inFile(path, entry.add(clouds[name])), inFile(securePath, entry.add(secrets[name]))); err != nil {
		return nil, err
	}
	if entry, err = entry.overProfile(); err != nil {
		return nil, err
	}
	if err := entry.chooseRegion(); err != nil {
		return nil, err
	}
	settings := cloudSettings{}
	for key, value := range entry {
		if err := setText(settings, key, value); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// setText keeps a value as it is written, so that a password of digits stays text. A list or a mapping is left out.
func setText(settings cloudSettings, key string, value yaml.Node) error {
	var text string
	if value.Decode(&text) == nil {
		settings[key] = text
	} else if strings.HasPrefix(key, "auth") || strings.HasPrefix(key, "baremetal_endpoint") || key == "interface" {
		return fmt.Errorf("line %d: %s must be one value; if it starts with a bracket or a brace, put it in quotes", value.Line, key)
	}
	return nil
}

// readClouds returns the entries under a key of the first file of a kind. The path is empty if there is no such file.
func readClouds(kind, variable, key string) (path string, entries map[string]yaml.Node, err error) {
	for _, path := range cloudPaths(kind, variable) {
		file, err := os.Open(path) //nolint:gosec // The user names the file.
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err == nil {
			entries, err = decodeClouds(file, key)
			err = cmp.Or(err, file.Close())
		}
		return path, entries, inFile(path, err)
	}
	return "", nil, nil
}

func decodeClouds(file io.Reader, key string) (entries map[string]yaml.Node, _ error) {
	content, err := io.ReadAll(io.LimitReader(usertext.NewReader(file), maxCloudsBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxCloudsBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", maxCloudsBytes)
	}
	var document map[string]yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, fmt.Errorf("%w. Look for a tab, a non-breaking space or text that is not YAML, and put a password in quotes", err)
	}
	section := document[key]
	err = section.Decode(&entries)
	return entries, err
}

func cloudPaths(kind, variable string) (paths []string) {
	if path := usertext.Trim(os.Getenv(variable)); path != "" {
		paths = append(paths, path)
	}
	folders := []string{"."}
	if config, err := os.UserConfigDir(); err == nil {
		folders = append(folders, filepath.Join(config, "openstack"))
	}
	for _, folder := range append(folders, underHome("~/.config/openstack"), "/etc/xdg/openstack", "/etc/openstack") {
		for _, ending := range []string{".yaml", ".yml", ".json"} {
			paths = append(paths, filepath.Join(folder, kind+ending))
		}
	}
	return paths
}

func underHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// yamlQuote matches where the YAML parser quotes its input, which may be a password.
var yamlQuote = regexp.MustCompile("(?s)`.*`|'.*'")

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s", path, yamlQuote.ReplaceAllString(err.Error(), Mask))
}

// add lays a mapping over the entry.
func (e cloudEntry) add(mapping yaml.Node) error { return e.addUnder("", mapping) }

func (e cloudEntry) addUnder(prefix string, mapping yaml.Node) error {
	var members map[string]yaml.Node
	if mapping.Decode(&members) != nil {
		return fmt.Errorf("line %d: expected keys with values, each key once and with a space after its colon", mapping.Line)
	}
	for key, value := range members {
		if key = prefix + strings.ReplaceAll(key, "-", "_"); key != "auth" {
			e[key] = value
		} else if err := e.addUnder("auth.", value); err != nil {
			return err
		}
	}
	return nil
}

func (e cloudEntry) overProfile() (cloudEntry, error) {
	name := cmp.Or(e["profile"].Value, e["cloud"].Value)
	if name == "" {
		return e, nil
	}
	path, profiles, err := readClouds("clouds-public", "", "public-clouds")
	profile, found := profiles[name]
	if err != nil || !found {
		return nil, cmp.Or(err, fmt.Errorf("its profile %s is not in clouds-public.yaml. Add it there, or put its settings into the entry", name))
	}
	whole := cloudEntry{}
	err = whole.add(profile)
	if _, own := e["region_name"]; own {
		delete(whole, "regions")
	}
	maps.Copy(whole, e)
	return whole, inFile(path, err)
}

type cloudRegion struct {
	Name   string    `yaml:"name"`
	Values yaml.Node `yaml:"values"`
}

// regionsIn reads a list of regions, each a name or a name with values, or else names between commas.
func regionsIn(value yaml.Node) (regions []cloudRegion, _ error) {
	var names string
	if value.Decode(&names) == nil {
		for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' }) {
			regions = append(regions, cloudRegion{Name: usertext.Trim(name)})
		}
		return regions, nil
	}
	var items []yaml.Node
	valid := value.Decode(&items) == nil
	for _, item := range items {
		var region cloudRegion
		valid = valid && (item.Decode(&region.Name) == nil || item.Decode(&region) == nil) && region.Name != ""
		regions = append(regions, region)
	}
	if !valid {
		return nil, fmt.Errorf("line %d: expected a list of regions, each a name or a mapping with name and values", value.Line)
	}
	return regions, nil
}

// chooseRegion takes the first region, unless there are several and OS_REGION_NAME names another.
func (e cloudEntry) chooseRegion() error {
	regions, err := regionsIn(e["regions"])
	named, namedErr := regionsIn(e["region_name"])
	if len(regions) == 0 {
		regions = named
	}
	if err = cmp.Or(err, namedErr); err != nil || len(regions) == 0 {
		return err
	}
	names := make([]string, len(regions))
	for i, region := range regions {
		names[i] = region.Name
	}
	at := 0
	if chosen := usertext.Trim(os.Getenv("OS_REGION_NAME")); chosen != "" && len(regions) > 1 {
		if at = slices.Index(names, chosen); at < 0 {
			return fmt.Errorf("OS_REGION_NAME is %q, which is not one of its regions: %s", chosen, strings.Join(names, ", "))
		}
	} else if len(named) > 0 && named[0].Name != names[0] {
		return fmt.Errorf("its region_name is %s, but OpenStack's client takes %s, the first of its regions. Put the one that you mean first, or remove one of the two keys", named[0].Name, names[0])
	}
	err = e.add(regions[at].Values)
	e["region_name"] = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: names[at]}
	return err
}
