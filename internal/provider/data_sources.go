package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
)

func (ironicProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newBIOSSettingsDataSource,
		newClusterManifestsDataSource,
		newControlPlaneServicesDataSource,
		newFirmwareDataSource,
		newHistoryDataSource,
		newIntrospectionDataSource,
		newInventoryDataSource,
		newNodeDataSource,
		newNodesDataSource,
	}
}
