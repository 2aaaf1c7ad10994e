package cli

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/table"
)

// output is where results go. A regular file is written under a temporary name and then renamed,
// so that it is either whole or as it was. Its writer keeps the first error for commit.
type output struct {
	*bufio.Writer
	table  *table.Writer // if the result is one
	path   string        // as the user gave it
	file   *os.File
	unsent int    // bytes written since the disk was last set to work
	target string // what the temporary file will replace

	mutex     sync.Mutex // a signal may discard at any time
	temporary string
	discarded bool
}

// open prepares the output, so that a bad path fails before any long work.
func (o *output) open(inputs []string) (err error) {
	o.Writer = bufio.NewWriterSize(fileWriter{o}, 64<<10)
	if o.path == "" || o.path == "-" {
		o.path, o.file = "standard output", os.Stdout
		return nil
	}
	existing, err := os.Stat(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		return o.failed(o.createTemporary(nil))
	}
	if err != nil {
		return o.failed(err)
	}
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := standard.Stat(); err == nil && os.SameFile(info, existing) {
			o.file = standard
			return nil
		}
	}
	if err := o.spare(inputs); err != nil {
		return err
	}
	// A rename would not heed the file's permissions, so open it even if only to close it.
	if o.file, err = os.OpenFile(o.path, os.O_WRONLY, 0); err != nil || !existing.Mode().IsRegular() {
		return o.failed(err)
	}
	o.file.Close()
	return o.failed(o.createTemporary(existing))
}

// spare refuses to replace any of these files.
func (o *output) spare(inputs []string) error {
	if existing, err := os.Stat(o.path); err == nil && existing.Mode().IsRegular() && isInput(existing, inputs) {
		return usagef("-o %s would replace an input", o.path)
	}
	return nil
}

func isInput(file fs.FileInfo, inputs []string) bool {
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, file) {
			return true
		}
	}
	return false
}

func (o *output) createTemporary(existing fs.FileInfo) (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.discarded {
		return fs.ErrClosed
	}
	o.target = followLinks(o.path)
	folder, _ := filepath.Split(o.target)
	name, permissions := folder+".hmm-"+rand.Text(), fs.FileMode(0o666)
	if existing != nil {
		permissions = existing.Mode().Perm()
	}
	if o.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions); err != nil {
		return err
	}
	o.temporary = name
	if existing != nil {
		_ = o.file.Chmod(permissions) // undoes the umask, on file systems that have permissions
	}
	return nil
}

// followLinks returns the path that a symbolic link leads to, even if no file is there yet.
func followLinks(path string) string {
	for range 255 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path)
			target = folder + target // Join would resolve ".." without regard to links
		}
		path = target
	}
	return path
}

// finish writes all that is waiting.
func (o *output) finish() error {
	if rows := o.table; rows != nil {
		o.table = nil
		if err := rows.Close(); err != nil {
			return err
		}
	}
	return o.Flush()
}

// commit completes the output. To call it again does nothing.
func (o *output) commit() error {
	if err := o.finish(); err != nil || o.target == "" {
		return err
	}
	if err := o.file.Sync(); err != nil {
		return o.failed(err)
	}
	if err := o.file.Close(); err != nil {
		return o.failed(err)
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := os.Rename(o.temporary, o.target); err != nil {
		return o.failed(err)
	}
	o.temporary, o.target = "", ""
	return nil
}

// discard removes what was not committed.
func (o *output) discard() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.temporary != "" && os.Remove(o.temporary) != nil {
		o.file.Close() // Windows removes no open file
		os.Remove(o.temporary)
	}
	o.temporary, o.discarded = "", true
}

// failed names the user's path in an error, and not the temporary one.
func (o *output) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", o.path, message.WithoutPath(err))
}

// A fileWriter must not embed the output, or the output's buffer would find its own WriteString here.
type fileWriter struct{ of *output }

func (w fileWriter) Write(p []byte) (int, error) {
	o := w.of
	n, err := o.file.Write(p)
	if o.unsent += n; o.unsent >= 8<<20 && o.target != "" {
		startWriteback(o.file) // so that commit has little left to wait for
		o.unsent = 0
	}
	return n, o.failed(err)
}
