package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const projectModule = "github.com/trellis-go/hmm"

// moduleFolders has the module of each program, whose package is cmd/PROGRAM there.
var moduleFolders = map[string]string{"hmm": ".", "hmm-cluster": "cluster"}

// A build is one program for one platform.
type build struct{ Program, Version, OS, Arch string }

func plan(version string, programs, platforms []string) (builds []build, _ error) {
	for _, program := range programs {
		if moduleFolders[program] == "" {
			return nil, fmt.Errorf("there is no program %q", program)
		}
		for _, platform := range platforms {
			if !slices.Contains(strings.Split(allPlatforms, ","), platform) {
				return nil, fmt.Errorf("the platforms are %s, not %q", allPlatforms, platform)
			}
			system, arch, _ := strings.Cut(platform, "/")
			builds = append(builds, build{program, version, system, arch})
		}
	}
	return builds, nil
}

func (b build) name() string { return strings.Join([]string{b.Program, b.Version, b.OS, b.Arch}, "_") }

func (b build) mainPackage() string { return "./cmd/" + b.Program }

// Executable returns the name of the program's file.
func (b build) Executable() string {
	if b.OS == "windows" {
		return b.Program + ".exe"
	}
	return b.Program
}

func (b build) compile() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "hmm-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, b.Executable())
	linking := fmt.Sprintf("-ldflags=-s -w -X %s/internal/cli.releasedAs=%s", projectModule, b.Version)
	if _, err := b.goCommand("build", linking, "-o", path, b.mainPackage()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// runHere runs the program as built for this machine.
func (b build) runHere(args ...string) ([]byte, error) {
	b.OS, b.Arch = runtime.GOOS, runtime.GOARCH
	return b.goCommand(append([]string{"run", b.mainPackage()}, args...)...)
}

// goCommand overrides the usual settings that would make the bytes depend on who builds, and where.
func (b build) goCommand(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = moduleFolders[b.Program], os.Stderr
	cmd.Env = append(cmd.Environ(), "GOOS="+b.OS, "GOARCH="+b.Arch, "CGO_ENABLED=0",
		"GOFLAGS=-trimpath -buildvcs=false", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}
