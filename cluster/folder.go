package cluster

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/trellis-go/hmm/internal/cli"
	"github.com/trellis-go/hmm/internal/message"
)

// jobsFolder is in the shared one, and has a folder for each job. That has:
//
//	job           what the client asks for
//	KEY/request   a pass that is being made
//	KEY/LOT       the replies to it so far
//	KEY.replies   a pass that has been made
//	text-K-N      a part of the result, whose sequences are numbered from N+1
//	outcome       once all is done
const jobsFolder = ".hmm-jobs"

// A folder is that of a job. Nothing outside the shared folder can be reached through it, not even by a link.
type folder struct {
	shared *os.Root
	id     string
	*job
}

func hashOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// makeJobsFolder leaves it to its owner alone, since jobs have rows of the data.
func makeJobsFolder(shared *os.Root) error {
	if err := shared.Mkdir(jobsFolder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot write in %s: %w", shared.Name(), message.WithoutPath(err))
	}
	return nil
}

// createFolder leaves what an earlier run of the job has done.
func createFolder(shared *os.Root, j *job) (*folder, error) {
	text, err := marshal(j)
	if err != nil {
		return nil, err
	}
	f := &folder{shared, "hmm-" + hashOf(text), j}
	if err := makeJobsFolder(shared); err != nil {
		return nil, err
	}
	if err := shared.MkdirAll(f.path(""), 0o777); err != nil {
		return nil, err
	}
	return f, f.writeText("job", text)
}

func openFolder(shared *os.Root, id string) (*folder, error) {
	f := &folder{shared: shared, id: id}
	if err := f.read("job", &f.job); err != nil {
		host, _ := os.Hostname()
		return nil, fmt.Errorf("the worker on %s cannot read the job in %s, which must be the client's --folder: %w", host, shared.Name(), message.WithoutPath(err))
	}
	return f, nil
}

func (f *folder) path(name string) string { return path.Join(jobsFolder, f.id, name) }

func (f *folder) remove(name string) error { return f.shared.RemoveAll(f.path(name)) }

// write makes a file that is either whole or absent. A worker that was given up may still write the same.
func (f *folder) write(name string, fill func(io.Writer) error) error {
	temporary := f.path(name + "." + rand.Text())
	file, err := f.shared.Create(temporary)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	if err = fill(w); err == nil {
		err = errors.Join(w.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = f.shared.Rename(temporary, f.path(name))
	}
	if err != nil {
		f.shared.Remove(temporary)
	}
	return err
}

func (f *folder) writeText(name string, text []byte) error {
	return f.write(name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

func (f *folder) writeValue(name string, value any) error {
	return f.write(name, func(w io.Writer) error { return encode(w, value) })
}

func (f *folder) read(name string, value any) error {
	text, err := f.shared.ReadFile(f.path(name))
	if err != nil {
		return err
	}
	return unmarshal(text, value)
}

// open opens a file of the job's data.
func (f *folder) open(name string) (*os.File, error) { return f.shared.Open(f.Files[name].Path) }

// checkUnchanged goes by the files' sizes and times.
func (f *folder) checkUnchanged(names []string) error {
	for _, name := range names {
		switch info, err := f.shared.Stat(f.Files[name].Path); {
		case err != nil:
			return &cli.Fault{Message: fmt.Sprintf("%s: %v", name, message.WithoutPath(err))}
		case stampOf(f.Files[name].Path, info) != f.Files[name]:
			return &cli.Fault{Message: name + ": has changed since the job began"}
		}
	}
	return nil
}

// An outcome has the names of the files that hold the text.
type outcome struct {
	cli.Outcome
	Texts []string
}

type joinedText struct {
	*folder
	names []string
}

func (t joinedText) WriteTo(w io.Writer) (written int64, _ error) {
	for _, name := range t.names {
		file, err := t.shared.Open(t.path(name))
		if err != nil {
			return written, err
		}
		n, err := io.Copy(w, file)
		if written, err = written+n, errors.Join(err, file.Close()); err != nil {
			return written, err
		}
	}
	return written, nil
}
