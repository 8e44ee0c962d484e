package marker

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"

	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
)

// Fingerprint identifies a value without giving it away. It is salted and slow
// because user data may differ from a known template only by a password.
// Markers and private state store it, so its result must never change.
func Fingerprint(salt string, value any) string {
	const rounds = 20_000
	sum := sha256.Sum256([]byte(ironic.Text(value)))
	key, err := pbkdf2.Key(sha256.New, string(sum[:]), []byte("terraform_provider_ironic/"+salt), rounds, 16)
	if err != nil {
		panic(err) // Only a bad key length fails, and that is a constant.
	}
	return hex.EncodeToString(key)
}
