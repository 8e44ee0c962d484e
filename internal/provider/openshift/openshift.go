// Package openshift is the Terraform glue of the functions and data sources that
// need no Ironic. Most of them read or render the files of an OpenShift cluster.
package openshift

import (
	"net/netip"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
)

// ProviderData is what the data sources need of the configured provider.
type ProviderData interface {
	// BootstrapIP returns the zero address if bootstrap_provisioning_ip is unset or unknown.
	BootstrapIP() netip.Addr
}

// Functions returns the constructors of the provider's functions.
func Functions() []func() function.Function {
	return []func() function.Function{
		newImageURLsFunction,
		newNetworkDataFunction,
		newParseBMCAddressFunction,
		newParseInstallConfigFunction,
		newPointerIgnitionFunction,
		newReleaseImagesFunction,
		newStreamImageFunction,
	}
}

// DataSources returns the constructors of the data sources that only render files.
func DataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newClusterManifestsDataSource, newControlPlaneServicesDataSource}
}
