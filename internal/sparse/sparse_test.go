package sparse

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

type memoryFile []byte

func (f memoryFile) WriteAt(data []byte, offset int64) (int, error) {
	return copy(f[offset:], data), nil
}

func TestOnlyBlocksWithDataAreStored(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded test data.
		want, blocks := make([]byte, 40*BlockBytes), map[int]bool{}
		for range random.IntN(10) {
			at := random.IntN(len(want))
			want[at], blocks[at/BlockBytes] = 1, true
		}
		got, total := make(memoryFile, len(want)), int64(0)
		for at := 0; at < len(want); {
			end := min(len(want), at+random.IntN(5*BlockBytes))
			stored, _ := WriteAt(got, want[at:end], int64(at))
			at, total = end, total+stored
		}
		if !bytes.Equal(got, want) || total > int64(len(blocks))*BlockBytes {
			t.Errorf("seed %d: stored %d bytes for %d blocks, or other bytes", seed, total, len(blocks))
		}
	}
}
