package bootstrap

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/metalseed/terraform-provider-ironic/internal/marker"
)

const (
	// python is Ironic's own, so its SQLite is the one that writes the database.
	python = "/usr/bin/python3"

	openDatabase = `
import pathlib, sqlite3, sys
sys.tracebacklimit = 0
database = sqlite3.connect(pathlib.Path(sys.argv[1]).absolute().as_uri() + "?mode=rw", uri=True, timeout=60)
`
	// copyScript goes through SQLite, because the file alone may be half written, and lacks what is in its write-ahead log.
	copyScript = openDatabase + `
copy = sqlite3.connect(sys.argv[2])
database.backup(copy)
copy.execute("pragma journal_mode=delete").fetchall()
verdict = copy.execute("pragma integrity_check").fetchone()[0]
if verdict != "ok":
    sys.exit("it is damaged: " + verdict)
print(copy.execute("select count(*) from nodes").fetchone()[0])
`
	countScript = openDatabase + `print(database.execute("select count(*) from nodes").fetchone()[0])`
	// settleScript keeps Ironic from acting on a past that the hosts have since left.
	//
	// Ironic would fail the work that was under way, and give the node a new provision_updated_at. The provider tells a
	// restored record by that time, so it would hold a running host as failed. Here the work ends at its old time.
	// A deploy ends in "available", from which a host can be adopted or written without a cleaning.
	// A node that is not deployed loses the provider's unfinished deployment, whose marker would stop that adoption.
	//
	// Ironic would also turn off a running host that it remembers as off. With no power state, it takes the BMC's.
	settleScript = openDatabase + `
with database:
    for end, under_way in {
        "enroll": ["verifying"],
        "inspect failed": ["inspecting", "inspect wait"],
        "clean failed": ["cleaning", "clean wait", "deleting"],
        "available": ["deploying", "wait call-back"],
        "adopt failed": ["adopting"],
        "service failed": ["servicing", "service wait"],
        "rescue failed": ["rescuing", "rescue wait"],
        "unrescue failed": ["unrescuing"],
    }.items():
        database.executemany("""update nodes set provision_state = ?, last_error = ?, target_provision_state = null,
            reservation = null, deploy_step = '{}', clean_step = '{}' where provision_state = ?""",
            [(end, 'Restored from a backup that was taken in the state "%s"' % state, state) for state in under_way])
    database.execute("""update nodes set instance_info = '{}', instance_uuid = iif(allocation_id is null, null, instance_uuid)
        where provision_state in ('available', 'manageable', 'clean failed') and json_extract(instance_info, '$.` + marker.Key + `') is not null""")
    database.execute("update nodes set power_state = null where power_state = 'power off'")
print(database.execute("select count(*) from nodes").fetchone()[0])
`

	databaseMagic = "SQLite format 3\x00"
)

// copyDatabase writes the database as it is at one moment, even while Ironic changes it.
func copyDatabase(ctx context.Context, from, to string) (nodes int, err error) {
	return runForCount(ctx, copyScript, from, to)
}

// settleDatabase prepares a copy for the Ironic that will start on it.
func settleDatabase(ctx context.Context, database string) error {
	_, err := runForCount(ctx, settleScript, database)
	return err
}

func countNodes(ctx context.Context, database string) (int, error) {
	return runForCount(ctx, countScript, database)
}

func runForCount(ctx context.Context, script string, paths ...string) (int, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, python, append([]string{"-I", "-c", script}, paths...)...) //nolint:gosec // The paths are arguments, and not part of the script.
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("reading %s: %s (%w)", paths[0], strings.TrimSpace(complaint.String()), err)
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}
