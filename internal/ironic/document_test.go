package ironic

import (
	"encoding/json"
	"strings"
	"testing"
)

func parsed(t testing.TB, text string) (document Document) {
	t.Helper()
	if err := decode([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func TestMatchesSeesThroughMasksAndTypes(t *testing.T) {
	for row, want := range map[string]bool{
		`{"shown": 65536, "wanted": "65536"}`:                                  true,
		`{"shown": false, "wanted": "False"}`:                                  true,
		`{"shown": "******", "wanted": "secret"}`:                              true,
		`{"shown": "http://h/x?token=******", "wanted": "http://h/x?token=a"}`: true,
		`{"shown": "http://h/x?token=******", "wanted": "http://h/y?token=a"}`: false,
		`{"shown": {"password": "******"}, "wanted": {"password": "p"}}`:       true,
		`{"shown": {"a": 1}, "wanted": {"a": 1, "b": 2}}`:                      false,
		`{"shown": {"a": 1, "b": 2}, "wanted": {"a": 1}}`:                      false,
		`{"shown": [1, 2], "wanted": [2, 1]}`:                                  false,
		`{"shown": 9007199254740993, "wanted": "9007199254740992"}`:            false,
	} {
		if pair := parsed(t, row); Matches(pair["shown"], pair["wanted"]) != want {
			t.Errorf("%s: want %t", row, want)
		}
	}
}

func TestPatchHoldsOnlyDifferencesOfOwnedKeys(t *testing.T) {
	node := parsed(t, `{"info": {"user": "a", "password": "******", "theirs": 1, "old": "x"}}`)
	for want, keys := range map[string]Keys{
		`null`: {Wanted: Document{"user": "a", "password": "p"}, Dropped: []string{"user", "gone"}},
		`[{"op":"add","path":"/info/password","value":"p"}]`: {Wanted: Document{"password": "p"}, Resend: []string{"password"}},
		`[{"op":"remove","path":"/info/old"}]`:               {Dropped: []string{"old"}},
		`[{"op":"add","path":"/info/flag","value":false}]`:   {Wanted: Document{"flag": false}},
		`[{"op":"add","path":"/info","value":{"a/b":"c","password":"p","theirs":1,"user":"a"}}]`: {
			Wanted: Document{"a/b": "c", "password": "p"}, Dropped: []string{"old"},
		},
	} {
		var patch Patch
		if err := patch.Keys(node, "info", keys); err != nil || Text(patch) != want {
			t.Errorf("got %s, %v; want %s", Text(patch), err, want)
		}
	}

	if err := new(Patch).Keys(node, "info", Keys{Wanted: Document{"a.b": "c"}}); err == nil || !strings.Contains(err.Error(), `"password"`) {
		t.Errorf("replacing a map with another's secret in it: got %v", err)
	}
}

func FuzzParseValue(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2]}`, `[::1]:80`, `{"a":`, "\ufeff[]", `{name}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := ParseValue(text)
		if kept, isText := value.(string); isText && kept != text {
			t.Errorf("text %q became %q", text, kept)
		} else if err == nil && !isText && (!json.Valid([]byte(Text(value))) || !Matches(value, value)) {
			t.Errorf("%q does not survive being sent and read back", text)
		}
	})
}
