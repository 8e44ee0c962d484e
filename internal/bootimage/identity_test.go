package bootimage

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func mustParseSource(t *testing.T, text string) Source {
	t.Helper()
	source, err := ParseSource(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return source
}

func TestIdentity(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:secret@Mirror.example:443/os.gz?X-Amz-Signature=secret#top": "https://mirror.example/os.gz",
		"http://mirror.example:8080/%6fs.gz?token=secret":                       "http://mirror.example:8080/os.gz",
		"http://mirror.example/os.gz?versionId=2&sig=secret&arch=x86_64":        "http://mirror.example/os.gz?arch=x86_64&versionId=2",
		"http://mirror.example/os.gz?v=2&job=secret":                            "http://mirror.example/os.gz?v=2#43ba718943832b59",
	} {
		if got := mustParseSource(t, text).Identity(); got != want {
			t.Errorf("%s: identity = %s, want %s", text, got, want)
		}
	}
}

// file is what a URL asks for. Two URLs are made from files, so the test knows whether they mean the same.
type file struct {
	path       string
	parameters []string
}

func (f file) url(random *rand.Rand, host string) string {
	secret := fmt.Sprint("secret", random.Uint32())
	signature := pick(random, "", "X-Amz-Date=S&X-Amz-Credential=S&X-Amz-Signature=S", "x-goog-expires=S&X-Goog-Signature=S",
		"Expires=S&Signature=S&Key-Pair-Id=S", "sv=S&se=S&sig=S", "temp_url_sig=S&temp_url_expires=S", "private_token=S")
	parameters := slices.Clone(f.parameters)
	if signature != "" {
		parameters = slices.Insert(parameters, random.IntN(len(parameters)+1), strings.ReplaceAll(signature, "=S", "="+secret))
	}
	return fmt.Sprintf("https://%s%s%s?%s", pick(random, "", "me:"+secret+"@"), host, f.path, strings.Join(parameters, "&"))
}

func pick(random *rand.Rand, options ...string) string { return options[random.IntN(len(options))] }

func TestTwoSourcesAreOneImageOnlyIfTheyDifferInLoginPlaceOrSignature(t *testing.T) {
	// Some names look like those of secrets, and some parameters are ones that url.ParseQuery drops.
	names := []string{"job", "file", "v", "arch", "key", "author", "design", "X-Amz-Meta-Build", "a;b", "%zz", ""}
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded test data.
		parameter := func() string { return pick(random, names...) + "=" + pick(random, "1", "2", "x;y", "%", "secret") }
		one := file{path: pick(random, "/9.6/os.img", "/get", "/a/b/os.raw.xz")}
		for range random.IntN(3) {
			one.parameters = append(one.parameters, parameter())
		}
		other := file{one.path, slices.Clone(one.parameters)}
		switch random.IntN(5) {
		case 0:
			other.path = pick(random, "/9.7/os.img", "/9.6/OS.img", "/a%2Fb/os.raw.xz")
		case 1:
			other.parameters = append(other.parameters, parameter())
		case 2:
			other.parameters = append(other.parameters[:max(0, len(other.parameters)-1)], parameter())
		}
		same := one.path == other.path && slices.Equal(one.parameters, other.parameters)

		first, second, mirrored := one.url(random, "m.example"), other.url(random, "M.example:443"), other.url(random, "n.example")
		a, b := mustParseSource(t, first), mustParseSource(t, second)
		unsigned := func(text string) string {
			address, _ := url.Parse(text)
			counted := Unsigned(*address)
			return strings.TrimSuffix(counted.RequestURI(), "?")
		}
		for what, got := range map[string]bool{
			"identity":       a.Identity() == b.Identity(),
			"versioned path": LayoutVersioned.Path(a) == LayoutVersioned.Path(b),
			"mirror":         a.IsMirrorOf(mustParseSource(t, mirrored)),
			"content":        unsigned(first) == unsigned(mirrored),
		} {
			if got != same {
				t.Fatalf("seed %d: by %s, it is %t that %s and %s are one image", seed, what, got, first, second)
			}
		}
		if shown := strings.NewReplacer("v=secret", "", "arch=secret", "").Replace(a.Identity()); strings.Contains(shown, "secret") {
			t.Fatalf("seed %d: the identity %s holds a secret", seed, a.Identity())
		}
	}
}

func TestAParameterOfASchemeCountsWithoutItsSignature(t *testing.T) {
	for _, pair := range [][2]string{{"/os.img?sv=1", "/os.img?sv=2"}, {"/os.img?Policy=a", "/os.img?Policy=b"}, {"/download?token=a", "/download?token=b"}} {
		if mustParseSource(t, "http://m"+pair[0]).Identity() == mustParseSource(t, "http://m"+pair[1]).Identity() {
			t.Errorf("%s are one image", pair)
		}
	}
}
