package xz

import "math/bits"

// The layout of the probabilities.
const (
	states    = 12
	positions = 16

	isMatch    = 0
	isLongRep0 = isMatch + states*positions
	isRep      = isLongRep0 + states*positions
	isRep0     = isRep + states
	isRep1     = isRep0 + states
	isRep2     = isRep1 + states
	slots      = isRep2 + states
	nearBits   = slots + 4*64
	alignBits  = nearBits + 128
	newLengths = alignBits + 16
	repLengths = newLengths + lengthSize
	literals   = repLengths + lengthSize

	// Within the probabilities of a length.
	isShort       = 0
	isMedium      = 1
	shortLengths  = 2
	mediumLengths = shortLengths + positions*8
	longLengths   = mediumLengths + positions*8
	lengthSize    = longLengths + 256

	literalSize = 0x300
)

// A state sums up the last few symbols. Below afterMatch, the last was a literal.
const afterMatch = 7

var stateAfterLiteral = [16]uint32{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}

// model decodes LZMA's symbols: literal bytes, and matches that repeat earlier output.
type model struct {
	coded
	contextBits, literalMask, positionMask uint32

	state uint32
	// recent holds the last four distances, each less one.
	recent [4]uint32
	// owed is the rest of a match that the window's end has cut.
	owed int
}

func (m *model) reset() {
	m.state, m.recent, m.owed = 0, [4]uint32{}, 0
	for i := range m.chance {
		m.chance[i] = evenChance
	}
}

// setProperties reads the three numbers that the format packs into one byte.
func (m *model) setProperties(packed uint32) error {
	context, literal, position := packed%9, packed/9%5, packed/45
	if context+literal > 4 || position > 4 {
		return errCorrupt
	}
	m.contextBits, m.literalMask, m.positionMask = context, 1<<literal-1, 1<<position-1
	return nil
}

// decode fills the window up to end.
func (m *model) decode(r rangeDecoder, w *window, end int) (rangeDecoder, error) {
	c := &m.coded
	m.owed = w.repeat(m.recent[0], m.owed, end)
	for w.next < end {
		var literal bool
		position := uint32(w.next) & m.positionMask
		if r, literal = r.refill(c).isZero(&c.chance[(isMatch+m.state*positions+position)&indexMask]); !literal {
			var length int
			if r, length = m.match(r, position); !w.reaches(m.recent[0]) {
				return r, errCorrupt
			}
			m.owed = w.repeat(m.recent[0], length, end)
			continue
		}

		context := (uint32(w.next)&m.literalMask)<<(m.contextBits&7) + w.back(0)>>((8-m.contextBits)&15)
		var value uint32
		if m.state < afterMatch {
			r, value = r.tree(c, literals+context*literalSize, 256)
		} else {
			r, value = r.likeByte(c, literals+context*literalSize, w.back(m.recent[0]))
		}
		w.bytes[w.next] = byte(value)
		w.next++
		m.state = stateAfterLiteral[m.state&15]
	}
	return r, nil
}

// match returns a match's length, and puts its distance first in recent.
func (m *model) match(r rangeDecoder, position uint32) (_ rangeDecoder, length int) {
	c, state, recent := &m.coded, m.state, &m.recent
	var zero bool
	if r, zero = r.refill(c).isZero(&c.chance[(isRep+state)&indexMask]); zero {
		m.advance(7, 10)
		r, length = r.length(c, newLengths, position)
		recent[3], recent[2], recent[1] = recent[2], recent[1], recent[0]
		r, recent[0] = r.distance(c, length)
		return r, length
	}

	if r, zero = r.refill(c).isZero(&c.chance[(isRep0+state)&indexMask]); zero {
		if r, zero = r.refill(c).isZero(&c.chance[(isLongRep0+state*positions+position)&indexMask]); zero {
			m.advance(9, 11)
			return r, 1
		}
	} else if r, zero = r.refill(c).isZero(&c.chance[(isRep1+state)&indexMask]); zero {
		recent[0], recent[1] = recent[1], recent[0]
	} else if r, zero = r.refill(c).isZero(&c.chance[(isRep2+state)&indexMask]); zero {
		recent[0], recent[1], recent[2] = recent[2], recent[0], recent[1]
	} else {
		recent[0], recent[1], recent[2], recent[3] = recent[3], recent[0], recent[1], recent[2]
	}
	m.advance(8, 11)
	return r.length(c, repLengths, position)
}

func (m *model) advance(ifAfterLiteral, ifAfterMatch uint32) {
	next := ifAfterMatch
	if m.state < afterMatch {
		next = ifAfterLiteral
	}
	m.state = next
}

func (r rangeDecoder) length(c *coded, base, position uint32) (rangeDecoder, int) {
	start, size, least := base+shortLengths+position*8, uint32(8), 2
	var zero bool
	if r, zero = r.refill(c).isZero(&c.chance[(base+isShort)&indexMask]); !zero {
		start, least = base+mediumLengths+position*8, 10
		if r, zero = r.refill(c).isZero(&c.chance[(base+isMedium)&indexMask]); !zero {
			start, size, least = base+longLengths, 256, 18
		}
	}
	r, more := r.tree(c, start, size)
	return r, least + int(more)
}

// distance decodes a slot, which gives the two highest bits and the number of the others.
func (r rangeDecoder) distance(c *coded, length int) (rangeDecoder, uint32) {
	r, slot := r.tree(c, slots+uint32(min(length-2, 3))*64, 64)
	if slot < 4 {
		return r, slot
	}
	count := slot/2 - 1
	distance := (2 | slot&1) << count
	base := nearBits + distance - slot
	if slot >= 14 {
		var middle uint32
		r, middle = r.plainBits(c, count-4)
		distance, base, count = distance+middle<<4, alignBits, 4
	}
	// The lowest bits are coded from the lowest up.
	r, reversed := r.tree(c, base, 1<<count)
	return r, distance + uint32(bits.Reverse8(uint8(reversed))>>(8-count))
}
