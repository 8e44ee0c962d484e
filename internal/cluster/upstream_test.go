package cluster

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	ignition "github.com/coreos/ignition/v2/config/v3_2"
	ignitiontypes "github.com/coreos/ignition/v2/config/v3_2/types"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	strict "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// decode reads a manifest as the API server does with strict validation: letter case counts,
// and an unknown or repeated field is an error.
func decode[T any](t testing.TB, manifest string) (object T) {
	t.Helper()
	asJSON, err := yaml.YAMLToJSONStrict([]byte(manifest))
	if err != nil || manifest == "" {
		t.Fatalf("not YAML: %v\n%s", err, manifest)
	}
	if violations, err := strict.UnmarshalStrict(asJSON, &object); err != nil || len(violations) > 0 {
		t.Fatalf("not a %T: %v %v\n%s", object, err, violations, manifest)
	}
	return object
}

// providerSpec is our own account of BareMetalMachineProviderSpec, and not the upstream type.
type providerSpec struct {
	meta.TypeMeta `json:",inline"`
	Image         struct {
		URL      string `json:"url"`
		Checksum string `json:"checksum"`
	} `json:"image"`
	CustomDeploy struct {
		Method string `json:"method"`
	} `json:"customDeploy"`
	UserData     core.SecretReference `json:"userData"`
	HostSelector meta.LabelSelector   `json:"hostSelector"`
}

func decodeProviderSpec(t testing.TB, value *runtime.RawExtension) providerSpec {
	t.Helper()
	return decode[providerSpec](t, string(value.Raw))
}

// validIgnition runs the Ignition project's validator, and takes a warning for an error.
func validIgnition(t testing.TB, config string) ignitiontypes.Config {
	t.Helper()
	parsed, report, err := ignition.Parse([]byte(config))
	if err != nil || len(report.Entries) > 0 {
		t.Fatalf("invalid Ignition: %v\n%s", err, report)
	}
	return parsed
}

func inlined(t testing.TB, resource ignitiontypes.Resource) string {
	t.Helper()
	_, encoded, _ := strings.Cut(*resource.Source, ";base64,")
	content, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func kindOf(types meta.TypeMeta) string { return fmt.Sprint(types.APIVersion, " ", types.Kind) }
