package cluster

import (
	"io"
	"path/filepath"
	"testing"
)

func TestTheTLSFlagOverridesTheEnvironment(t *testing.T) {
	t.Setenv("TEMPORAL_CONFIG_FILE", filepath.Join(t.TempDir(), "absent.toml"))
	for _, c := range []struct {
		variable, value string
		flag            *bool
		want            bool
	}{
		{"TEMPORAL_TLS", "true", nil, true},
		{"TEMPORAL_TLS", "true", new(false), false},
		{"TEMPORAL_TLS", "false", new(true), true},
		{"TEMPORAL_API_KEY", "made-up", nil, true},
		{"TEMPORAL_API_KEY", "made-up", new(false), false},
		{"TEMPORAL_NAMESPACE", "any", nil, false},
	} {
		t.Run(c.variable, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			options, err := (&Cluster{TLS: c.flag, Log: io.Discard}).options()
			// Temporal's client turns TLS on for an API key unless it is disabled.
			connection := options.ConnectionOptions
			if got := !connection.TLSDisabled && (connection.TLS != nil || options.Credentials != nil); err != nil || got != c.want {
				t.Errorf("with %s: TLS is %v, %v", c.value, got, err)
			}
		})
	}
}
