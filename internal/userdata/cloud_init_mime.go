package userdata

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"regexp"
	"strings"
)

// cloud-init takes user data for MIME if it finds mimeVersion in its first mimeSearchBytes.
const (
	mimeVersion     = "mime-version:"
	mimeSearchBytes = 4096
)

var mimeStart = regexp.MustCompile(`(?i)^(\s*)(?:[\w-]+[: ].*\n\s*)*?content-type:\s*multipart/`)

func isTakenForMIME(text string) bool {
	return strings.Contains(strings.ToLower(text[:min(len(text), mimeSearchBytes)]), mimeVersion)
}

// splitArchive returns what follows the headers of a MIME archive, and the boundary between its parts.
func splitArchive(text string) (body, boundary string, ok bool) {
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return "", "", false
	}
	content, _ := io.ReadAll(message.Body) // It is read from a string.
	kind, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	return string(content), parameters["boundary"], err == nil && strings.HasPrefix(kind, "multipart/")
}

// readMIME reads an archive of parts, as the data source cloudinit_config makes it.
func readMIME(text string) (Reading, bool) {
	found := mimeStart.FindStringSubmatch(text[:min(len(text), mimeSearchBytes)])
	if found == nil {
		return Reading{}, false
	}
	reading := Reading{Program: CloudInit}
	if found[1] != "" || !isTakenForMIME(text) {
		reading.Unread = `cloud-init reads a MIME archive only if its headers are at its very start, and one of them is "MIME-Version: 1.0"`
		return reading, true
	}
	body, boundary, ok := splitArchive(text)
	if !ok {
		return reading, true // cloud-init's parser is more lenient than ours.
	}
	parts := multipart.NewReader(strings.NewReader(body), boundary)
	for number := 1; ; number++ {
		part, err := parts.NextPart()
		if err != nil {
			if number == 1 && (boundary == "" || !strings.Contains(body, "--"+boundary)) {
				reading.Broken = errors.New("it is a MIME archive without parts; the boundary in its Content-Type must stand before each part, after two dashes")
			}
			return reading, true
		}
		inner := readPart(part)
		if reading.NamesHost = reading.NamesHost || inner.NamesHost; inner.Broken != nil {
			reading.Broken = fmt.Errorf("in part %d of its MIME archive, %w", number, inner.Broken)
			return reading, true
		}
		if inner.Unread != "" && reading.Unread == "" {
			reading.Unread = fmt.Sprintf("in part %d of its MIME archive, %s", number, inner.Unread)
		}
	}
}

func readPart(part *multipart.Part) Reading {
	content, _ := io.ReadAll(part) // cloud-init also takes a last part that has no closing boundary.
	text := string(content)
	if strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
		text, _ = fromBase64(text)
	}
	text = Identity(text)
	kind, _, _ := mime.ParseMediaType(cmp.Or(part.Header.Get("Content-Type"), "text/plain"))
	reading, hasHeader := readCloudInit(text)
	switch {
	case kind == "text/cloud-config" && !templateHeader.MatchString(text):
		return readCloudConfig(text)
	case hasHeader && (kind == "text/plain" || kind == "text/x-shellscript" || kind == "text/jinja2"):
		return reading
	case kind == "text/plain" && strings.TrimSpace(text) != "":
		return Reading{Unread: `nothing says what the text is; give the part a content_type, or a first line such as "#cloud-config"`}
	default:
		return Reading{}
	}
}
