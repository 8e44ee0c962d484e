//go:build unix

package imagecache

import "golang.org/x/sys/unix"

func diskSpace(dir string) (free, total uint64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(dir, &disk)
	return uint64(disk.Bavail) * uint64(disk.Bsize), uint64(disk.Blocks) * uint64(disk.Bsize), err //nolint:gosec,unconvert // The types differ by system, and none is negative.
}
