package xz

// A probability is the chance of a zero bit, in 2048ths. All of a model's are in one array,
// and indexes are masked, so that the hot loops have no bounds checks.
const (
	evenChance    = 1 << 10
	probabilities = 1 << 14
	indexMask     = probabilities - 1
)

// coded is a chunk's bytes, with the probabilities that they were coded under.
type coded struct {
	chance [probabilities]uint16
	bytes  [1 << 16]byte
}

// rangeDecoder is passed by value, which keeps it in registers.
// On corrupt input, next runs past the chunk's end, where it is noticed.
type rangeDecoder struct {
	width, code, next uint32
}

func (r rangeDecoder) refill(c *coded) rangeDecoder {
	if r.width < 1<<24 {
		return rangeDecoder{r.width << 8, r.code<<8 | uint32(c.bytes[r.next&0xffff]), r.next + 1}
	}
	return r
}

// isZero decodes a bit on which the caller branches anyway.
func (r rangeDecoder) isZero(chance *uint16) (rangeDecoder, bool) {
	p := *chance
	bound := (r.width >> 11) * uint32(p)
	if r.code < bound {
		*chance = p + (2*evenChance-p)>>5
		return rangeDecoder{bound, r.code, r.next}, true
	}
	*chance = p - p>>5
	return rangeDecoder{r.width - bound, r.code - bound, r.next}, false
}

// split decodes a bit without a branch, which the CPU would guess wrong half the time.
// zero is all ones for a zero bit, and else 0.
func (r rangeDecoder) split(chance uint32) (_ rangeDecoder, zero uint32) {
	bound := (r.width >> 11) * chance
	zero = uint32((uint64(r.code) - uint64(bound)) >> 32)
	return rangeDecoder{choose(zero, bound, r.width-bound), r.code - bound&^zero, r.next}, zero
}

func choose(zero, ifZero, ifOne uint32) uint32 { return ifOne ^ (ifOne^ifZero)&zero }

// learn is the update of isZero, without a branch.
func learn(chance, zero uint32) uint16 {
	return uint16(chance - (chance-zero&(2*evenChance-31))>>5)
}

// tree decodes a number below size, a power of two, from its highest bit down.
func (r rangeDecoder) tree(c *coded, base, size uint32) (rangeDecoder, uint32) {
	node, chance := uint32(1), uint32(c.chance[(base+1)&indexMask])
	for node < size {
		// Both children are loaded before the bit is known, so that the loads cost no time.
		left, right := uint32(c.chance[(base+2*node)&indexMask]), uint32(c.chance[(base+2*node+1)&indexMask])
		var zero uint32
		r, zero = r.refill(c).split(chance)
		c.chance[(base+node)&indexMask] = learn(chance, zero)
		node, chance = 2*node+1+zero, choose(zero, left, right)
	}
	return r, node - size
}

// likeByte decodes a byte under other probabilities for as long as its bits equal those of expected.
func (r rangeDecoder) likeByte(c *coded, base, expected uint32) (rangeDecoder, uint32) {
	node, alike := uint32(1), uint32(0x100)
	for node < 0x100 {
		expected <<= 1
		at := (base + alike + expected&alike + node) & indexMask
		chance := uint32(c.chance[at])
		var zero uint32
		r, zero = r.refill(c).split(chance)
		c.chance[at] = learn(chance, zero)
		node, alike = 2*node+1+zero, alike&(expected^zero)
	}
	return r, node - 0x100
}

// plainBits decodes bits that were coded with even chances.
func (r rangeDecoder) plainBits(c *coded, count uint32) (_ rangeDecoder, value uint32) {
	for range count {
		r = r.refill(c)
		r.width >>= 1
		zero := uint32((uint64(r.code) - uint64(r.width)) >> 32)
		r.code -= r.width &^ zero
		value = 2*value + 1 + zero
	}
	return r, value
}
