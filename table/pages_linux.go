package table

import "golang.org/x/sys/unix"

func adviseHugePages(memory []byte) {
	if len(memory) >= 4<<20 {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
	}
}
