package bootstrap

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
)

// cacheRecord is what a backup needs of a record in the cache's directory format 1.
type cacheRecord struct {
	Path    string   `json:"path"`
	Sources []string `json:"sources"`
	Users   map[string]struct {
		Pinned bool `json:"pinned"`
	} `json:"users"`
}

// comesBack reports whether the file is fetched again after a restore. A URL alone does not promise the same bytes
// again, and an uploaded file has none, so an image needs both a URL and a digest. Any agent will do, and install.sh
// fetches the one that the settings name.
func (r cacheRecord) comesBack(settings Settings) bool {
	if bootimage.IsAgentPath(r.Path) {
		return slices.ContainsFunc(settings.Agents, func(agent Agent) bool {
			kernel, ramdisk := agent.Architecture.AgentPaths()
			return (r.Path == kernel || r.Path == ramdisk) && slices.Contains(r.Sources, agent.URL+path.Ext(r.Path))
		})
	}
	for _, user := range r.Users {
		if user.Pinned {
			return slices.ContainsFunc(r.Sources, func(source string) bool { return strings.HasPrefix(source, "http") })
		}
	}
	return false
}

// cacheFilesToKeep lists the cache's records, and each of its files but those that come back.
// A file whose record is missing or cannot be read is kept.
func cacheFilesToKeep(state fs.FS, settings Settings) (keep, leftOut []string, err error) {
	const metadata = cacheDir + "/" + imagecache.MetadataDir
	err = fs.WalkDir(state, cacheDir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || !entry.Type().IsRegular():
			return err
		case path.Dir(name) != metadata || entry.Name() == "format":
			keep = append(keep, name)
		case path.Ext(name) == ".json":
			keep = append(keep, name)
			var record cacheRecord
			if content, err := fs.ReadFile(state, name); err == nil && json.Unmarshal(content, &record) == nil && record.comesBack(settings) {
				leftOut = append(leftOut, record.Path)
			}
		}
		return nil
	})
	leftOut = withWholeAgents(leftOut, settings)
	slices.Sort(leftOut)
	return slices.DeleteFunc(keep, func(name string) bool {
		// Checksum files tell those who wait that their image is there, so they go with it.
		image := strings.TrimSuffix(strings.TrimSuffix(name, ".sha256sum"), ".md5sum")
		_, found := slices.BinarySearch(leftOut, strings.TrimPrefix(image, cacheDir))
		return found
	}), leftOut, err
}

// withWholeAgents drops a kernel or ramdisk whose other half is not listed, because install.sh fetches both or neither.
func withWholeAgents(paths []string, settings Settings) []string {
	for _, agent := range settings.Agents {
		if kernel, ramdisk := agent.Architecture.AgentPaths(); slices.Contains(paths, kernel) != slices.Contains(paths, ramdisk) {
			paths = slices.DeleteFunc(paths, func(name string) bool { return name == kernel || name == ramdisk })
		}
	}
	return paths
}
