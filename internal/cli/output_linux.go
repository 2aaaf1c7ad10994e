package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback asks for the file to go to disk, and does not wait. Sync reports any failure.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
