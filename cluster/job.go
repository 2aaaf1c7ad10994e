package cluster

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trellis-go/hmm/internal/cli"
	"github.com/trellis-go/hmm/internal/message"
)

// A job is what the client asks for. Its name is a hash of this, so the same command finds it again.
type job struct {
	cli.Job
	Files map[string]stamp // of the data, by the names that the user gave
}

// A stamp is a file as it was when the job began.
type stamp struct {
	Path           string // in the shared folder, with slashes
	Size, Modified int64
}

func stampOf(path string, info fs.FileInfo) stamp {
	return stamp{path, info.Size(), info.ModTime().UnixNano()}
}

func newJob(command *cli.Job, shared string) (*job, error) {
	j := &job{Job: *command, Files: map[string]stamp{}}
	top, err := realPath(shared)
	if err != nil {
		return nil, fmt.Errorf("--folder %s: %w", shared, message.WithoutPath(err))
	}
	for _, name := range j.Data {
		if j.Files[name], err = find(top, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, message.WithoutPath(err))
		}
	}
	return j, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func find(top, name string) (stamp, error) {
	info, err := os.Stat(name)
	if err != nil {
		return stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return stamp{}, fmt.Errorf("is not a plain file, and the workers can read no other")
	}
	path, err := realPath(name)
	if err != nil {
		return stamp{}, err
	}
	if path, err = filepath.Rel(top, path); err != nil || !filepath.IsLocal(path) {
		return stamp{}, fmt.Errorf("is outside %s, the folder that the workers share; name that with --folder", top)
	}
	return stampOf(filepath.ToSlash(path), info), nil
}

// mostLots keeps a pass well below Temporal's limit of 2,000 activities at once.
const mostLots = 512

// lots returns into how many the files are dealt. A lot is adjacent files, and the least that a worker is given.
func (j *job) lots() int {
	if j.Undivided {
		return 1
	}
	return min(len(j.Data), mostLots)
}

// A unit is the files from First up to End, which get one reply. It is in the lot of its first.
type unit struct{ Index, First, End int }

func (j *job) lotOf(u unit) int { return u.First * j.lots() / len(j.Data) }

// unitsEnding returns those that end so.
func unitsEnding(ends []int) (units []unit) {
	first := 0
	for k, end := range ends {
		units, first = append(units, unit{k, first, end}), end
	}
	return units
}

// files returns a unit for each, or one for all if the job cannot be divided.
func (j *job) files() (units []unit) {
	if j.Undivided {
		return []unit{{0, 0, len(j.Data)}}
	}
	for k := range j.Data {
		units = append(units, unit{k, k, k + 1})
	}
	return units
}
