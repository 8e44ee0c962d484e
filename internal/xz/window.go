package xz

// window is the ring of recent output that matches copy from.
type window struct {
	bytes []byte
	next  int
	// wrapped says that the bytes from next on are output too.
	wrapped bool
}

// reaches reports whether there is output distance+1 bytes back.
func (w *window) reaches(distance uint32) bool {
	return int64(distance) < int64(w.next) || (w.wrapped && int64(distance) < int64(len(w.bytes)))
}

// back returns the byte distance+1 bytes back, or 0 if there is none.
func (w *window) back(distance uint32) uint32 {
	at := w.next - int(distance) - 1
	if at < 0 {
		if !w.wrapped {
			return 0
		}
		at += len(w.bytes)
	}
	return uint32(w.bytes[at])
}

// repeat copies a match, and returns how much of it does not fit before end.
func (w *window) repeat(distance uint32, length, end int) (owed int) {
	stop, from := min(w.next+length, end), w.next-int(distance)-1
	owed = w.next + length - stop
	if from < 0 {
		w.next += copy(w.bytes[w.next:stop], w.bytes[from+len(w.bytes):])
		from = 0
	}
	// A match may overlap itself. Each pass doubles what there is to copy from.
	for w.next < stop {
		w.next += copy(w.bytes[w.next:stop], w.bytes[from:w.next])
	}
	return owed
}
