package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A fileFormat is named by its extension. The slower ones get fewer values.
type fileFormat struct {
	extension string
	values    int
	readOnly  bool
	line      func(k int) string // makes the file, if pandas does not know the format
}

func (f fileFormat) String() string { return f.extension }

var allFormats = []fileFormat{
	{extension: "csv", values: 6e6},
	{extension: "tsv", values: 6e6},
	{extension: "csv.gz", values: 1.5e6},
	{extension: "csv.zst", values: 3e6},
	{extension: "jsonl", values: 3e6},
	{extension: "parquet", values: 24e6},
	{extension: "xlsx", values: 3e5},
	{extension: "npy", values: 24e6, readOnly: true},
	{extension: "fasta", values: 3e6, readOnly: true, line: fastaLine},
	{extension: "conllu", values: 3e6, readOnly: true, line: conlluLine},
	{extension: "words", values: 3e5, readOnly: true, line: sentenceLine},
	{extension: "characters", values: 3e5, readOnly: true, line: sentenceLine},
}

func fastaLine(k int) string {
	if k%10_000 == 0 {
		return fmt.Sprint(">record", k)
	}
	return strings.Repeat("ACGGTCA", 11)[k%7:][:70]
}

func conlluLine(k int) string {
	if k%20 == 19 {
		return ""
	}
	return fmt.Sprintf("%d\tword%d\tword\tNOUN\tNN\tNumber=Sing\t1\tobj\t_\t_", k%20+1, k*k%9973)
}

func sentenceLine(k int) (line string) {
	for position := range 20 {
		line += fmt.Sprint("word", (k+position*position)%9973, " ")
	}
	return line
}

func files() error {
	fmt.Print("Each job is a process of its own, whose peak memory includes the table. Speeds are of the file that is read.\n\n")
	printHeader([]string{"Format", "Columns", "Job"}, "MB", "MB/s", "pandas", "Ratio", "Peak MiB", "pandas")
	for _, f := range *formats {
		for _, columns := range []int{1, 200} {
			if f.line != nil && columns > 1 || f.line == nil && !slices.Contains(*peers, hmmlearn) {
				continue
			}
			if err := f.measure(columns); err != nil {
				return fmt.Errorf("%s: %w", f, err)
			}
		}
	}
	return nil
}

func (f fileFormat) make(path string, columns int) error {
	rows := cmp.Or(*fixedRows/columns, f.values/max(columns, 3))
	if f.line == nil {
		_, _, err := runPython("make", path, strconv.Itoa(rows), strconv.Itoa(columns))
		return err
	}
	var text []byte
	for k := range rows {
		text = append(append(text, f.line(k)...), '\n')
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// measure times reading and writing. Both sides must see the same numbers, and so must pandas in what we write.
func (f fileFormat) measure(columns int) error {
	input, output := filepath.Join(scratch, "in."+f.extension), filepath.Join(scratch, "out."+f.extension)
	defer os.Remove(input)
	if err := f.make(input, columns); err != nil {
		return err
	}
	info, err := os.Stat(input)
	if err != nil {
		return err
	}
	for _, paths := range [][]string{{input}, {input, output}} {
		if f.readOnly && len(paths) > 1 {
			break
		}
		ours, theirs := &fileJob{run: runOurs, paths: paths}, &fileJob{run: runPandas, paths: paths}
		runners := []runner{{run: theirs.time, minor: f.extension == "xlsx"}, {run: ours.time}}
		if f.line != nil {
			runners = runners[1:]
		}
		times, err := race(runners...)
		if err == nil && len(paths) > 1 {
			err = f.checkOutput(ours, output)
		}
		if err = cmp.Or(err, ours.agrees(theirs)); err != nil {
			return err
		}
		megabytes, seconds := float64(info.Size())/1e6, times[len(times)-1]
		cells := []string{f.extension, f.width(columns), []string{"read", "write"}[len(paths)-1], figure(megabytes), figure(megabytes / seconds), "-", "-", ours.peakMiB(), "-"}
		if f.line == nil {
			cells[5], cells[6], cells[8] = figure(megabytes/times[0]), figure(times[0]/seconds)+"x", theirs.peakMiB()
		}
		printRow(cells...)
	}
	return nil
}

func (f fileFormat) width(columns int) string {
	if columns == 1 && !f.readOnly {
		return "3"
	}
	return strconv.Itoa(columns)
}

func (f fileFormat) checkOutput(ours *fileJob, output string) error {
	defer os.Remove(output)
	again := &fileJob{run: runPandas, paths: []string{output}}
	_, err := ours.time() // pandas may have been the last to write
	if err == nil {
		_, err = again.time()
	}
	return cmp.Or(err, ours.agrees(again))
}

// A fileJob reads the first of its paths, and writes the second if there is one.
type fileJob struct {
	run   func(paths ...string) (string, int64, error)
	paths []string
	rows  int
	sum   float64
	peak  int64
}

func (j *fileJob) time() (seconds float64, err error) {
	for _, output := range j.paths[1:] {
		os.Remove(output) // which takes time too
	}
	report, peak, err := j.run(j.paths...)
	if j.peak = max(j.peak, peak); err == nil {
		_, err = fmt.Sscan(report, &seconds, &j.rows, &j.sum)
	}
	return seconds, err
}

func (j *fileJob) peakMiB() string { return figure(float64(j.peak) / (1 << 20)) }

func (j *fileJob) agrees(other *fileJob) error {
	if other.rows > 0 && (j.rows != other.rows || !(math.Abs(j.sum-other.sum) < 1e-6)) {
		return fmt.Errorf("we have %d rows that sum to %v, and pandas %d that sum to %v", j.rows, j.sum, other.rows, other.sum)
	}
	return nil
}

func runPandas(paths ...string) (string, int64, error) {
	return runPython(append([]string{"time"}, paths...)...)
}

func runPython(arguments ...string) (string, int64, error) {
	command, err := pythonCommand("files_peer.py", arguments...)
	if err != nil {
		return "", 0, err
	}
	return outputAndPeak(command)
}

func runOurs(paths ...string) (string, int64, error) {
	self, err := os.Executable()
	if err != nil {
		return "", 0, err
	}
	command := exec.Command(self, append([]string{fileWorker}, paths...)...)
	command.Stderr = os.Stderr
	return outputAndPeak(command)
}

func outputAndPeak(command *exec.Cmd) (string, int64, error) {
	if err := forgetPeakMemory(); err != nil {
		return "", 0, err
	}
	output, err := command.Output()
	if err != nil {
		return "", 0, err
	}
	return string(output), peakMemory(command.ProcessState), nil
}
