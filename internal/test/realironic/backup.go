package realironic

import (
	"context"
	"fmt"
	"path/filepath"
)

// backUp goes through SQLite, because the file alone lacks what is still in its write-ahead log.
const backUp = `
import sqlite3, sys
sqlite3.connect(sys.argv[1], timeout=60).backup(sqlite3.connect(sys.argv[2]))
`

// BackUp copies the database into dir, where Start will find it.
func (s *Server) BackUp(ctx context.Context, dir string) error {
	if out, err := pythonCommand(ctx, "-c", backUp, s.path(databaseFile), filepath.Join(dir, databaseFile)).CombinedOutput(); err != nil {
		return fmt.Errorf("backing up the database: %w\n%s", err, out)
	}
	return nil
}
