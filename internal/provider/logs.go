package provider

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-log/tfsdklog"
)

// plainLog lacks the fields that the SDK gives each call's logger, which would bury a line that is meant for people.
var plainLog = sync.OnceValue(func() context.Context {
	return tfsdklog.NewRootProviderLogger(context.Background(),
		tfsdklog.WithLogName("ironic"), tfsdklog.WithLevelFromEnv("TF_LOG_PROVIDER", "ironic"), tfsdklog.WithoutLocation(), tfsdklog.WithStderrFromInit())
})

func logInfo(_ context.Context, message string) {
	if logsAreRead() {
		tflog.Info(plainLog(), message) //nolint:contextcheck // It holds only the logger.
	}
}

func logDebug(ctx context.Context, message string) { tflog.Debug(ctx, message) }

// logsAreRead reports whether Terraform was asked for any log. Otherwise it throws away all that a plugin writes.
var logsAreRead = sync.OnceValue(func() bool {
	return slices.ContainsFunc(os.Environ(), func(setting string) bool {
		name, value, _ := strings.Cut(setting, "=")
		return value != "" && (name == "TF_LOG" || strings.HasPrefix(name, "TF_LOG_PROVIDER") || strings.HasPrefix(name, "TF_LOG_SDK"))
	})
})

// SilenceUnreadLogs turns the SDK's logs off unless someone reads them. It traces each
// attribute of each call by default, and reads its levels from the environment alone.
func SilenceUnreadLogs() {
	if logsAreRead() {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_IRONIC"} {
		_ = os.Setenv(name, "off") // It fails only for a bad name.
	}
}
