package xz

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	filtered "github.com/mikelolasagasti/xz"
	reference "github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// Each sample is "seq 1 40000", packed by the xz program with these options.
var samples = map[string]string{
	"one-block.xz": "-T1",
	"blocks.xz":    "-0 -T2 --block-size=65536",
	"filtered.xz":  "-T1 --x86 --lzma2",
	"mixed.xz":     "-T2 --block-list=100,70000,65536,0 --check=sha256 --lzma2=dict=4KiB,lc=0,lp=4,pb=4",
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

func TestDecodesWhatAnotherPackerMakes(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded test data.
		// Noise makes stored chunks. Repeats make matches at every distance, some across the window's end.
		want := []byte{0}
		for size := random.IntN(100_000); len(want) < size; {
			distance, noisy := 1+random.IntN(min(len(want), 1<<random.IntN(17))), seed%10 == 0 || random.IntN(3) == 0
			for range random.IntN(1 << random.IntN(10)) {
				next := want[len(want)-distance]
				if noisy {
					next = byte(random.Uint32() & 0xff)
				}
				want = append(want, next)
			}
		}
		context := random.IntN(5)
		var packed bytes.Buffer
		writer, err := reference.WriterConfig{
			Properties: &lzma.Properties{LC: context, LP: random.IntN(5 - context), PB: random.IntN(5)},
			DictCap:    1 << (16 + random.IntN(2)), BlockSize: 1 << (14 + random.IntN(8)),
			CheckSum: []byte{reference.CRC32, reference.CRC64, reference.SHA256}[seed%3], NoCheckSum: seed%7 == 0,
		}.NewWriter(&packed)
		must(t, err)
		_, err = writer.Write(want)
		must(t, errors.Join(err, writer.Close()))
		if got, err := decode(t, dir, packed.Bytes(), len(want)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("seed %d: %d of %d bytes, %v", seed, len(got), len(want), err)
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
			if _, err := decode(t, dir, flipped, 1<<20); err == nil {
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

// FuzzChunks goes below the checksums, which would hide the decoder from a fuzzer. What passes must equal another decoder's output.
func FuzzChunks(f *testing.F) {
	for _, size := range []int{10, 9000} {
		var packed bytes.Buffer
		writer, err := lzma.Writer2Config{DictCap: smallestWindow}.NewWriter2(&packed)
		must(f, err)
		_, err = writer.Write(counting()[:size])
		must(f, errors.Join(err, writer.Close()))
		f.Add(packed.Bytes())
	}
	chunks := new(chunkDecoder)
	f.Fuzz(func(t *testing.T, packed []byte) {
		got := &boundedBuffer{limit: 1 << 20}
		if chunks.decode(got, bytes.NewReader(packed), smallestWindow) != nil {
			return
		}
		other, err := lzma.Reader2Config{DictCap: smallestWindow}.NewReader2(bytes.NewReader(packed))
		must(t, err)
		if want, err := io.ReadAll(other); err == nil && !bytes.Equal(got.data, want) {
			t.Errorf("the decoders differ: %d and %d bytes", len(got.data), len(want))
		}
	})
}

// BenchmarkDecoders unpacks one block of this machine's files with each decoder that needs no cgo, and with the xz program.
func BenchmarkDecoders(b *testing.B) {
	const size = 64 << 20
	packed, err := exec.CommandContext(b.Context(), "sh", "-c", fmt.Sprintf("tar -cf - /usr 2>/dev/null | head -c %d | xz -T1", size)).Output()
	must(b, err)
	drain := func(image io.Reader, err error) error {
		if err == nil {
			_, err = io.Copy(io.Discard, image)
		}
		return err
	}
	for name, unpack := range map[string]func(*bufio.Reader) error{
		"ours":            func(in *bufio.Reader) error { return Decode(io.Discard, in, "*") },
		"mikelolasagasti": func(in *bufio.Reader) error { return drain(filtered.NewReader(in, 0)) },
		"ulikunitz":       func(in *bufio.Reader) error { return drain(reference.NewReader(in)) },
		"program": func(in *bufio.Reader) error {
			program := exec.CommandContext(b.Context(), "xz", "--test")
			program.Stdin = in
			return program.Run()
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				must(b, unpack(bufio.NewReader(bytes.NewReader(packed))))
			}
		})
	}
}
