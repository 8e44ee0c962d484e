package cli

import (
	"fmt"
	"net/http"
	"os"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

// bootstrapClient returns a client that also trusts the CA which provider.env names.
func bootstrapClient() (*http.Client, error) {
	authorities, err := web.CACertFromEnvironment()
	if err != nil {
		return nil, err
	}
	return web.NewClient(web.TLS{CACert: authorities})
}

// bootstrapScheme returns the scheme that provider.env gives, which is empty if it gives none.
func bootstrapScheme() (bootimage.Scheme, error) {
	scheme, err := bootimage.ParseScheme(os.Getenv(bootimage.SchemeVariable))
	if err != nil {
		return "", fmt.Errorf("%s: %w", bootimage.SchemeVariable, err)
	}
	return scheme, nil
}
