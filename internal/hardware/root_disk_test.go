package hardware

import (
	"strings"
	"testing"
)

func TestRootDiskIsRefusedOnlyIfNoneCanMatch(t *testing.T) {
	disks := []Disk{
		{"name": "/dev/sda", "model": "Fast SSD", "serial": "S1", "wwn": "0x5000c5", "size": "480103981056", "rotational": "false"},
		{"name": "/dev/sdb", "model": "Big", "serial": "S2", "size": "4000787030016", "rotational": "true"},
	}
	for _, row := range []struct {
		hints   map[string]string
		matches bool
	}{
		{map[string]string{"name": "s== /dev/sda", "model": "<in> fast", "rotational": "No"}, true},
		{map[string]string{"name": "/dev/nvme0n1"}, false},
		{map[string]string{"name": "<or> /dev/vda <or> /dev/sdb"}, true},
		{map[string]string{"name": "/dev/sda", "rotational": "true"}, false},
		{map[string]string{"name": "s!= /dev/sda"}, true},
		{map[string]string{"serial": "s== Fast_SSD_S1"}, true},
		{map[string]string{"serial": "S3"}, false},
		{map[string]string{"serial": "S"}, false},
		{map[string]string{"serial": "Fast_SSD_S11"}, false},
		{map[string]string{"wwn": "0X5000C5", "name": "/dev/sda"}, true},
		{map[string]string{"wwn": "5000C5"}, false},
		{map[string]string{"size": "447"}, false},
		{map[string]string{"hctl": "0:0:0:0"}, false},
		{map[string]string{"size": ">= 3726"}, true},
		{map[string]string{"size": ">= 4000"}, false},
		{map[string]string{"size": "<= 400"}, false},
		{map[string]string{"size": "480"}, false},
	} {
		err := CheckRootDisk(row.hints, disks)
		if (err == nil) != row.matches || (err != nil && !strings.Contains(err.Error(), "name /dev/sdb")) {
			t.Errorf("%v: got %v", row.hints, err)
		}
	}
	if err := CheckRootDisk(map[string]string{"name": "/dev/sdz"}, nil); err != nil {
		t.Errorf("with no inventory: %v", err)
	}
}

func FuzzRootDisk(f *testing.F) {
	f.Add("size", "<or> 1 <or> 2", "2")
	f.Add("name", "s== /dev/sda", "/dev/sda")
	f.Fuzz(func(t *testing.T, name, expression, value string) {
		_ = AsAgentSpells(map[string]any{name: expression})
		_ = CheckRootDisk(map[string]string{name: expression}, []Disk{{name: value}})
		if err := CheckRootDisk(map[string]string{"name": "s== " + value}, []Disk{{"name": value}}); err != nil {
			t.Errorf("a disk does not match its own name: %v", err)
		}
	})
}
