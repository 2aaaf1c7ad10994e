//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const boxes = "../../examples/models/boxes.json"

func TestInterruptLeavesTheOutputAsItWas(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out.csv")
	if err := os.WriteFile(path, []byte("earlier"), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "hmm", "decode", boxes, "-", "-o", path)
	input := must(cmd.StdinPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so the command is reading by the time it is written.
	must(io.WriteString(input, strings.Repeat("red\n", 1<<19)))
	cmd.Process.Signal(os.Interrupt)
	cmd.Wait()
	status, files, content := cmd.ProcessState.String(), must(os.ReadDir(folder)), must(os.ReadFile(path))
	if status != "signal: interrupt" || len(files) != 1 || string(content) != "earlier" {
		t.Errorf("got the status %q, the files %v and the content %q", status, files, content)
	}
}

func TestInterruptSavesAFitAndReplacesNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out.json")
	for _, saved := range []string{"out.json", "out.interrupted-1.json", "out.interrupted-2.json"} {
		cmd := exec.CommandContext(t.Context(), "hmm", "fit", "-", "--from", boxes, "--method", "online", "-o", path)
		input, messages := must(cmd.StdinPipe()), new(bytes.Buffer)
		if cmd.Stderr = messages; cmd.Start() != nil {
			t.Fatal("the command did not start")
		}
		// The second load is read only once the first has been trained on. The pipe then stays open.
		must(io.WriteString(input, strings.Repeat("red\nwhite\n", 3<<18)))
		cmd.Process.Signal(os.Interrupt)
		cmd.Wait()
		saved = filepath.Join(folder, saved)
		if cmd.ProcessState.String() != "signal: interrupt" || !strings.Contains(messages.String(), saved) {
			t.Fatalf("got the status %q and %q", cmd.ProcessState, messages)
		}
		must(exec.Command("hmm", "fit", "--obs", "red,white", "--from", saved).Output())
	}
	if files := must(os.ReadDir(folder)); len(files) != 3 {
		t.Errorf("got the files %v", files)
	}
}

func TestModelTooLargeForMemoryIsRefused(t *testing.T) {
	cmd := exec.Command("hmm", "show", "/dev/stdin")
	cmd.Env = append(os.Environ(), "GOMEMLIMIT=16MiB")
	cmd.Stdin = strings.NewReader(`{"start": [` + strings.Repeat("0,", 1<<20))
	if got, _ := cmd.CombinedOutput(); !bytes.Contains(got, []byte("stdin: is too large: the memory limit allows a model file of 1 MiB")) {
		t.Errorf("got %q", got)
	}
}

func TestFilesThatExceedMemoryGiveTheSameModel(t *testing.T) {
	const files, rows = 32, 1 << 19 // 64 MiB once parsed
	args, random := []string{"fit", "--from", filepath.Join(t.TempDir(), "start.json"), "--max-iter", "2"}, rand.New(rand.NewPCG(1, 1))
	check(t, os.WriteFile(args[2], []byte(`{"start": [0.5, 0.5], "transitions": [[0.9, 0.1], [0.2, 0.8]], "emissions":
		[{"family": "categorical", "column": "symbol", "symbols": ["A", "C"], "probabilities": [[0.7, 0.3], [0.4, 0.6]]}]}`), 0o666))
	for k := range files {
		text := []byte(">record\n")
		for range rows {
			text = append(text, "AAC"[random.IntN(3)])
		}
		args = append(args, fmt.Sprint(args[2], k, ".fa"))
		check(t, os.WriteFile(args[len(args)-1], text, 0o666))
	}
	capped := exec.Command("hmm", args...)
	capped.Env = append(os.Environ(), "GOMEMLIMIT=16MiB")
	if got, want := must(capped.Output()), must(exec.Command("hmm", args...).Output()); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "hmm", "sample", boxes, "--length", "2000000000")
	var messages bytes.Buffer
	cmd.Stderr = &messages
	results := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	results.Close()
	if err := cmd.Wait(); err != nil || messages.Len() > 0 {
		t.Errorf("got %v and %q", err, &messages)
	}
}

func TestOutputKeepsLinksAndPermissions(t *testing.T) {
	folder := t.TempDir()
	link, target := filepath.Join(folder, "link"), filepath.Join(folder, "target")
	if err := os.Symlink("target", link); err != nil {
		t.Fatal(err)
	}
	must(exec.Command("hmm", "version", "-o", link).Output())
	if err := os.Chmod(target, 0o660); err != nil {
		t.Fatal(err)
	}
	must(exec.Command("hmm", "decode", boxes, "--obs", "red", "-o", link).Output())
	content, mode := must(os.ReadFile(target)), must(os.Stat(target)).Mode()
	if string(content) != "ball,state\nred,box3\n" || mode != 0o660 || must(os.Readlink(link)) != "target" {
		t.Errorf("got %q with the mode %v", content, mode)
	}
}

func TestScoreStreamsSequencesAcrossLoads(t *testing.T) {
	const rows = 1<<20 + 5
	cmd := exec.Command("hmm", "score", boxes, "-", "--sequence", "id")
	cmd.Stdin = strings.NewReader("id,ball\na,red\nb,red\n" + strings.Repeat("c,NA\n", rows) + "a,white\na,red\n")
	got := strings.Split(string(must(cmd.Output())), "\n")
	for k, want := range []string{"sequence,", "a,3,-2.0385453099", "b,1,-0.6161861394", "c,1048581,"} {
		if len(got) != 5 || !strings.HasPrefix(got[k], want) {
			t.Fatalf("got %q, want %q on line %d", got, want, k+1)
		}
	}
}

func TestEachRowOfAPipeIsAnsweredAtOnce(t *testing.T) {
	for command, exchanges := range map[string][][2]string{
		"filter":                        {{"host,ball\na,red\n", "host,ball,p_box1"}, {"", "a,red,0.185"}, {"b,red\n", "b,red,0.185"}},
		"filter --lag 1 --json":         {{"host,ball\na,red\nb,red\nb,red\n", `{"sequence":"b","position":1`}, {"a,red\n", `{"sequence":"a","position":1`}},
		"decode --online --max-delay 1": {{"host,ball\na,red\n", "host,ball,state,forced"}, {"b,red\nb,red\n", "b,red,box3"}},
	} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute) // after which a command that waits is killed
		cmd := exec.CommandContext(ctx, "hmm", append(strings.Fields(command), boxes, "-", "--sequence", "host")...)
		input, answers := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for _, exchange := range exchanges {
			must(io.WriteString(input, exchange[0]))
			if got, err := answers.ReadString('\n'); !strings.HasPrefix(got, exchange[1]) {
				t.Errorf("%s: after %q got %q and %v, want %q", command, exchange[0], got, err, exchange[1])
			}
		}
		stop()
		cmd.Wait()
	}
}

func TestAHugeModelIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	check(t, os.WriteFile(path, nil, 0o666))
	check(t, os.Truncate(path, 600<<20))
	if got, _ := exec.Command("hmm", "show", path).CombinedOutput(); !bytes.Contains(got, []byte("may be at most 512 MiB")) {
		t.Errorf("got %q", got)
	}
}
