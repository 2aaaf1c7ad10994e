package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// A peer is another library, in a process that starts when it is first needed. peers/protocol.py
// describes the conversation.
type peer struct {
	name string
	// batches says that it takes a step of all sequences as one matrix product.
	batches bool

	version  string
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

var (
	hmmlearn = &peer{name: "hmmlearn"}
	jax      = &peer{name: "jax", batches: true}
)

func (p *peer) String() string { return p.name }

// start does nothing if the peer has started.
func (p *peer) start() error {
	if p.process != nil {
		return nil
	}
	process, err := pythonCommand(p.name + "_peer.py")
	if err != nil {
		return err
	}
	// Go's heap reuses the warm-up's pages. Unless glibc does too, the peer is timed on page faults.
	process.Env = append(process.Env, "MALLOC_MMAP_MAX_=0", "MALLOC_ARENA_MAX=1", "MALLOC_TRIM_THRESHOLD_=17179869184")
	if p.requests, err = process.StdinPipe(); err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process, p.replies = process, bufio.NewReader(replies)
	greeting, err := p.replies.ReadString('\n')
	if err != nil {
		return fmt.Errorf("%s could not start %s", process.Path, p)
	}
	p.version = strings.TrimSpace(greeting)
	return nil
}

// share returns the part of a workload that the peer is timed on. Its cost a row does not depend on
// the number of rows, except where a larger batch makes a better matrix product.
func (p *peer) share(w *workload, j job) *workload {
	if p.batches && len(w.Lengths) > 1 && j.products > 0 {
		return w
	}
	return w.prefix(max(affordableRows(w.states()), 1000))
}

func (p *peer) load(w *workload) error {
	if err := p.start(); err != nil {
		return err
	}
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	values := slices.Concat(w.numbers...)
	for _, code := range w.codes {
		values = append(values, float64(code))
	}
	_, err = p.ask("load", string(text), uint64(len(values)), values)
	return err
}

func (p *peer) ask(verb, argument string, attachments ...any) (numbers []float64, err error) {
	_, err = fmt.Fprintln(p.requests, verb, argument)
	for _, attachment := range attachments {
		if err == nil {
			err = binary.Write(p.requests, binary.LittleEndian, attachment)
		}
	}
	var count uint64
	if err == nil {
		err = binary.Read(p.replies, binary.LittleEndian, &count)
	}
	if err == nil {
		numbers = make([]float64, count)
		err = binary.Read(p.replies, binary.LittleEndian, numbers)
	}
	if err != nil {
		return nil, fmt.Errorf("%s gave no reply: %w", p, err)
	}
	return numbers, nil
}

// stop reports nothing: a peer that failed has said why on standard error.
func (p *peer) stop() {
	if p.process != nil {
		_ = p.requests.Close()
		_ = p.process.Wait()
	}
}
