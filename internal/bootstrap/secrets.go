package bootstrap

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	username = "terraform"

	passwordFile = "secrets/ironic-password"
	tokenFile    = "secrets/cache-token"
	htpasswdFile = "secrets/htpasswd"
)

// secretForm needs no quoting in any of the files. bcrypt reads 72 bytes at most.
var secretForm = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]{16,72}$`)

type secrets struct {
	Password, Token, hash string
	Certificate           Certificate
	// authority is empty if the user has always brought a certificate.
	authority string
}

// loadSecrets keeps those that the directory has, and makes the others.
func loadSecrets(dir fs.FS, settings Settings, now time.Time) (s secrets, err error) {
	if s.Certificate, s.authority, err = settings.loadCertificate(dir, now); err != nil {
		return s, err
	}
	if s.Password, err = loadSecret(dir, passwordFile); err != nil {
		return s, err
	}
	if s.Token, err = loadSecret(dir, tokenFile); err != nil {
		return s, err
	}
	line, _ := fs.ReadFile(dir, htpasswdFile) // A missing one is made anew.
	if s.hash = strings.TrimSpace(strings.TrimPrefix(string(line), username+":")); bcrypt.CompareHashAndPassword([]byte(s.hash), []byte(s.Password)) == nil {
		return s, nil
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(s.Password), bcrypt.DefaultCost)
	s.hash = string(hash)
	return s, err
}

func loadSecret(dir fs.FS, name string) (string, error) {
	content, err := fs.ReadFile(dir, name)
	secret := usertext.Trim(usertext.Decode(content))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return rand.Text(), nil
	case err == nil && !secretForm.MatchString(secret):
		return "", fmt.Errorf("%s must hold 16 to 72 letters, digits or ._~+/=- on one line. Correct it, or remove it to get a new secret", name)
	default:
		return secret, err
	}
}

func (s secrets) files() []file {
	files := []file{
		{passwordFile, private, []byte(s.Password + "\n")},
		{tokenFile, private, []byte(s.Token + "\n")},
		{htpasswdFile, private, []byte(username + ":" + s.hash + "\n")},
		{certificateFile, private, []byte(s.Certificate.Chain)},
		{keyFile, private, []byte(s.Certificate.Key)},
		{CAFile, public, []byte(s.Certificate.CA)},
	}
	if s.authority != "" {
		files = append(files, file{authorityFile, private, []byte(s.authority)})
	}
	return files
}
