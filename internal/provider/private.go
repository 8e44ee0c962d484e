package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

const (
	// notesKey holds what a resource remembers beside its attributes. It is a
	// stored format: fields may be added, but never change their meaning.
	notesKey = "notes"
	// memoKey holds a planner.Memo, from a plan until its apply.
	memoKey = "memo"
)

// privateState is the framework's type, which it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadPrivate[T any](ctx context.Context, diags *diag.Diagnostics, private privateState, key string) (value T) {
	stored, problems := private.GetKey(ctx, key)
	diags.Append(problems...)
	if len(stored) > 0 {
		report(diags, "Unable to read private state", key, json.Unmarshal(stored, &value))
	}
	return value
}

func savePrivate[T any](ctx context.Context, diags *diag.Diagnostics, private privateState, key string, value T) {
	encoded, err := json.Marshal(value)
	report(diags, "Unable to save private state", key, err)
	diags.Append(private.SetKey(ctx, key, encoded)...)
}

func loadNotes[T any](ctx context.Context, diags *diag.Diagnostics, private privateState) T {
	return loadPrivate[T](ctx, diags, private, notesKey)
}

// saveNotes also drops the memo, whose plan is over.
func saveNotes[T any](ctx context.Context, diags *diag.Diagnostics, private privateState, notes T) {
	savePrivate(ctx, diags, private, notesKey, notes)
	diags.Append(private.SetKey(ctx, memoKey, nil)...)
}
