package userdata

import (
	"encoding/base64"
	"errors"
	"io"
	"mime/multipart"
	"slices"
	"strings"
	"unicode"
)

const transferEncoding = "Content-Transfer-Encoding"

// ForHost returns user data as it goes onto a config drive: unpacked, and safe from cloud-init's
// MIME parser. That parser drops a part that holds a letter such as ü, and garbles one such as €,
// unless the part is in base64. The data source cloudinit_config never puts a part in base64.
func ForHost(data string) string {
	text, _ := Unpack(data) // Data that cannot be unpacked is refused before it gets here.
	if isASCII(text) || !isTakenForMIME(text) {
		return text
	}
	if cloudInitHeader.MatchString(text) { // It is no archive, and only mentions MIME, as a script that sends mail does.
		return "MIME-Version: 1.0\nContent-Type: text/plain\n" + transferEncoding + ": base64\n\n" + base64Lines([]byte(text))
	}
	if body, boundary, isArchive := splitArchive(text); isArchive {
		if encoded, err := withPartsInBase64(body, boundary); err == nil {
			return strings.TrimSuffix(text, body) + encoded
		}
	}
	return text
}

func withPartsInBase64(body, boundary string) (string, error) {
	var encoded strings.Builder
	from, to := multipart.NewReader(strings.NewReader(body), boundary), multipart.NewWriter(&encoded)
	if err := to.SetBoundary(boundary); err != nil {
		return "", err
	}
	for {
		part, err := from.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped one means that the archive is cut short.
			err = to.Close()
			return encoded.String(), err
		} else if err != nil {
			return "", err
		}
		content, readErr := io.ReadAll(part)
		isPlain := slices.Contains([]string{"", "7bit", "8bit", "binary"}, strings.ToLower(part.Header.Get(transferEncoding)))
		isNested := strings.HasPrefix(strings.ToLower(part.Header.Get("Content-Type")), "multipart/")
		if isPlain && !isNested && !isASCII(string(content)) {
			part.Header.Set(transferEncoding, "base64")
			content = []byte(base64Lines(content))
		}
		written, err := to.CreatePart(part.Header)
		if err = errors.Join(readErr, err); err != nil {
			return "", err
		}
		_, _ = written.Write(content) // It is written to a string.
	}
}

func base64Lines(content []byte) string {
	const bytesPerLine = 57 // MIME allows 76 characters.
	var lines strings.Builder
	for line := range slices.Chunk(content, bytesPerLine) {
		lines.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return lines.String()
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
