package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

const dataHelp = `

DATA is one or more files, or - for standard input: delimited text, JSON Lines,
Parquet, xlsx, npy, FASTA or CoNLL-U, plain or compressed with gzip or zstd.
Each file starts a new sequence.`

// dataFlags are the flags of a command that reads data.
type dataFlags struct {
	command *cobra.Command
	obs     string
	shaping
}

// register adds the flags to a command that has so many arguments before DATA.
func (d *dataFlags) register(cmd *cobra.Command, before int) {
	d.command = cmd
	cmd.Long += dataHelp
	cmd.Flags().StringVar(&d.obs, "obs", "", "take this `list` as the data, such as red,white,red")
	d.shaping.register(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < before {
			return fmt.Errorf("%s is missing", strings.Fields(cmd.Use)[1])
		}
		return cmp.Or(checkStandardInput(args), d.check(args[before:]))
	}
}

func (d *dataFlags) check(paths []string) error {
	typed := d.command.Flags().Changed("obs")
	switch {
	case typed && len(paths) > 0:
		return errors.New("give either DATA or --obs, not both; put no spaces in the list")
	case !typed && len(paths) == 0:
		return errors.New("DATA is missing: give a file, - for standard input, or --obs")
	}
	return d.shaping.settle()
}

func checkStandardInput(paths []string) error {
	if first := slices.Index(paths, "-"); first >= 0 && slices.Contains(paths[first+1:], "-") {
		return usagef("standard input can be read only once")
	}
	return nil
}

func checkChoice(flag, given string, choices ...string) error {
	if last := len(choices) - 1; !slices.Contains(choices, given) {
		return fmt.Errorf("--%s is %s or %s, not %q", flag, strings.Join(choices[:last], ", "), choices[last], given)
	}
	return nil
}

func (d *dataFlags) sources(a *app, paths []string) []table.Source {
	if len(paths) == 0 {
		return []table.Source{table.List("--obs", d.obs)}
	}
	sources := make([]table.Source, len(paths))
	for k, path := range paths {
		if sources[k] = table.FileOf(path, func() (*os.File, error) { return a.open(path) }); path == "-" {
			sources[k] = table.Stream("standard input", os.Stdin)
		}
	}
	return sources
}

func (a *app) open(path string) (*os.File, error) {
	if a.worker != nil {
		return a.worker.Open(path)
	}
	return os.Open(path)
}

// readOnce reports whether a path may be a pipe.
func (a *app) readOnce(path string) bool {
	if a.worker != nil {
		return false
	}
	info, err := os.Stat(path)
	return path == "-" || err != nil || !info.Mode().IsRegular()
}

// options says how to read data for a model file, which may be nil.
func (d *dataFlags) options(a *app, file *modelfile.File) table.Options {
	o := d.given
	o.Memory, o.Warn = a.halfMemory(), a.warnOfReading
	o.KeepOrder = d.command.Flags().Changed("time")
	if a.part != nil {
		o.AmongOthers, o.SequencesBefore = a.part.AmongOthers, a.part.SequencesBefore
	}
	if file != nil {
		o.Fields = file.Model.Fields()
		if !d.command.Flags().Changed("sequence") {
			o.Sequence, o.SequenceOptional = file.Sequence, true
		}
		if !d.command.Flags().Changed("missing") {
			o.Missing = file.Missing
		}
	}
	return o
}

// inferenceFlags are the flags of a command that takes MODEL DATA.
type inferenceFlags struct {
	dataFlags
	json bool
}

func (f *inferenceFlags) register(a *app, cmd *cobra.Command) *cobra.Command {
	f.dataFlags.register(cmd, 1)
	checkData := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return cmp.Or(checkData(cmd, args), a.output.checkFormat(f.json))
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "write JSON Lines, an object for each sequence, and not a table")
	return cmd
}

// readAll reads the model and all of the data, with the input's cells if they are to be written.
func (d *dataFlags) readAll(ctx context.Context, a *app, args []string, keepCells bool) (*modelfile.File, *table.Table, error) {
	file, err := a.readModel(args[0])
	if err != nil {
		return nil, nil, err
	}
	o := d.options(a, file)
	o.KeepCells = keepCells
	t, err := table.Read(ctx, o, d.sources(a, args[1:])...)
	a.part.count(t)
	return file, t, err
}

// readGiven reads the columns that a model depends on, and does not explain.
func (a *app) readGiven(ctx context.Context, file *modelfile.File, path string) (*table.Table, error) {
	o := table.Options{Sequence: file.Sequence, SequenceOptional: true, Missing: file.Missing, Memory: a.halfMemory(), Warn: a.warnOfReading}
	if o.Fields = slices.DeleteFunc(file.Model.Fields(), func(f hmm.Field) bool { return !f.Given }); len(o.Fields) == 0 {
		return nil, usagef("the model has no regressor or covariate for --given to supply")
	}
	if err := a.output.spare([]string{path}); err != nil {
		return nil, err
	}
	return table.Read(ctx, o, table.File(path))
}

var errNoModel = errors.New("MODEL is missing")

func onlyModel(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errNoModel
	}
	return cobra.ExactArgs(1)(cmd, args)
}

func (a *app) readModel(path string) (*modelfile.File, error) {
	file, err := a.parseModel(path)
	if err == nil {
		return file, nil
	} else if path == "-" {
		path = "standard input"
	}
	return nil, fmt.Errorf("%s: %w", path, message.WithoutPath(err))
}

func (a *app) parseModel(path string) (_ *modelfile.File, err error) {
	bounded := &boundedReader{limit: a.memory / modelGrowth}
	if a.worker != nil {
		bounded.Reader = bytes.NewReader(a.worker.Job.Models[path])
		return modelfile.Read(bounded)
	}
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if bounded.Reader = file; a.modelTexts != nil {
		var text bytes.Buffer
		bounded.Reader = io.TeeReader(file, &text)
		defer func() { a.modelTexts[path] = text.Bytes() }()
	}
	return modelfile.Read(fileThrough{file, bounded})
}

// fileThrough is a file that is read through something else. It still tells its size, by which a huge one is refused unread.
type fileThrough struct {
	fs.File
	reader io.Reader
}

func (f fileThrough) Read(p []byte) (int, error) { return f.reader.Read(p) }
