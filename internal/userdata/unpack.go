package userdata

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/metalseed/terraform-provider-ironic/internal/usertext"
)

const (
	gzipStart       = "\x1f\x8b"
	base64GzipStart = "H4sI"
	// maxLayers allows for base64gzip around a result that is gzip in base64 already, and then some.
	maxLayers = 6
)

var (
	base64Text = regexp.MustCompile(`^[A-Za-z0-9+/=\s]+$`)
	noSpaces   = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "")

	errTooDeep = errors.New("it is packed in too many layers of base64 and gzip; give the text itself")
	errDamaged = errors.New("it starts as gzip does, but is damaged or cut short; give the whole result of base64gzip, or the text itself")
)

// Unpack returns the text that a host is to get. It undoes base64 and gzip, because Ironic writes
// user data to the config drive as it is, and no first-boot program decodes base64 there.
//
// Data that only happens to be base64, and an archive of something other than text, stay as they
// are: they may be for a program of the user's own. With an error, the data stays as it is too.
func Unpack(data string) (string, error) {
	data = usertext.Decode(data)
	text, ok, err := peel(data, maxLayers)
	if !ok {
		return data, err
	}
	return text, nil
}

// IsPacked reports whether Unpack has a layer to undo.
func IsPacked(data string) bool {
	_, ok, _ := peel(usertext.Decode(data), maxLayers)
	return ok
}

// peel returns the innermost text that is in a known format, or that came out of gzip. Unlike base64, that is never an accident.
func peel(data string, layersLeft int) (text string, ok bool, err error) {
	isGzip := strings.HasPrefix(data, gzipStart)
	inner, isBase64 := fromBase64(data)
	switch {
	case !isGzip && !isBase64 && strings.HasPrefix(usertext.Trim(data), base64GzipStart):
		return "", false, errDamaged
	case !isGzip && (!isBase64 || inner == ""):
		return "", false, nil
	case layersLeft == 0:
		return "", false, errTooDeep
	case isGzip:
		if inner, err = gunzip(data); err != nil {
			return "", false, err
		}
	}
	if text, ok, err = peel(inner, layersLeft-1); ok || err != nil {
		return text, ok, err
	}
	switch {
	case isGzip && isText(inner):
		return inner, true, nil
	case readText(inner).Program == "":
		return "", false, nil
	case !isText(inner):
		return "", false, errors.New("what it unpacks to is not UTF-8 text; save that file as UTF-8")
	default:
		return inner, true, nil
	}
}

// fromBase64 takes lines of any length, as the base64 command and heredocs make them.
func fromBase64(text string) (decoded string, ok bool) {
	if !base64Text.MatchString(text) {
		return "", false
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(noSpaces.Replace(text), "="))
	return usertext.Decode(content), err == nil
}

func gunzip(packed string) (string, error) {
	archive, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return "", errDamaged
	}
	content, err := io.ReadAll(io.LimitReader(archive, MaxBytes+1))
	switch {
	case len(content) > MaxBytes:
		return "", fmt.Errorf("it unpacks to more than the limit of %d MiB; let the host download its large files", MaxBytes>>20)
	case err != nil:
		return "", errDamaged
	}
	return usertext.Decode(content), nil
}

func isText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }
