package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/modelfile"
)

// A folder has a model for each class.
type folder string

const modelExtension = ".json"

func (f folder) path(stem string) string {
	return string(f) + string(filepath.Separator) + stem + modelExtension
}

// stems lists the models, but for hidden files.
func (f folder) stems() (stems []string, _ error) {
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of models %s: %w", f, message.WithoutPath(err))
	}
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), modelExtension); ok && !entry.IsDir() && entry.Name()[0] != '.' {
			stems = append(stems, stem)
		}
	}
	return stems, nil
}

// stemOf returns a class's file name, in which % and two hex digits stand for a byte that is not safe there.
// A strict one has no capital or accented letter, and so differs from all others on any file system.
func stemOf(class string, strict bool) string {
	const longest, kept = 200, 100
	var escaped strings.Builder
	for at, r := range class {
		unsafe := !unicode.IsPrint(r) || strings.ContainsRune(`/\:*?"<>|%`, r) || at == 0 && (r == '.' || isDevice(class))
		mayFold := r >= unicode.MaxASCII || unicode.IsUpper(r)
		if !unsafe && !(strict && (at == 0 || mayFold)) {
			escaped.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	if stem := escaped.String(); len(stem) <= longest {
		return stem
	}
	hash := sha256.Sum256([]byte(class))
	return fmt.Sprintf("%s%%~%x", strings.ToValidUTF8(escaped.String()[:kept], ""), hash[:16])
}

// isDevice knows such names as NUL on Windows.
func isDevice(class string) bool {
	return !strings.ContainsAny(class, `/\:`) && !filepath.IsLocal(class+modelExtension)
}

// check finds a folder that cannot be written, before any long work.
func (f folder) check() error {
	if _, err := os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(string(f), 0o777); err != nil {
			return f.failed(err)
		}
		return f.failed(os.Remove(string(f)))
	}
	staging, err := f.stage()
	if err != nil {
		return err
	}
	return f.failed(os.Remove(string(staging)))
}

func (f folder) stage() (folder, error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return "", f.failed(err)
	}
	name, err := os.MkdirTemp(string(f), ".hmm-")
	return folder(name), f.failed(err)
}

// write replaces no model until all are written, and never an input. It returns their stems.
func (f folder) write(files []*modelfile.File, inputs []string) (stems []string, _ error) {
	staging, err := f.stage()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(string(staging))
	for _, file := range files {
		stem := stemOf(file.Class, false)
		if err = writeNew(staging.path(stem), file); errors.Is(err, fs.ErrExist) { // the file system takes two names for one
			stem = stemOf(file.Class, true)
			err = writeNew(staging.path(stem), file)
		}
		if err != nil {
			return nil, f.failed(err)
		}
		if existing, err := os.Stat(f.path(stem)); err == nil && (existing.IsDir() || isInput(existing, inputs)) {
			return nil, fmt.Errorf("%s would replace an input or a folder", f.path(stem))
		}
		stems = append(stems, stem)
	}
	for _, stem := range stems {
		if existing, err := os.Stat(f.path(stem)); err == nil {
			_ = os.Chmod(staging.path(stem), existing.Mode().Perm()) // on file systems that have permissions
		}
		if err := os.Rename(staging.path(stem), f.path(stem)); err != nil {
			return nil, f.failed(err)
		}
	}
	return stems, nil
}

// warnOfOthers names the models that classify will find beside these.
func (f folder) warnOfOthers(stems []string, warn func(string)) error {
	all, err := f.stems()
	stems = slices.Sorted(slices.Values(stems))
	if others := slices.DeleteFunc(all, func(stem string) bool { _, ours := slices.BinarySearch(stems, stem); return ours }); len(others) > 0 {
		warn(fmt.Sprintf("%s also has %s that this fit did not write, and that classify will use: %s", f, count(len(others), "model"), listed(others)))
	}
	return err
}

func (f folder) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write in the folder %s: %w", f, message.WithoutPath(err))
}
