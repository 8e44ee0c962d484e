package xz

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Each sample is "seq 1 40000", packed by the xz program with these options.
var samples = map[string]string{
	"one-block.xz":       "-T1",
	"blocks.xz":          "-0 -T2 --block-size=65536",
	"filtered.xz":        "-T1 --x86 --lzma2",
	"filtered-blocks.xz": "-T2 --block-size=65536 --x86 --lzma2",
	"mixed.xz":           "-T2 --block-list=100,70000,65536,0 --check=sha256 --lzma2=dict=4KiB,lc=0,lp=4,pb=4",
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func sample(tb testing.TB, name string) []byte {
	packed, err := os.ReadFile(filepath.Join("testdata", name))
	must(tb, err)
	return packed
}

func counting() (text []byte) {
	for n := range 40000 {
		text = fmt.Appendln(text, n+1)
	}
	return text
}

var errFull = errors.New("the output is full")

type boundedBuffer struct {
	data  []byte
	limit int
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > b.limit {
		return 0, errFull
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// decode also checks that no temporary file is left.
func decode(tb testing.TB, dir string, packed []byte, limit int) ([]byte, error) {
	out := &boundedBuffer{limit: limit}
	err := Decode(out, bufio.NewReader(bytes.NewReader(packed)), filepath.Join(dir, "*"))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		tb.Errorf("files are left: %v", left)
	}
	return out.data, err
}

func TestDecodesWhatTheXZProgramPacks(t *testing.T) {
	dir, want := t.TempDir(), counting()
	for name, options := range samples {
		if got, err := decode(t, dir, sample(t, name), len(want)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("xz %s: %d bytes, %v", options, len(got), err)
		}
	}
	zeros := make([]byte, 512)
	joined := slices.Concat(sample(t, "blocks.xz"), zeros, sample(t, "empty.xz"), sample(t, "one-block.xz"), sample(t, "mixed.xz"), zeros)
	if got, err := decode(t, dir, joined, 3*len(want)); err != nil || !bytes.Equal(got, bytes.Repeat(want, 3)) {
		t.Errorf("several streams with padding: %d bytes, %v", len(got), err)
	}
}

func TestBlocksOfZerosKeepTheirPlace(t *testing.T) {
	want := slices.Concat(make([]byte, 200_000), []byte("data"), make([]byte, 200_000))
	if got, err := decode(t, t.TempDir(), sample(t, "zeros.xz"), len(want)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestAFilterThatTheLibraryLacksIsNoDamage(t *testing.T) {
	for _, name := range []string{"arm64.xz", "arm64-blocks.xz"} {
		if _, err := decode(t, t.TempDir(), sample(t, name), 1<<20); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRefusesDamage(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"one-block.xz", "blocks.xz"} {
		packed := sample(t, name)
		for at := range packed {
			if at > 40 && at < len(packed)-60 && at%499 != 0 {
				continue
			}
			if _, err := decode(t, dir, packed[:at], 1<<20); err == nil || errors.Is(err, io.EOF) {
				t.Errorf("%s cut at %d: %v", name, at, err)
			}
			flipped := slices.Clone(packed)
			flipped[at] ^= 1 << (at % 8)
			if got, err := decode(t, dir, flipped, 1<<20); err == nil && !bytes.Equal(got, counting()) {
				t.Errorf("%s passed with byte %d changed", name, at)
			}
		}
		if _, err := decode(t, dir, append(packed, "more"...), 1<<20); err == nil {
			t.Errorf("%s passed with text after its end", name)
		}
		if _, err := decode(t, dir, packed, 100_000); !errors.Is(err, errFull) {
			t.Errorf("%s with a full output: %v", name, err)
		}
	}
	if _, err := decode(t, dir, sample(t, "large-dictionary.xz"), 1<<20); !errors.Is(err, ErrWindowTooLarge) {
		t.Errorf("a dictionary of 192 MiB: %v", err)
	}
}

// FuzzDecode looks for a panic in the container's parser.
func FuzzDecode(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, packed []byte) { _, _ = decode(t, dir, packed, 1<<20) })
}
