package bootimage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	sectorBytes   = 512
	isoBlockBytes = 2048
	// isoBlocksOffset is where an ISO gives its number of blocks.
	isoBlocksOffset = 32768 + 80
	// protectiveType marks the one entry in the partition table that stands before a GPT.
	protectiveType = 0xee
)

// convertible maps the disk formats that Ironic refuses to qemu-img's names for them.
var convertible = map[Format]string{"vmdk": "vmdk", "vhdx": "vhdx", "vhd": "vpc", "vdi": "vdi", "qed": "qed", "qcow": "qcow"}

// ErrNoSignature is for a file that is none of the things that a host can boot.
var ErrNoSignature = errors.New("it is not a disk image: it has no partition table, and is no qcow2, ISO, file system, kernel or ramdisk")

// CheckHeader refuses a disk image that Ironic would not take, from the file's first SniffBytes.
func CheckHeader(head []byte) error {
	if format := Sniff(head); format != QCOW2 {
		return format.CheckTaken()
	}
	_, err := openQCOW2(head, nil)
	return err
}

// CheckTaken refuses a format of disk images that Ironic does not permit.
func (f Format) CheckTaken() error {
	if name, refused := convertible[f]; refused {
		return fmt.Errorf("it is a %s image, and Ironic takes only qcow2, raw and ISO. %s", f, convertAdvice(name))
	}
	return nil
}

func convertAdvice(from string) string {
	return fmt.Sprintf("Convert it with: qemu-img convert -f %s -O qcow2 FILE os.qcow2", from)
}

// Identify is Sniff for a whole file. It also looks into a qcow2, to tell a partition from a disk.
func Identify(file io.ReaderAt) Format {
	head := readHead(file)
	if Sniff(head) != QCOW2 {
		return Sniff(head)
	}
	if image, err := openQCOW2(head, file); err == nil && Sniff(image.guestHead()) == Partition {
		return QCOW2Partition
	}
	return QCOW2
}

// CheckWhole refuses an image whose own tables show that it is cut short, and a qcow2 that holds nothing to boot.
func CheckWhole(file io.ReaderAt, size int64) error {
	head := readHead(file)
	if Sniff(head) != QCOW2 {
		return checkLength(Sniff(head), neededBytes(head), size)
	}
	image, err := openQCOW2(head, file)
	if err != nil {
		return err
	}
	if err := checkLength(QCOW2, image.neededBytes(), size); err != nil {
		return err
	}
	if Sniff(image.guestHead()).kind() != diskKind {
		return errors.New("it is a qcow2 image of a disk that has no partition table and no file system, so it cannot boot")
	}
	return nil
}

func checkLength(format Format, needed uint64, size int64) error {
	if needed > uint64(max(size, 0)) {
		return fmt.Errorf("it is only a part of a %s image: it has %d bytes, and its own tables need %d. Copy or build it again", format, size, needed)
	}
	return nil
}

func readHead(file io.ReaderAt) []byte {
	head, _ := io.ReadAll(io.NewSectionReader(file, 0, SniffBytes)) // What cannot be read has no signature.
	return head
}

// neededBytes returns where the last partition of a raw disk ends, or the last block of an ISO.
func neededBytes(head []byte) (needed uint64) {
	switch Sniff(head) {
	case ISO:
		return uint64(binary.LittleEndian.Uint32(field(head, isoBlocksOffset, 4))) * isoBlockBytes
	case Raw:
		for _, entry := range mbrEntries(head) {
			if entry[4] == protectiveType {
				return gptNeededBytes(head)
			}
			needed = max(needed, (uint64(binary.LittleEndian.Uint32(entry[8:]))+uint64(binary.LittleEndian.Uint32(entry[12:])))*sectorBytes)
		}
	default:
	}
	return needed
}

// mbrEntries returns the used entries of a partition table. The boot sector of a file system has none, or code in their place.
func mbrEntries(head []byte) (used [][]byte) {
	for entry := range slices.Chunk(field(head, 446, 64), 16) {
		if bootFlag := entry[0]; bootFlag&0x7f != 0 {
			return nil
		}
		if kind := entry[4]; kind != 0 {
			used = append(used, entry)
		}
	}
	return used
}

// gptNeededBytes leaves out the backup table at the disk's end, which Ironic's agent writes anew.
func gptNeededBytes(head []byte) (needed uint64) {
	const entryBytes, usualEntries = 128, 128
	for _, sector := range []uint64{sectorBytes, 4096} {
		header := field(head, sector, 92)
		if string(header[:8]) != "EFI PART" || binary.LittleEndian.Uint32(header[84:]) != entryBytes {
			continue
		}
		count := min(uint64(binary.LittleEndian.Uint32(header[80:])), usualEntries)
		for entry := range slices.Chunk(field(head, binary.LittleEndian.Uint64(header[72:])*sector, count*entryBytes), entryBytes) {
			needed = max(needed, (binary.LittleEndian.Uint64(entry[40:])+1)*sector)
		}
	}
	return needed
}

// field returns a part of head, with zeros for whatever lies past its end.
func field(head []byte, offset, length uint64) []byte {
	part := make([]byte, length)
	copy(part, head[min(offset, uint64(len(head))):])
	return part
}
