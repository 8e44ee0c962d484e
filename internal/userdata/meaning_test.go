package userdata

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

const (
	ignition = `{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/a","mode":420},{"path":"/b"}]}}`
	cloud    = "#cloud-config\n"
	talos    = "version: v1alpha1\nmachine:\n  type: controlplane"
)

var sameMeaning = map[string][2]string{
	"JSON, a final newline":  {ignition, ignition + "\n"},
	"JSON, BOM and CRLF":     {ignition, "\ufeff" + ignition + "\r\n"},
	"JSON, layout and order": {`{"a":1,"b":{"c":[],"d":null}}`, "\n{\n\t\"b\": {\"d\": null, \"c\": [ ]},\n\t\"a\": 1\n}"},
	"JSON, escapes":          {`{"a":"<b/>"}`, `{"a":"\u003cb\/\u003e"}`},

	"a final newline":           {cloud + "hostname: a", cloud + "hostname: a\n\n"},
	"a newline after |-":        {cloud + "a: |-\n  b", cloud + "a: |-\n  b\n"},
	"a second newline after |":  {cloud + "a: |\n  b\n", cloud + "a: |\n  b\n\n"},
	"a newline, with tabs":      {cloud + "a: |\n  b\tc\nd: e", cloud + "a: |\n  b\tc\nd: e\n"},
	"a newline, with anchors":   {cloud + "a: &x 1\nb: *x", cloud + "a: &x 1\nb: *x\n"},
	"comments":                  {cloud + "a: b\n", cloud + "# Why.\n---\na: b # Because.\n"},
	"indentation and brackets":  {cloud + "a:\n- b\n- 1\n", cloud + "a:   [b, 1]\n"},
	"needless quotes":           {cloud + "a: /etc/b.conf\n", cloud + `"a": '/etc/b.conf'`},
	"order of top-level keys":   {cloud + "a: 1\nb: 2\n", cloud + "b: 2\na: 1\n"},
	"Talos":                     {talos, "# A master.\n" + talos + "\n"},
	"Talos, with two documents": {talos + "\n---\napiVersion: v1alpha1\nkind: A", talos + "\n\n---\nkind: A\napiVersion: v1alpha1\n"},
	"a script, CRLF":            {"#!/bin/sh\ntrue\n", "#!/bin/sh\r\ntrue\r\n"},
}

var otherMeaning = map[string][2]string{
	"JSON, a value":              {ignition, strings.Replace(ignition, "/a", "/c", 1)},
	"JSON, space in a string":    {`{"a":"b"}`, `{"a":"b\n"}`},
	"JSON, order of a list":      {`{"a":[1,2]}`, `{"a":[2,1]}`},
	"JSON, a number or a string": {`{"a":1}`, `{"a":"1"}`},
	"JSON, a fraction":           {`{"a":420}`, `{"a":420.0}`},
	"JSON, large numbers":        {`{"a":9007199254740992}`, `{"a":9007199254740993}`},
	"JSON, list or object":       {`{"a":[]}`, `{"a":{}}`},
	"JSON, a key twice":          {`{"a":{"b":1},"a":{"c":2}}`, `{"a":{"c":2}}`},
	"JSON, keys in two cases":    {`{"a":1,"A":2}`, `{"A":2,"a":1}`},
	"JSON, broken escapes":       {`{"a":"\ud800"}`, `{"a":"\ud801"}`},
	"JSON, text after it":        {ignition, ignition + "}"},
	"JSON, given a header":       {`{"a":1}`, cloud + `{"a":1}`},

	"a newline in a block":     {cloud + "a: |\n  b", cloud + "a: |\n  b\n"},
	"a newline in a |+ block":  {cloud + "a: |+\n  b\n", cloud + "a: |+\n  b\n\n"},
	"a comment in a block":     {cloud + "a: |\n  b\n", cloud + "a: |\n  b\n  # c\n"},
	"no header":                {cloud + talos, talos},
	"a header on line two":     {cloud + "a: b\n", "# Why.\n" + cloud + "a: b\n"},
	"another header":           {cloud + "a: b\n", "#cloud-config-archive\na: b\n"},
	"made a template":          {cloud + "a: b\n", "## template: jinja\n" + cloud + "a: b\n"},
	"a template's comment":     {"## template: jinja\n" + cloud + "a: b\n", "## template: jinja\n" + cloud + "# {% set c = 1 %}\na: b\n"},
	"a quoted keyword":         {cloud + "a: no\n", cloud + "a: 'no'\n"},
	"a quoted mode":            {cloud + "a: 0644\n", cloud + "a: '0644'\n"},
	"another base":             {cloud + "a: 0644\n", cloud + "a: 420\n"},
	"a quoted MAC":             {cloud + "a: 52:54:00:12:34:56\n", cloud + "a: '52:54:00:12:34:56'\n"},
	"a tag":                    {cloud + "a: YQ\n", cloud + "a: !!binary YQ\n"},
	"order of nested keys":     {cloud + "a: {b: 1, c: 2}\n", cloud + "a: {c: 2, b: 1}\n"},
	"a key twice":              {cloud + "a: 1\na: 2\n", cloud + "a: 2\na: 1\n"},
	"an anchor twice":          {cloud + "a: &x 1\nb: *x\nc: &x 2\n", cloud + "a: &x 1\nc: &x 2\nb: *x\n"},
	"a repaired tab":           {cloud + "a:\tb\n", cloud + "a: b\n"},
	"a repaired escape":        {cloud + `a: "\'"`, cloud + `a: "'"`},
	"a repaired block":         {cloud + "a: |#b\n  c\n", cloud + "a: | #b\n  c\n"},
	"a second document":        {talos + "\n", talos + "\n---\na: b\n"},
	"YAML that does not parse": {cloud + "a: [", cloud + "a: [\n"},
	"YAML of an unknown kind":  {"a: b", "a: b\n"},
	"a script that is YAML":    {"#!/bin/sh\n" + talos, "#!/bin/bash\n" + talos},
	"MIME":                     {"Content-Type: text/x-shellscript\n\n#!/bin/sh\n", "Content-Type: text/x-shellscript\n\n#!/bin/bash\n"},
}

func TestOnlyAChangeOfMeaningCounts(t *testing.T) {
	for name, pair := range sameMeaning {
		if Meaning(pair[0]) != Meaning(pair[1]) {
			t.Errorf("%s: %q and %q count as different", name, pair[0], pair[1])
		}
	}
	for name, pair := range otherMeaning {
		for _, spelling := range Spellings(pair[0]) {
			if slices.Contains(Spellings(pair[1]), spelling) {
				t.Errorf("%s: %q and %q count as the same", name, pair[0], pair[1])
			}
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{"a", "a b", "a\n", "a\nb\n", "no", "1", "", "# c", "<é>", 1, 1.5, true, nil}
	switch kind := random.IntN(4); {
	case depth > 0 && kind == 0:
		return []any{randomValue(random, depth-1), randomValue(random, depth-1)}
	case depth > 0 && kind == 1:
		return map[string]any{"a": randomValue(random, depth-1), "b": randomValue(random, depth-1)}
	default:
		return scalars[random.IntN(len(scalars))]
	}
}

func TestLayoutNeverCountsAndValuesAlwaysDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The test must be repeatable.
	valueOf := map[string]any{}
	for range 1000 {
		value := map[string]any{"key": randomValue(random, 3)}
		var asJSON, asYAML [2]string
		for i, indent := range []int{2, 4} {
			encoded, _ := json.MarshalIndent(value, "", strings.Repeat(" ", indent))
			var written strings.Builder
			encoder := yaml.NewEncoder(&written)
			encoder.SetIndent(indent)
			if err := encoder.Encode(value); err != nil {
				t.Fatal(err)
			}
			asJSON[i], asYAML[i] = string(encoded)+strings.Repeat("\n", i), cloud+written.String()+strings.Repeat("# The end.\n", i)
		}
		for _, pair := range [][2]string{asJSON, asYAML} {
			meaning := Meaning(pair[0])
			if meaning != Meaning(pair[1]) {
				t.Fatalf("%q and %q count as different", pair[0], pair[1])
			}
			if earlier, seen := valueOf[meaning]; seen && !reflect.DeepEqual(earlier, value) {
				t.Fatalf("%v and %v count as the same", earlier, value)
			}
			valueOf[meaning] = value
		}
	}
}

func FuzzTheSameMeaningDecodesToTheSameValue(f *testing.F) {
	for _, pairs := range []map[string][2]string{sameMeaning, otherMeaning} {
		for _, pair := range pairs {
			f.Add(pair[0], pair[1])
		}
	}
	decoded := func(text string) (value any) {
		if text = Identity(text); json.Unmarshal([]byte(text), &value) != nil && yaml.Unmarshal([]byte(text), &value) != nil {
			return nil
		}
		printed, _ := yaml.Marshal(value) // NaN is not equal to itself, but its text is.
		return string(printed)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if Identity(a) != Identity(b) && Meaning(a) == Meaning(b) && decoded(a) != decoded(b) {
			t.Errorf("%q and %q count as the same", a, b)
		}
	})
}
