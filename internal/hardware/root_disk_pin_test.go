package hardware

import (
	"maps"
	"strconv"
	"testing"
)

type hintMap = map[string]string

func diskOf(name string, gibibytes int64, serial, wwn string) Disk {
	return Disk{"name": "/dev/" + name, "size": strconv.FormatInt(gibibytes<<30, 10), "serial": serial, "wwn": wwn, "rotational": "false"}
}

func TestDeployPinsTheDiskThatTheAgentWouldChoose(t *testing.T) {
	a, b, large, stick := diskOf("sda", 480, "SA", "0xa"), diskOf("sdb", 480, "SB", "0xb"), diskOf("sdc", 4000, "SC", ""), diskOf("sdd", 2, "SD", "")
	for name, row := range map[string]struct {
		root RootDisk
		pin  hintMap
	}{
		"the first name among the smallest": {RootDisk{Disks: []Disk{large, b, stick, a}}, hintMap{"wwn": "s== 0xa"}},
		"the first that matches":            {RootDisk{hintMap{"rotational": "false"}, []Disk{b, a}}, hintMap{"wwn": "s== 0xb"}},
		"a kernel name, which may change":   {RootDisk{hintMap{"name": "s== /dev/sdc"}, []Disk{a, large}}, hintMap{"serial": "s== SC"}},
		"a shared WWN":                      {RootDisk{Disks: []Disk{a, diskOf("sdb", 480, "SB", "0xa")}}, hintMap{"serial": "s== SA"}},
		"two paths to one disk":             {RootDisk{Disks: []Disk{a, diskOf("sdb", 480, "SA", "0xa")}}, nil},
		"no identity":                       {RootDisk{Disks: []Disk{diskOf("vda", 8, "", ""), large}}, nil},
		"named for good":                    {RootDisk{hintMap{"serial": "SB"}, []Disk{a, b}}, nil},
		"one disk":                          {RootDisk{Disks: []Disk{a}}, nil},
		"not inspected":                     {RootDisk{}, nil},
	} {
		if pin := row.root.PinForDeploy(); !maps.Equal(pin, row.pin) {
			t.Errorf("%s: got %v, want %v", name, pin, row.pin)
		}
	}
}

func TestRebuildKeepsThePinOrRefusesToGuess(t *testing.T) {
	a, b, large := diskOf("sda", 480, "SA", "0xa"), diskOf("sdb", 480, "SB", "0xb"), diskOf("sdc", 4000, "SC", "")
	all, onB, ssd := []Disk{a, b, large}, hintMap{"wwn": "s== 0xb"}, hintMap{"rotational": "false"}
	for name, row := range map[string]struct {
		root         RootDisk
		earlier, pin hintMap
		refused      bool
	}{
		"no hints":                         {RootDisk{Disks: all}, onB, onB, false},
		"hints that the disk still fits":   {RootDisk{ssd, all}, onB, onB, false},
		"the inspection is gone":           {RootDisk{Hints: ssd}, onB, onB, false},
		"hints for another disk":           {RootDisk{hintMap{"serial": "SA"}, all}, onB, nil, false},
		"the same, with no inspection":     {RootDisk{Hints: hintMap{"serial": "SA"}}, onB, nil, false},
		"no pin, and one smallest disk":    {RootDisk{Disks: []Disk{a, large}}, nil, nil, false},
		"no pin, and two smallest disks":   {RootDisk{Disks: all}, nil, nil, true},
		"no pin, and hints that fit a few": {RootDisk{ssd, all}, nil, nil, true},
		"no pin, and a disk that is named": {RootDisk{hintMap{"wwn": "0xb"}, all}, nil, nil, false},
	} {
		if pin, err := row.root.PinForRebuild(row.earlier); !maps.Equal(pin, row.pin) || (err != nil) != row.refused {
			t.Errorf("%s: got %v, %v", name, pin, err)
		}
	}
}
