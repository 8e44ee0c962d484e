package imagecache

import (
	"crypto/md5"  //nolint:gosec // Ironic's older agents know no other checksum.
	"crypto/sha1" //nolint:gosec // Only for a vendor's list that has nothing better.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/web"
)

var newHash = map[bootimage.Algorithm]func() hash.Hash{
	bootimage.MD5: md5.New, bootimage.SHA1: sha1.New, bootimage.SHA256: sha256.New, bootimage.SHA512: sha512.New,
}

// hashes computes several digests of one stream.
type hashes map[bootimage.Algorithm]hash.Hash

func (h hashes) addIf(needed bool, algorithm bootimage.Algorithm) {
	if needed {
		h[algorithm] = newHash[algorithm]()
	}
}

func (h hashes) writers() (writers []io.Writer) {
	for _, sum := range h {
		writers = append(writers, sum)
	}
	return writers
}

func (h hashes) digests() (sums digests) {
	for _, algorithm := range slices.Sorted(maps.Keys(h)) {
		sums = append(sums, bootimage.Digest{Algorithm: algorithm, Hex: hex.EncodeToString(h[algorithm].Sum(nil))})
	}
	return sums
}

// hashesFor returns the hashes that a fill must compute, of the download and of the image. The layouts without
// versions always get the download's SHA-256, so that a digest which is configured later needs no second download.
func hashesFor(want wanted) (download, image hashes) {
	download, image = hashes{}, hashes{}
	source := want.source
	download.addIf(!want.versioned || source.Given.SHA256+source.Given.UncompressedSHA256+source.SHA256 != "", bootimage.SHA256)
	download.addIf(source.Given.SHA512+source.SHA512 != "", bootimage.SHA512)
	download.addIf(want.listed.Hex != "", want.listed.Algorithm)
	image.addIf(true, bootimage.SHA256)
	image.addIf(want.md5, bootimage.MD5)
	image.addIf(source.SHA512 != "", bootimage.SHA512)
	return download, image
}

// digests may hold several of one algorithm, as several downloads may unpack to one image.
type digests []bootimage.Digest

func (d digests) has(algorithm bootimage.Algorithm, hex string) bool {
	return slices.Contains(d, bootimage.Digest{Algorithm: algorithm, Hex: hex})
}

// of returns the digests of one algorithm as text, or "" if there is none.
func (d digests) of(algorithm bootimage.Algorithm) string {
	var found []string
	for _, digest := range d {
		if digest.Algorithm == algorithm {
			found = append(found, digest.Hex)
		}
	}
	return strings.Join(found, " or ")
}

// verify checks each given digest against an image and the downloads that unpack to it.
func (w wanted) verify(image, downloads digests) error {
	const s256, s512 = bootimage.SHA256, bootimage.SHA512
	given := w.source.Given
	switch {
	case given.SHA256 != "" && !downloads.has(s256, given.SHA256):
		return fmt.Errorf("the download has the SHA-256 digest %s, not the expected %s (unpacked, it has %s)", downloads.of(s256), given.SHA256, image.of(s256))
	case given.SHA512 != "" && !downloads.has(s512, given.SHA512):
		return fmt.Errorf("the download has the SHA-512 digest %s, not the expected %s", downloads.of(s512), given.SHA512)
	case given.UncompressedSHA256 != "" && !image.has(s256, given.UncompressedSHA256):
		return fmt.Errorf("the unpacked image has the SHA-256 digest %s, not the expected %s (the download has %s)", image.of(s256), given.UncompressedSHA256, downloads.of(s256))
	case w.listed.Hex != "" && !slices.Contains(downloads, w.listed):
		return fmt.Errorf("the download has the %s digest %s, but the checksum list %s gives %s for %s",
			w.listed.Algorithm.Title(), downloads.of(w.listed.Algorithm), web.Redact(w.listURL), w.listed.Hex, w.source.FileName())
	}
	for algorithm, either := range map[bootimage.Algorithm]string{s256: w.source.SHA256, s512: w.source.SHA512} {
		if either != "" && !image.has(algorithm, either) && !downloads.has(algorithm, either) {
			return fmt.Errorf("the URL asks for the %s digest %s, but the download has %s and the unpacked image has %s",
				algorithm.Title(), either, downloads.of(algorithm), image.of(algorithm))
		}
	}
	return nil
}

// FileSHA256 returns the SHA-256 digest of a regular file.
func FileSHA256(name string) (string, error) {
	file, _, err := openRegular(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// openRegular refuses a pipe or a device, which may block or never end.
func openRegular(name string) (file *os.File, size int64, err error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", name)
	}
	file, err = os.Open(name) //nolint:gosec // A slot's path, or the user's own file.
	return file, info.Size(), err
}
