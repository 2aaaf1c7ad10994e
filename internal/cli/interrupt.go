package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/modelfile"
)

// An interruption lets work that has something to save outlive the first signal.
type interruption struct {
	interrupted context.Context
	awaited     atomic.Bool
}

// interruptible returns a context that a signal ends. The process then waits for the work.
func (i *interruption) interruptible() context.Context {
	i.awaited.Store(true)
	return i.interrupted
}

// saveInterrupted saves a model to a file that is not there yet: -o if it can, or else one named after it.
func (f *fitting) saveInterrupted(file *modelfile.File) error {
	file.Fit.Converged = false
	file.Fit.Warnings = append(file.Fit.Warnings, "training was interrupted; go on from this model")
	stem, tries := "model", 1
	if f.output.target != "" {
		stem, tries = strings.TrimSuffix(f.output.path, filepath.Ext(f.output.path)), 0
	}
	for ; ; tries++ {
		name := fmt.Sprintf("%s.interrupted-%d.json", stem, tries)
		if tries == 0 {
			name = f.output.path
		}
		switch err := writeNew(name, file); {
		case err == nil:
			note("interrupted; the best model so far is saved, and --from %s%s goes on from it", shellWord(name), f.rulesToRepeat())
			return context.Canceled
		case !errors.Is(err, fs.ErrExist):
			return fmt.Errorf("interrupted, and cannot write %s: %w", name, message.WithoutPath(err))
		}
	}
}

// rulesToRepeat names the flags that a model file does not remember.
func (f *fitting) rulesToRepeat() string {
	given := slices.DeleteFunc([]string{"share", "freeze", "prior", "prior-model"}, func(flag string) bool { return !f.command.Flags().Changed(flag) })
	if len(given) == 0 {
		return ""
	}
	return ", with the same --" + strings.Join(given, " and --") + ","
}

func writeNew(name string, file *modelfile.File) error {
	w, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(modelfile.Write(w, file), w.Close()); err != nil {
		os.Remove(name)
	}
	return err
}
