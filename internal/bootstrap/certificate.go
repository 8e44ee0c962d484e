package bootstrap

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"time"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	// CAFile is the certificate of the CA that clients must trust, under the directory.
	CAFile = "ca.crt"
	// authorityFile has the certificate and the key of the CA that Init makes. It is never installed.
	authorityFile   = "secrets/ca.pem"
	certificateFile = "secrets/tls.crt"
	keyFile         = "secrets/tls.key"

	day = 24 * time.Hour
	// authorityLifetime is long because a new CA must be carried to every client.
	authorityLifetime   = 20 * 365 * day
	certificateLifetime = 2 * 365 * day
	// Init renews a certificate from renewBefore its end, which is before the check begins to warn.
	renewBefore, warnBefore = 180 * day, 90 * day

	// keyBits is for RSA, the one kind of key that every BMC takes.
	keyBits = 2048
)

// validSince lets a server whose clock was reset accept our certificates.
var validSince = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Certificate is what the bootstrap host shows its clients, and the CA that they must trust. All are PEM.
type Certificate struct{ Chain, Key, CA string }

// loadCertificate returns a certificate that is good for the host's addresses, and the file of our own CA if there is one.
func (s Settings) loadCertificate(dir fs.FS, now time.Time) (c Certificate, authority string, err error) {
	for name, text := range map[string]*string{certificateFile: &c.Chain, keyFile: &c.Key, CAFile: &c.CA, authorityFile: &authority} {
		content, err := fs.ReadFile(dir, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, "", err
		}
		*text = usertext.Decode(content)
	}
	if s.ownCertificate {
		c, err = s.checkBrought(c, now)
		return c, authority, err
	}

	signer, err := tls.X509KeyPair([]byte(authority), []byte(authority))
	if authority != "" && err != nil {
		return c, "", fmt.Errorf("%s is damaged (%w). Restore it, or remove it to get a new CA, which every client must then be given", authorityFile, err)
	}
	if authority == "" || signer.Leaf.NotAfter.Before(now.Add(certificateLifetime)) {
		if authority, err = newAuthority(now); err != nil {
			return c, "", err
		}
		if signer, err = tls.X509KeyPair([]byte(authority), []byte(authority)); err != nil {
			return c, "", err
		}
	}
	if c.CA = certificatesIn(authority); c.check(s.addresses(), now.Add(renewBefore)) != nil {
		c.Chain, c.Key, err = newServerCertificate(signer, s.addresses(), now)
	}
	return c, authority, err
}

// checkBrought returns the user's own certificate: the parts on the command line, and for the others those in the folder.
func (s Settings) checkBrought(c Certificate, now time.Time) (Certificate, error) {
	c.Key = cmp.Or(s.Brought.Key, c.Key)
	// A file may hold a key as well, and these two are given to others.
	c.Chain, c.CA = certificatesIn(cmp.Or(s.Brought.Chain, c.Chain)), certificatesIn(cmp.Or(s.Brought.CA, c.CA))
	if err := c.check(s.addresses(), now); err != nil {
		return c, fmt.Errorf(`nothing was written, because your own certificate cannot be used: %w. With --tls-cert "", init makes one`, err)
	}
	return c, nil
}

// check returns why a client that trusts the CA would refuse the certificate at some time.
func (c Certificate) check(addresses []netip.Addr, at time.Time) error {
	roots, intermediates := x509.NewCertPool(), x509.NewCertPool()
	if !intermediates.AppendCertsFromPEM([]byte(c.Chain)) {
		return errors.New("--tls-cert holds no PEM certificate")
	}
	pair, err := tls.X509KeyPair([]byte(c.Chain), []byte(c.Key))
	if err != nil {
		return fmt.Errorf("--tls-key must be the certificate's own key, in PEM and with no passphrase (%w)", err)
	}
	for _, address := range addresses {
		if pair.Leaf.VerifyHostname(address.String()) != nil {
			return fmt.Errorf("it does not cover %s, which must be an IP address among its subject alternative names", address)
		}
	}
	if at.After(pair.Leaf.NotAfter) {
		return fmt.Errorf("it ended on %s", pair.Leaf.NotAfter.Format(time.DateOnly))
	}
	if !roots.AppendCertsFromPEM([]byte(c.CA)) {
		return errors.New("--ca-cert must hold the PEM certificate of its CA")
	}
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates, CurrentTime: at}); err != nil {
		return fmt.Errorf("a client that trusts --ca-cert would refuse it (%w)", err)
	}
	return nil
}

// certificatesIn returns the certificates of a PEM text, and nothing else of it.
func certificatesIn(text string) (found string) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			found += string(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes}))
		}
	}
	return found
}

func newAuthority(now time.Time) (string, error) {
	certificate, key, err := sign(nil, &x509.Certificate{
		// The name tells the CAs of two bootstrap hosts apart.
		Subject:  pkix.Name{CommonName: "Ironic bootstrap CA " + rand.Text()[:8]},
		NotAfter: now.Add(authorityLifetime), KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, IsCA: true, MaxPathLenZero: true,
	})
	return certificate + key, err
}

func newServerCertificate(signer tls.Certificate, addresses []netip.Addr, now time.Time) (certificate, key string, err error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: addresses[0].String()}, NotAfter: now.Add(certificateLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, address := range addresses {
		template.IPAddresses = append(template.IPAddresses, address.AsSlice())
	}
	return sign(&signer, template)
}

// sign makes a key and its certificate. With no signer, the certificate signs itself.
func sign(signer *tls.Certificate, template *x509.Certificate) (certificate, key string, err error) {
	template.NotBefore, template.BasicConstraintsValid = validSince, true
	private, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return "", "", err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, private.Public(), signer.PrivateKey)
	if err != nil {
		return "", "", err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})), err
}

// addresses are those that the certificate must cover.
func (s Settings) addresses() []netip.Addr { return slices.Compact([]netip.Addr{s.IP, s.BMCIP}) }
