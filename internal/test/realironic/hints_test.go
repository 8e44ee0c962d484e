package realironic

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
)

type hintCase struct {
	Disks []map[string]any `json:"disks"`
	Hints map[string]any   `json:"hints"`
	// meant is set if the hint names that disk's WWN, in any spelling.
	meant string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomDisk has nil for what the agent could not find out.
func randomDisk(random *rand.Rand, n int) map[string]any {
	digits := fmt.Sprintf("5%015x", random.Uint64()>>4)
	return map[string]any{
		"name": "/dev/" + pick(random, "sd", "vd") + fmt.Sprintf("%c", 'a'+n), "by_path": pick[any](random, nil, fmt.Sprint("/dev/disk/by-path/pci-0000:3b:00.0-scsi-0:2:", n, ":0")),
		"hctl": pick[any](random, nil, fmt.Sprint("0:2:", n, ":0")), "vendor": pick[any](random, nil, "ATA", "DELL    ", "0x1af4"),
		"model":  pick[any](random, "", "PERC H730P Mini", "Samsung SSD 860 EVO 1TB", "MZ7LH480HAHQ/0D3", "ST4000NM0035-1V4"),
		"serial": pick[any](random, nil, fmt.Sprintf("ZC%06X", random.IntN(1<<24))), "wwn": pick[any](random, nil, "0x"+digits, "0x"+digits, "eui."+digits),
		"size": pick(random, int64(120<<30), 447<<30, 480103981056, 4000787030016), "rotational": random.IntN(2) == 0,
	}
}

func randomCase(random *rand.Rand) hintCase {
	c := hintCase{Hints: map[string]any{}}
	for n := range 1 + random.IntN(3) {
		c.Disks = append(c.Disks, randomDisk(random, n))
	}
	disk := pick(random, c.Disks...)
	if wwn, _ := disk["wwn"].(string); wwn != "" && random.IntN(4) == 0 {
		digits := wwn[len(wwn)-16:]
		link := map[bool]string{true: "wwn-", false: "nvme-"}[strings.HasPrefix(wwn, "0x")] + wwn
		c.Hints["wwn"] = pick(random, "", "s== ") + pick(random, wwn, link, "/dev/disk/by-id/"+link, strings.ToUpper(digits), digits[:8]+"-"+digits[8:])
		c.Hints, c.meant = hardware.AsAgentSpells(c.Hints), fmt.Sprint(disk["name"])
		return c
	}
	for range 1 + random.IntN(2) {
		name := pick(random, "name", "by_path", "hctl", "vendor", "model", "serial", "wwn", "size", "size", "rotational")
		c.Hints[name] = randomHint(random, name, pick(random, disk, disk, randomDisk(random, 1))[name])
	}
	return c
}

func randomHint(random *rand.Rand, name string, value any) string {
	text, _ := value.(string)
	operators := []string{"", "s== ", "s==", "<in> ", "<or> ", "<or> other <or> "}
	switch text = strings.TrimSpace(text); {
	case name == "rotational":
		return pick(random, "true", "False", "yes", "0")
	case name == "size":
		return pick(random, "", "== ", "= ", "!= ", ">= ", ">", "<= ", "< ", "<or> 120 <or> ") + pick(random, "120", "447", "448", "3726", "4000")
	case text == "":
		text = "absent"
	case name != "serial" && name != "wwn":
		// For those two, the agent also compares values that no inventory holds, so only it can judge a negation.
		operators = append(operators, "s!= ")
	}
	return pick(random, operators...) + pick(random, text, text, strings.ToUpper(text), text[:len(text)-1], text[2:], text+"0", " "+text+" ")
}

func asText(values map[string]any) map[string]string {
	texts := map[string]string{}
	for name, value := range values {
		if value != nil {
			texts[name] = fmt.Sprint(value)
		}
	}
	return texts
}

func TestIronicsMatcherOfHintsAgreesWithOurs(t *testing.T) {
	if !Wanted() {
		t.Skip("needs Debian's Ironic: set IRONIC_TEST_TARGET=real")
	}
	random, cases := rand.New(rand.NewPCG(1, 2)), make([]hintCase, 1500) //nolint:gosec // The cases must be the same in each run.
	for i := range cases {
		cases[i] = randomCase(random)
	}
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	matcher := pythonCommand(t.Context(), "match_hints.py")
	matcher.Stdin, matcher.Stderr = bytes.NewReader(input), os.Stderr
	output, err := matcher.Output()
	var theirs [][]string
	if err != nil || json.Unmarshal(output, &theirs) != nil || len(theirs) != len(cases) {
		t.Fatalf("Ironic's matcher gave %.200q: %v", output, err)
	}

	matched := 0
	for i, c := range cases {
		var ours []string
		for _, disk := range c.Disks {
			if hardware.Disk(asText(disk)).Matches(asText(c.Hints)) {
				ours = append(ours, fmt.Sprint(disk["name"]))
			}
		}
		if !slices.Equal(ours, theirs[i]) || (c.meant != "" && !slices.Equal(ours, []string{c.meant})) {
			t.Errorf("%q: we take %q and Ironic takes %q, of %v", c.Hints, ours, theirs[i], c.Disks)
		}
		matched += min(len(ours), 1)
	}
	if t.Logf("%d of %d cases match a disk", matched, len(cases)); matched < len(cases)/4 || matched > len(cases)*3/4 {
		t.Error("the cases are too one-sided to show agreement")
	}
}
