package imagecache

import (
	"fmt"
)

const (
	// A fill leaves a twentieth of its disk free, and at most maxReserveBytes. The disk may also hold Ironic's database.
	reserveShare    = 20
	maxReserveBytes = 2 << 30
	// roomCheckBytes is how much a file may grow between two looks at the disk.
	roomCheckBytes = 8 << 20
)

// room keeps one file that is being written from filling its disk.
type room struct {
	dir   string
	space func(dir string) (free, total uint64, err error)
	// allowed is how many more bytes may be stored before the next look.
	allowed int64
}

// noRoomError stops a fill on a disk that is nearly full. The download can be resumed once there is room.
type noRoomError struct{ error }

func (s Store) roomIn(place slot) *room {
	if s.space != nil {
		return &room{dir: place.metadata, space: s.space}
	}
	return &room{dir: place.metadata, space: diskSpace}
}

// check fails if the disk is nearly full. The caller subtracts what it then stores from allowed.
func (r *room) check() error {
	if r.allowed > 0 {
		return nil
	}
	free, total, err := r.space(r.dir)
	if err != nil {
		return fmt.Errorf("asking for the free space of %s: %w", r.dir, err)
	}
	if reserve := min(total/reserveShare, maxReserveBytes); free < reserve {
		return noRoomError{fmt.Errorf(`the cache's disk has only %d MiB free, and a fill leaves %d MiB to other programs. Make room, as with "cache prune"`, free>>20, reserve>>20)}
	}
	r.allowed = roomCheckBytes
	return nil
}
