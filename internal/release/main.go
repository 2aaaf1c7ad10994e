// Release builds the archives of a release, and their checksums. Run it at the root of the repository:
//
//	go run ./internal/release 0.1.0
//
// docs/install.md describes what it makes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

var semanticVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+(-[\w.-]+)?$`)

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	folder := flag.String("o", "dist", "write to this `folder`")
	programs := flag.String("programs", "hmm", "build this `list` of programs, of hmm and hmm-cluster")
	platforms := flag.String("platforms", allPlatforms, "build for this `list` of platforms")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./internal/release [flags] VERSION, such as 0.1.0")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 || !semanticVersion.MatchString(flag.Arg(0)) {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*folder, flag.Arg(0), strings.Split(*programs, ","), strings.Split(*platforms, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(folder, version string, programs, platforms []string) error {
	if _, err := os.Stat("internal/release"); err != nil {
		return errors.New("run it at the root of the repository")
	}
	builds, err := plan(version, programs, platforms)
	if err != nil {
		return err
	}
	for _, b := range builds { // so that a missing licence does not show only after minutes of compiling
		if _, err := b.licences(); err != nil {
			return fmt.Errorf("%s: %w", b.name(), err)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var checksums []byte
	for _, b := range builds {
		name, archive, err := b.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", b.name(), err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o666); err != nil {
			return err
		}
		fmt.Println(filepath.Join(folder, name))
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), checksums, 0o666)
}
