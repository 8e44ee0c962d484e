package fakeironic

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const versionHeader = "X-OpenStack-Ironic-API-Version"

// parseVersion returns the N of "1.N".
func parseVersion(version string) (int, bool) {
	digits, found := strings.CutPrefix(version, "1.")
	minor, err := strconv.Atoi(digits)
	return minor, found && err == nil && minor >= 1
}

func formatVersion(minor int) string {
	return "1." + strconv.Itoa(minor)
}

func (s *Server) negotiate(w http.ResponseWriter, r *http.Request) (int, error) {
	if !strings.HasPrefix(r.URL.Path, "/v1") {
		return s.maxVersion, nil
	}
	w.Header().Set("X-OpenStack-Ironic-API-Minimum-Version", formatVersion(1))
	w.Header().Set("X-OpenStack-Ironic-API-Maximum-Version", formatVersion(s.maxVersion))
	wanted := r.Header.Get(versionHeader)
	if generic, found := strings.CutPrefix(r.Header.Get("OpenStack-API-Version"), "baremetal "); found && wanted == "" {
		wanted = generic
	}
	switch wanted {
	case "":
		wanted = formatVersion(1)
	case "latest":
		wanted = formatVersion(s.maxVersion)
	}
	minor, ok := parseVersion(wanted)
	if !ok || minor > s.maxVersion {
		return 0, &apiError{status: http.StatusNotAcceptable, framework: true, message: fmt.Sprintf(
			"Version %s was requested but the minor version is not supported by this service. "+
				"The supported version range is: [1.1, 1.%d].", wanted, s.maxVersion)}
	}
	w.Header().Set(versionHeader, wanted)
	return minor, nil
}

func (s *Server) describeVersion(r *request) object {
	return object{
		"id": "v1", "status": "CURRENT", "min_version": formatVersion(1), "version": formatVersion(s.maxVersion),
		"links": links(r, ""),
	}
}

func (s *Server) getRoot(r *request) (any, error) {
	version := s.describeVersion(r)
	return object{"name": "OpenStack Ironic API", "default_version": version, "versions": []object{version}}, nil
}

func (s *Server) getV1(r *request) (any, error) {
	return object{
		"id": "v1", "version": s.describeVersion(r), "links": links(r, ""),
		"nodes": links(r, "nodes/"), "ports": links(r, "ports/"), "drivers": links(r, "drivers/"),
	}, nil
}

func links(r *request, path string) []object {
	return []object{{"href": r.baseURL() + "/v1/" + path, "rel": "self"}}
}
