package bootstrap

import (
	"archive/tar"
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/imagecache"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

func emptySite(t *testing.T) Site {
	t.Helper()
	dir := t.TempDir()
	return Site{Folder: filepath.Join(dir, "folder"), State: filepath.Join(dir, "the state?")}
}

func sqlCommand(t *testing.T, site Site, script string) *exec.Cmd {
	t.Helper()
	if _, err := os.Stat(python); err != nil {
		t.Skip("needs " + python + ", as a bootstrap host has")
	}
	return exec.CommandContext(t.Context(), python, "-I", "-c",
		"import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=60)\n"+script, filepath.Join(site.State, databaseFile))
}

func runSQL(t *testing.T, site Site, script string) string {
	t.Helper()
	out, err := sqlCommand(t, site, script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func siteWithNodes(t *testing.T, flags Flags, nodes int) Site {
	t.Helper()
	site := emptySite(t)
	written(t, site.Folder, flags)
	must(t, os.Mkdir(site.State, 0o700))
	const columns = "x, provision_state, target_provision_state, provision_updated_at, power_state, last_error, reservation, deploy_step, clean_step, instance_info, instance_uuid, allocation_id"
	runSQL(t, site, fmt.Sprintf(`db.executescript("pragma journal_mode=wal; create table nodes(%s);" + "insert into nodes(x) values(1);" * %d)`, columns, nodes))
	return site
}

func backupOf(t *testing.T, site Site) ([]byte, BackedUp) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup")
	done, err := site.Backup(t.Context(), file)
	must(t, err)
	info, err := os.Stat(file)
	must(t, err)
	files := filesIn(t, filepath.Dir(file))
	if info.Mode() != private || len(files) != 1 {
		t.Errorf("the backup has mode %s, and its directory has %d files", info.Mode(), len(files))
	}
	return []byte(files["backup"]), done
}

func restored(t *testing.T, backup []byte) Site {
	t.Helper()
	site := emptySite(t)
	_, err := site.Restore(t.Context(), bytes.NewReader(backup), false)
	must(t, err)
	return site
}

func TestRestoredFolderIsTheSameOnceInitHasRun(t *testing.T) {
	old := siteWithNodes(t, withDHCP, 2)
	for _, name := range []string{"ironic.conf.d/mine.conf", "dnsmasq.conf", "holiday.jpg"} {
		must(t, os.WriteFile(filepath.Join(old.Folder, name), []byte("mine"), 0o600))
	}
	backup, done := backupOf(t, old)
	site := restored(t, backup)

	for _, name := range []string{site.Folder + "/secrets", site.Folder + "/" + passwordFile, site.Folder + "/" + EnvironmentFile, site.State + "/" + databaseFile} {
		if info, err := os.Stat(name); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s is not private: %v", name, err)
		}
	}
	flags, err := Given{}.Over(os.DirFS(site.Folder))
	must(t, err)
	want := filesIn(t, old.Folder)
	delete(want, "holiday.jpg")
	got := written(t, site.Folder, flags)
	// The environment file names its own folder.
	got[EnvironmentFile] = strings.ReplaceAll(got[EnvironmentFile], site.Folder, old.Folder)
	got[writtenFile] = want[writtenFile]
	if !maps.Equal(got, want) {
		t.Errorf("the folder has %v", slices.Sorted(maps.Keys(got)))
	}
	if nodes, err := countNodes(t.Context(), filepath.Join(site.State, databaseFile)); nodes != 2 || done.Nodes != 2 {
		t.Errorf("%d nodes were reported and %d restored: %v", done.Nodes, nodes, err)
	}
}

func TestBackupHasWhatIsCommittedAndNoMore(t *testing.T) {
	old := siteWithNodes(t, withDHCP, 1)
	// The second node is only in the write-ahead log, and the third is in a transaction that is still open.
	writer := sqlCommand(t, old, `db.execute("insert into nodes(x) values(2)"); db.execute("begin"); db.execute("insert into nodes(x) values(3)"); print(flush=True); sys.stdin.read()`)
	hold, err := writer.StdinPipe()
	must(t, err)
	ready, err := writer.StdoutPipe()
	must(t, err)
	must(t, writer.Start())
	_, err = bufio.NewReader(ready).ReadString('\n')
	must(t, err)
	backup, _ := backupOf(t, old)
	must(t, errors.Join(hold.Close(), writer.Wait()))

	if got := runSQL(t, restored(t, backup), `print(db.execute("select x from nodes").fetchall())`); got != "[(1,), (2,)]" {
		t.Errorf("the nodes are %s", got)
	}
}

func TestRestoreLeavesIronicNothingToActOn(t *testing.T) {
	old := siteWithNodes(t, withDHCP, 0)
	runSQL(t, old, `db.executemany("insert into nodes(provision_state, power_state, provision_updated_at) values(?, ?, 'then')",
		[("active", "power on"), ("available", "power off"), ("wait call-back", "power on"), ("deleting", "power off"), ("service wait", "power on")])
db.execute("""update nodes set instance_info = '{"`+marker.Key+`": {}}'""")`)
	backup, _ := backupOf(t, old)
	got := runSQL(t, restored(t, backup), `for row in db.execute("select provision_state, power_state, provision_updated_at, instance_info != '{}' from nodes"): print(*row)`)
	if want := "active power on then 1\navailable None then 0\navailable power on then 0\nclean failed None then 0\nservice failed power on then 1"; got != want {
		t.Errorf("the nodes are:\n%s", got)
	}
}

// testDisk is a raw disk with a partition table, which is mostly zeros.
func testDisk(label string) []byte {
	disk := make([]byte, 1<<20)
	copy(disk, label)
	copy(disk[446:], []byte{0x80, 0, 0, 0, 0x83, 0, 0, 0, 1, 0, 0, 0, 0xff, 7})
	copy(disk[510:], "\x55\xaa")
	copy(disk[300_000:], label)
	return disk
}

func TestBackupHasWhatTheCacheCouldNotFetchAgain(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(testDisk(r.URL.Path)) }))
	defer mirror.Close()
	old := siteWithNodes(t, changed(func(f *Flags) { f.AgentURL = mirror.URL }), 1)
	cache := imagecache.Store{Dir: filepath.Join(old.State, cacheDir)}
	pinned := imagecache.Request{SourceURL: mirror.URL + "/pinned.raw", SHA256: digest(testDisk("/pinned.raw")), User: "a"}
	latest := imagecache.Request{SourceURL: mirror.URL + "/latest.raw", User: "b"}
	uploaded := imagecache.Request{SourceName: "uploaded.raw", SHA256: fmt.Sprintf("%x", sha256.Sum256(testDisk("up"))), User: "c"}
	pinnedEntry, err := cache.Fill(t.Context(), pinned, nil)
	must(t, err)
	latestEntry, err := cache.Fill(t.Context(), latest, nil)
	must(t, err)
	_, err = cache.Upload(t.Context(), uploaded, bytes.NewReader(testDisk("up")), nil)
	must(t, err)
	must(t, os.WriteFile(cache.Dir+"/images/by-hand.iso", []byte("mine"), 0o600))

	backup, done := backupOf(t, old)
	if !slices.Equal(done.LeftOut, []string{pinnedEntry.Path}) {
		t.Errorf("left out: %v", done.LeftOut)
	}
	site := restored(t, backup)
	again := imagecache.Store{Dir: filepath.Join(site.State, cacheDir)}
	files := filesIn(t, again.Dir)
	if _, marked := files[pinnedEntry.Path[1:]+".sha256sum"]; marked || files["images/by-hand.iso"] != "mine" || files[latestEntry.Path[1:]] != string(testDisk("/latest.raw")) {
		t.Errorf("the cache has %v", slices.Sorted(maps.Keys(files)))
	}
	for _, request := range []imagecache.Request{latest, uploaded} {
		_, err := again.Look(t.Context(), request)
		must(t, err)
	}
	if _, err := again.Look(t.Context(), pinned); !errors.Is(err, imagecache.ErrNotCached) {
		t.Errorf("the image that was left out: %v", err)
	}
	if entry, err := again.Fill(t.Context(), pinned, nil); err != nil || entry != pinnedEntry {
		t.Errorf("it came back as %+v, %v", entry, err)
	}
}

func TestOnlyTheAgentThatInstallFetchesIsLeftOut(t *testing.T) {
	settings, err := withDHCP.Parse()
	must(t, err)
	kernel, ramdisk := bootimage.X86.AgentPaths()
	published := settings.Agents[0].URL
	for ramdiskURL, want := range map[string]int{published + ".initramfs": 2, "https://example.com/mine.initramfs": 0} {
		state := t.TempDir()
		records := filepath.Join(state, cacheDir, imagecache.MetadataDir)
		must(t, os.MkdirAll(records, 0o700))
		for n, record := range [][2]string{{kernel, published + ".kernel"}, {ramdisk, ramdiskURL}} {
			must(t, os.WriteFile(fmt.Sprintf("%s/%d.json", records, n), fmt.Appendf(nil, `{"path": %q, "sources": [%q]}`, record[0], record[1]), 0o600))
		}
		if _, leftOut, err := cacheFilesToKeep(os.DirFS(state), settings); err != nil || len(leftOut) != want {
			t.Errorf("with %s, left out: %v, %v", ramdiskURL, leftOut, err)
		}
	}
}

func TestBackupOverwritesOnlyABackupAndStaysOutOfTheWebRoots(t *testing.T) {
	site, file := siteWithNodes(t, withDHCP, 1), filepath.Join(t.TempDir(), "backup")
	for range 2 {
		_, err := site.Backup(t.Context(), file)
		must(t, err)
	}
	must(t, os.Symlink(site.State, site.Folder+"/link"))
	for target, says := range map[string]string{site.Folder + "/ironic.conf": "is not a backup", site.Folder: "is not a backup", site.State + "/b": "served", site.Folder + "/link/b": "served"} {
		_, err := site.Backup(t.Context(), target)
		refused(t, err, says)
	}

	good := filesIn(t, filepath.Dir(file))
	must(t, os.WriteFile(filepath.Join(site.State, databaseFile), bytes.Repeat([]byte("rot "), 2000), 0o600))
	_, err := site.Backup(t.Context(), file)
	refused(t, err, "not a database")
	if !maps.Equal(filesIn(t, filepath.Dir(file)), good) {
		t.Error("a failed backup changed the earlier one, or left a file")
	}
}

func TestRestoreReplacesNodesOnlyByForceAndKeepsWhatWasThere(t *testing.T) {
	old := siteWithNodes(t, changed(func(f *Flags) { f.DHCPRange = "" }), 1)
	backup, _ := backupOf(t, old)
	_, err := siteWithNodes(t, withDHCP, 0).Restore(t.Context(), bytes.NewReader(backup), false)
	must(t, err)

	site := siteWithNodes(t, withDHCP, 2)
	before := filesIn(t, site.Folder)
	_, err = site.Restore(t.Context(), bytes.NewReader(backup), false)
	refused(t, err, "has nodes, 2 in all. With --force")
	if !maps.Equal(filesIn(t, site.Folder), before) {
		t.Error("a refusal changed the folder")
	}

	// A crash leaves the third node in the write-ahead log.
	runSQL(t, site, `db.execute("insert into nodes(x) values(3)"); import os; os._exit(0)`)
	done, err := site.Restore(t.Context(), bytes.NewReader(backup), true)
	must(t, err)
	after := filesIn(t, site.Folder)
	if _, left := after[unitFile("dhcp")]; left || after[passwordFile] != filesIn(t, old.Folder)[passwordFile] || after[passwordFile+done.Suffix] != before[passwordFile] {
		t.Errorf("the folder has %v", slices.Sorted(maps.Keys(after)))
	}
	for name, want := range map[string]int{databaseFile: 1, databaseFile + done.Suffix: 3} {
		if nodes, err := countNodes(t.Context(), filepath.Join(site.State, name)); nodes != want {
			t.Errorf("%s has %d nodes, want %d: %v", name, nodes, want, err)
		}
	}

	must(t, os.WriteFile(filepath.Join(site.State, databaseFile), bytes.Repeat([]byte("rot "), 2000), 0o600))
	_, err = site.Restore(t.Context(), bytes.NewReader(backup), false)
	refused(t, err, "may have nodes")
}

type member struct {
	tar.Header
	content string
}

func regular(name, content string) member {
	return member{tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}, content}
}

var leastBackup = []member{
	regular(formatMember, backupFormat), regular("folder/.written.json", "{}"), regular("folder/secrets/ironic-password", "p"),
	regular("folder/secrets/cache-token", "t"), regular("state/ironic.db", databaseMagic),
}

func tarOf(t testing.TB, members ...member) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, m := range members {
		must(t, w.WriteHeader(&m.Header))
		_, err := io.WriteString(w, m.content)
		must(t, err)
	}
	_ = w.Close() // It fails for a member that only claims to be large.
	return archive.Bytes()
}

func packed(t testing.TB, content []byte) []byte {
	t.Helper()
	packer, err := zstd.NewWriter(nil)
	must(t, err)
	return packer.EncodeAll(content, nil)
}

func leastWith(t testing.TB, more ...member) []byte {
	t.Helper()
	return packed(t, tarOf(t, slices.Concat(leastBackup, more)...))
}

func TestRestoreRefusesABadFileBeforeItWritesAnything(t *testing.T) {
	_, err := verify(t.Context(), bytes.NewReader(leastWith(t)))
	must(t, err)
	for _, test := range []struct {
		says   string
		backup []byte
	}{
		{"not a file that", nil},
		{"not a file that", []byte(databaseMagic + "and so on")},
		{"not a file that", packed(t, tarOf(t, leastBackup[1:]...))},
		{"the release that wrote it", packed(t, tarOf(t, regular(formatMember, "2\n")))},
		{"lacks state/ironic.db", packed(t, tarOf(t, leastBackup[:4]...))},
		{"not one of SQLite", packed(t, tarOf(t, append(leastBackup[:4:4], regular("state/ironic.db", "text"))...))},
		{"damaged", append(leastWith(t), "more"...)},
		{"not a plain path", leastWith(t, regular("folder/../../escaped", "x"))},
		{"not a plain path", leastWith(t, regular("/escaped", "x"))},
		{"has no place", leastWith(t, regular("state/http/boot.ipxe", "x"))},
		{"not a regular file", leastWith(t, member{Header: tar.Header{Name: "folder/link", Typeflag: tar.TypeSymlink, Linkname: ".."}})},
		{"there twice", leastWith(t, leastBackup[4])},
		{"there twice", leastWith(t, regular("folder/secrets", "x"))},
		{"both a file and a directory", leastWith(t, regular("folder/.written.json/x", "x"))},
		{"over the limit of 16 MiB", leastWith(t, member{Header: tar.Header{Name: "folder/big", Size: maxFolderFileBytes + 1}})},
		{"over the limit", leastWith(t, member{Header: tar.Header{Name: "state/cache/big", Size: maxStateFileBytes + 1}})},
	} {
		site := emptySite(t)
		_, err := site.Restore(t.Context(), bytes.NewReader(test.backup), true)
		refused(t, err, test.says)
		if made, _ := os.ReadDir(filepath.Dir(site.Folder)); len(made) > 0 {
			t.Errorf("%s: it made %v", test.says, made)
		}
	}
}

func TestNoCutAndNoFlippedBitGoesUnnoticed(t *testing.T) {
	files := t.TempDir()
	var backup bytes.Buffer
	w, err := newArchiveWriter(&backup)
	must(t, err)
	for _, m := range leastBackup[1:] {
		must(t, errors.Join(os.MkdirAll(filepath.Dir(files+"/"+m.Name), 0o700), os.WriteFile(files+"/"+m.Name, []byte(m.content), 0o600)))
		must(t, w.add("", os.DirFS(files), m.Name))
	}
	must(t, w.close())
	read := func(backup []byte) (string, error) {
		var all strings.Builder
		err := readArchive(bytes.NewReader(backup), func(header *tar.Header, content io.Reader) error {
			fmt.Fprintln(&all, header.Name, header.Mode, header.ModTime)
			_, err := io.Copy(&all, content)
			return err
		})
		return all.String(), err
	}
	whole, err := read(backup.Bytes())
	must(t, err)
	for n := range backup.Len() {
		if _, err := read(backup.Bytes()[:n]); err == nil {
			t.Errorf("a cut at byte %d passed", n)
		}
		flipped := bytes.Clone(backup.Bytes())
		flipped[n] ^= 1 << (n % 8)
		// A few bits of a frame do not bear on its content.
		if got, err := read(flipped); err == nil && got != whole {
			t.Errorf("a flipped bit in byte %d passed", n)
		}
	}
}

func TestRestoreFollowsNoLinkOutOfItsTarget(t *testing.T) {
	site, outside := emptySite(t), t.TempDir()
	must(t, errors.Join(os.Mkdir(site.State, 0o700), os.Symlink(outside, filepath.Join(site.State, cacheDir))))
	old := siteWithNodes(t, withDHCP, 1)
	must(t, errors.Join(os.Mkdir(old.State+"/cache", 0o700), os.WriteFile(old.State+"/cache/image", nil, 0o600)))
	backup, _ := backupOf(t, old)
	_, err := site.Restore(t.Context(), bytes.NewReader(backup), false)
	refused(t, err, "escapes")
	if made, _ := os.ReadDir(outside); len(made) > 0 {
		t.Errorf("it made %v", made)
	}
}

func TestRestoreWaitsForIronicToBeStopped(t *testing.T) {
	programs := t.TempDir()
	must(t, os.WriteFile(programs+"/systemctl", []byte("#!/bin/sh\n[ \"$*\" = 'is-active --quiet ironic-bootstrap-ironic.service' ]\n"), 0o700)) //nolint:gosec // It must be executable.
	t.Setenv("PATH", programs)
	_, err := emptySite(t).Restore(t.Context(), bytes.NewReader(leastWith(t)), true)
	refused(t, err, "systemctl stop")
}

// FuzzBackupReader gives its input to the reader both as a backup and as a backup's tar, which a checksum would otherwise hide.
func FuzzBackupReader(f *testing.F) {
	f.Add(leastWith(f))
	f.Add(tarOf(f, append(leastBackup[:5:5], regular("state/cache/images/"+strings.Repeat("é", 80), "x"))...))
	f.Fuzz(func(t *testing.T, input []byte) {
		visit := func(header *tar.Header, content io.Reader) error {
			_, name, _ := strings.Cut(header.Name, "/")
			if !filepath.IsLocal(name) || header.Typeflag != tar.TypeReg {
				t.Errorf("%q was let through", header.Name)
			}
			_, err := io.Copy(io.Discard, content)
			return err
		}
		_, _ = readArchive(bytes.NewReader(input), visit), readMembers(bytes.NewReader(input), visit)
	})
}
