package bootstrap

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
)

// checkCertificate warns while there is time to renew. On the day that a certificate ends, no host can be deployed.
func (c Checker) checkCertificate(ctx context.Context) []Result {
	const name = "certificate"
	if c.Host.Scheme != bootimage.HTTPS {
		return []Result{{Name: name, Verdict: Skipped, Detail: "the web server is not reached by TLS"}}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, c.Host.Kernel(), nil)
	if err != nil {
		return nil
	}
	reply, err := c.Web.Do(request)
	if err != nil {
		return nil // The check of the cache has said why.
	}
	defer reply.Body.Close()
	if reply.TLS == nil || len(reply.TLS.VerifiedChains) == 0 {
		return []Result{{Name: name, Verdict: Skipped, Detail: "it is not verified"}}
	}
	end := slices.MinFunc(reply.TLS.VerifiedChains[0], func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
	if left := time.Until(end); left < warnBefore {
		return []Result{{name, Warning, fmt.Sprintf("it ends in %d days, on %s", left/day, end.Format(time.DateOnly)),
			`Run "bootstrap init" and install.sh again. If the certificate is your own, give init a new --tls-cert and --tls-key.`}}
	}
	return []Result{judge(name, nil, "", "it holds until %s", end.Format(time.DateOnly))}
}
