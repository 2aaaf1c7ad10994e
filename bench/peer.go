package main

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const peerVersion = "0.3.3"

//go:embed peer.py
var peerScript string

// A peer is a running peer.py, which describes the conversation.
type peer struct {
	version  string
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func startPeer(python string, threads int) (p *peer, err error) {
	if python == "" {
		if python, err = installPeer(); err != nil {
			return nil, err
		}
	}
	p = &peer{process: exec.Command(python, "-c", peerScript)}
	p.process.Env, p.process.Stderr = peerEnvironment(threads), os.Stderr
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.process.Start(); err != nil {
		return nil, err
	}
	p.replies = bufio.NewReader(replies)
	greeting, err := p.replies.ReadString('\n')
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%s could not start hmmlearn", python)
	}
	p.version = strings.TrimSpace(greeting)
	return p, nil
}

// installPeer returns the path of a Python that has hmmlearn.
func installPeer() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "hmm", "hmmlearn-"+peerVersion)
	python := filepath.Join(folder, "bin", "python")
	if exec.Command(python, "-c", "import hmmlearn.hmm").Run() == nil {
		return python, nil
	}
	log.Printf("installing hmmlearn in %s", folder)
	install := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", folder,
		"--override-channels", "--channel", "conda-forge", "hmmlearn="+peerVersion)
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("installing hmmlearn: %w; name a Python that has it with -python", err)
	}
	return python, nil
}

// peerEnvironment lets the peer do its best with our number of threads. A pinned BLAS kernel is slower.
func peerEnvironment(threads int) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE"
	})
	for _, name := range []string{"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"} {
		env = append(env, name+"="+strconv.Itoa(threads))
	}
	// Go's heap reuses the warm-up's pages. Unless glibc does too, the peer is timed on page faults.
	return append(env, "MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=17179869184")
}

func (p *peer) load(w *workload) error {
	text, err := json.Marshal(w)
	if err == nil {
		_, err = p.ask("load", string(text))
	}
	return err
}

func (p *peer) ask(verb, argument string) (numbers []float64, err error) {
	var count uint64
	if _, err = fmt.Fprintln(p.requests, verb, argument); err == nil {
		err = binary.Read(p.replies, binary.LittleEndian, &count)
	}
	if err == nil {
		numbers = make([]float64, count)
		err = binary.Read(p.replies, binary.LittleEndian, numbers)
	}
	if err != nil {
		return nil, fmt.Errorf("hmmlearn gave no reply: %w", err)
	}
	return numbers, nil
}

// stop reports nothing: a peer that failed has said why on standard error.
func (p *peer) stop() {
	_ = p.requests.Close()
	_ = p.process.Wait()
}
