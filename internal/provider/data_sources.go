package provider

import (
	"context"
	"net/netip"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"github.com/metalseed/terraform-provider-ironic/internal/provider/openshift"
)

func (ironicProvider) DataSources(context.Context) []func() datasource.DataSource {
	return append(openshift.DataSources(),
		newBIOSSettingsDataSource,
		newFirmwareDataSource,
		newHistoryDataSource,
		newIntrospectionDataSource,
		newInventoryDataSource,
		newNodeDataSource,
		newNodesDataSource,
	)
}

var _ openshift.ProviderData = (*services)(nil)

// BootstrapIP lets the manifests refuse an image that is on the bootstrap host.
func (s *services) BootstrapIP() netip.Addr {
	if s == nil || s.bootstrap == nil {
		return netip.Addr{}
	}
	return s.bootstrap.IP
}
