//go:build unix

package kernel

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guarded returns n zeros that end at, or else start after, a page that faults when it is touched.
func guarded[T any](t *testing.T, n int, atEnd bool) []T {
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	usable := (size/page + 1) * page
	memory, err := unix.Mmap(-1, 0, usable+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(memory[page:page+usable], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	start := page
	if atEnd {
		start += usable - size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), n)
}
