package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateKey holds what a resource remembers beside its attributes. It is a
// stored format: fields may be added, but never change their meaning.
const privateKey = "notes"

// privateState is the framework's type, which it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadNotes[T any](ctx context.Context, diags *diag.Diagnostics, private privateState) (notes T) {
	stored, problems := private.GetKey(ctx, privateKey)
	diags.Append(problems...)
	if len(stored) > 0 {
		report(diags, "Unable to read private state", privateKey, json.Unmarshal(stored, &notes))
	}
	return notes
}

func saveNotes[T any](ctx context.Context, diags *diag.Diagnostics, private privateState, notes T) {
	encoded, err := json.Marshal(notes)
	report(diags, "Unable to save private state", privateKey, err)
	diags.Append(private.SetKey(ctx, privateKey, encoded)...)
}
