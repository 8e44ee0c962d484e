package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestCheckPlanKeepsEachHostOnOneLine(t *testing.T) {
	const plan = `{"format_version":"1.2","planned_values":{},"action_invocations":[
		{"address":"action.ironic_clean.a","type":"ironic_clean","provider_name":"a/b/ironic","config_values":{"node_uuid":"one\n\u001btwo"}},
		{"address":"action.ironic_service.b","type":"ironic_service","provider_name":"a/b/ironic","config_values":{"node_uuid":"b"}}]}`
	const want = "one two  action.ironic_clean.a    may be cleaned\n" +
		"b        action.ironic_service.b  may be serviced\n"
	var out strings.Builder
	if err := checkPlan(t.Context(), strings.NewReader(plan), &out); !errors.Is(err, errRiskyPlan) || out.String() != want {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

func TestCheckPlanStopsWhileItWaitsForInput(t *testing.T) {
	in, silent := io.Pipe()
	defer silent.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := checkPlan(ctx, in, io.Discard); err == nil || !strings.Contains(err.Error(), "terraform show -json") {
		t.Errorf("got %v", err)
	}
}
