package realironic

import (
	"context"
	"fmt"
)

const storeInventory = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=60) as db:
    db.execute("INSERT INTO node_inventory (version, node_id, inventory_data, plugin_data) "
               "SELECT '1.0', id, ?, '{}' FROM nodes WHERE uuid = ?", sys.argv[2:])
`

// StoreInventory writes a node's inventory into the database, because no agent runs to report one.
func (s *Server) StoreInventory(ctx context.Context, nodeUUID, inventoryJSON string) error {
	if out, err := pythonCommand(ctx, "-c", storeInventory, s.path(databaseFile), inventoryJSON, nodeUUID).CombinedOutput(); err != nil {
		return fmt.Errorf("storing an inventory: %w\n%s", err, out)
	}
	return nil
}
