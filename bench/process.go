package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm/modelfile"
)

// A program decodes a CSV file as a process of its own.
type program struct {
	name    string
	command func(model, input, output string) (*exec.Cmd, error)
	memory  int64 // the peak in bytes, or 0 if it is not known
}

func process() error {
	model, input := filepath.Join(scratch, "model.json"), filepath.Join(scratch, "input.csv")
	rows := cmp.Or(*fixedRows, 10_000_000)
	if err := writeInputs(model, input, rows); err != nil {
		return err
	}
	binary := filepath.Join(scratch, "hmm")
	if _, err := goCommand("build", "-o", binary, "github.com/trellis-go/hmm/cmd/hmm"); err != nil {
		return err
	}
	programs := []*program{{name: "hmm", command: func(model, input, output string) (*exec.Cmd, error) {
		return exec.Command(binary, "decode", model, input, "-o", output), nil
	}}}
	if slices.Contains(*peers, hmmlearn) {
		programs = append(programs, &program{name: "pandas with hmmlearn", command: func(model, input, output string) (*exec.Cmd, error) {
			return pythonCommand("decode_csv.py", model, input, output)
		}})
	}

	var runners []runner
	for _, p := range programs {
		runners = append(runners, runner{minor: p != programs[0], run: func() (float64, error) { return p.run(model, input) }})
	}
	times, err := race(runners...)
	if err != nil {
		return err
	}
	for _, p := range programs[1:] {
		if err := compareLastCells(programs[0].output(), p.output()); err != nil {
			return err
		}
	}
	fmt.Printf("A CSV of %d rows, a time index and one Gaussian column, decoded with 4 states.\n\n", rows)
	printHeader([]string{"Program"}, "Seconds", "Peak MiB")
	for k, p := range programs {
		seconds, memory := figure(times[k]/1e9), figure(float64(p.memory)/(1<<20))
		if k > 0 {
			seconds += fmt.Sprintf(" (%.1fx)", times[k]/times[0])
			memory += fmt.Sprintf(" (%.1fx)", float64(p.memory)/float64(programs[0].memory))
		}
		if p.memory == 0 {
			memory = "not measured"
		}
		printRow(p.name, seconds, memory)
	}
	return nil
}

func (p *program) output() string { return filepath.Join(scratch, p.name+".csv") }

func (p *program) run(model, input string) (float64, error) {
	command, err := p.command(model, input, p.output())
	if err != nil {
		return 0, err
	}
	var messages bytes.Buffer
	command.Stderr = &messages // on a terminal the command would draw its progress
	// Replacing the last run's file takes time too.
	if err := errors.Join(os.RemoveAll(p.output()), forgetPeakMemory()); err != nil {
		return 0, err
	}
	took, err := clock(1, command.Run)
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", p.name, err, &messages)
	}
	p.memory = max(p.memory, peakMemory(command.ProcessState))
	return took, nil
}

func writeInputs(modelPath, csvPath string, rows int) error {
	w, err := recipe{family: gaussian, shape: long, states: 4, rows: rows}.draw()
	if err != nil {
		return err
	}
	model, err := w.model()
	if err != nil {
		return err
	}
	var modelText bytes.Buffer
	if err := modelfile.Write(&modelText, &modelfile.File{Model: model}); err != nil {
		return err
	}
	csv := fmt.Appendf(nil, "time,%s\n", columnName(0))
	for t, x := range w.numbers[0] {
		csv = append(strconv.AppendInt(csv, int64(t), 10), ',')
		csv = append(strconv.AppendFloat(csv, x, 'f', 6, 64), '\n')
	}
	return errors.Join(os.WriteFile(modelPath, modelText.Bytes(), 0o666), os.WriteFile(csvPath, csv, 0o666))
}

// compareLastCells leaves out the other cells, which pandas spells anew.
func compareLastCells(ourPath, theirPath string) error {
	ours, ourErr := lastCells(ourPath)
	theirs, theirErr := lastCells(theirPath)
	if err := errors.Join(ourErr, theirErr); err != nil || bytes.Equal(ours, theirs) {
		return err
	}
	return errors.New("the decoded states differ")
}

// lastCells returns the last cell of each line, each after a comma.
func lastCells(path string) (cells []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		line := lines.Bytes()
		cells = append(cells, line[max(bytes.LastIndexByte(line, ','), 0):]...)
	}
	return cells, lines.Err()
}

// goCommand runs the go command, and returns what it prints.
func goCommand(arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", arguments[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}
