package bootimage

import "testing"

func TestIdentity(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:secret@Mirror.example:443/os.gz?X-Amz-Signature=secret#top": "https://mirror.example/os.gz",
		"http://mirror.example:8080/%6fs.gz?token=secret":                       "http://mirror.example:8080/os.gz",
		"http://mirror.example/os.gz?versionId=2&sig=secret&arch=x86_64":        "http://mirror.example/os.gz?arch=x86_64&versionId=2",
	} {
		source, err := ParseSource(text)
		if got := source.Identity(); err != nil || got != want {
			t.Errorf("%s: identity = %s, %v; want %s", text, got, err, want)
		}
	}
}
