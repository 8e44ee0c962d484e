package realironic

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

//go:embed keystone.py
var keystoneLauncher string

const keystoneConfig = `
[database]
connection = sqlite:///%[1]s/keystone.db?check_same_thread=false
[token]
expiration = %[2]d
[identity]
password_hash_rounds = 4
[fernet_tokens]
key_repository = %[1]s/keys
[fernet_receipts]
key_repository = %[1]s/keys
[credential]
key_repository = %[1]s/keys
`

const ironicBehindKeystone = `
[DEFAULT]
auth_strategy = keystone
[keystone_authtoken]
auth_type = password
auth_url = %[1]s/v3
www_authenticate_uri = %[1]s/v3
interface = public
username = admin
password = %[2]s
user_domain_id = default
project_name = admin
project_domain_id = default
token_cache_time = -1
`

// Keystone is Debian's Keystone, with a user "admin" in a project "admin" of the domain "default".
type Keystone struct {
	// URL is http://127.0.0.1:PORT, without /v3.
	URL string
	// IronicConf is the extraConf of an Ironic that has this Keystone validate every token.
	IronicConf string
	// Stop kills Keystone and waits for it to end.
	Stop func()
}

// StartKeystone runs Keystone on a free port, with all of its files in dir. ctx bounds only the start.
func StartKeystone(ctx context.Context, dir, password string, tokenLife time.Duration) (*Keystone, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	k := &Keystone{URL: "http://" + address}
	k.IronicConf = fmt.Sprintf(ironicBehindKeystone, k.URL, password)
	config := filepath.Join(dir, "keystone.conf")
	key := []byte(base64.URLEncoding.EncodeToString([]byte((rand.Text() + rand.Text())[:32])))
	if err := errors.Join(
		os.WriteFile(config, fmt.Appendf(nil, keystoneConfig, dir, int(tokenLife.Seconds())), 0o600),
		os.Mkdir(filepath.Join(dir, "keys"), 0o700),
		os.WriteFile(filepath.Join(dir, "keys", "0"), key, 0o600),
	); err != nil {
		return nil, err
	}
	for _, command := range [][]string{
		{"db_sync"},
		{"bootstrap", "--bootstrap-password", password, "--bootstrap-public-url", k.URL + "/v3"},
	} {
		args := append([]string{"-c", "from keystone.cmd.manage import main; main()", "--config-file", config}, command...)
		if out, err := pythonCommand(ctx, args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("keystone-manage %s, from the package python3-keystone: %w\n%s", command[0], err, out)
		}
	}
	return k, k.launch(ctx, config, address, port)
}

func (k *Keystone) launch(ctx context.Context, config, address string, port int) error {
	log, err := os.Create(config + ".log")
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	life, end := context.WithCancel(context.WithoutCancel(ctx))
	cmd := pythonCommand(life, "-c", keystoneLauncher, strconv.Itoa(port), filepath.Join(filepath.Dir(config), "keystone.db"))
	cmd.Env = append(cmd.Env, "OS_KEYSTONE_CONFIG_FILES="+config)
	cmd.Stdout, cmd.Stderr = log, log
	child, err := startProcess(cmd)
	if err != nil {
		end()
		return fmt.Errorf("starting Keystone: %w", err)
	}
	k.Stop = func() {
		end()
		<-child.exited
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(pollInterval):
			continue
		case <-child.exited:
		case <-ctx.Done():
		}
		k.Stop()
		out, _ := os.ReadFile(log.Name())
		return fmt.Errorf("starting Keystone: it never listened\n%s", out)
	}
}
