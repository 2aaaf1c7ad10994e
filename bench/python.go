package main

import (
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// JAX before 0.10 multiplies matrices six times slower, and conda-forge has 0.10 for no later Python.
var packages = []string{"python=3.12", "numpy=2.5.4", "hmmlearn=0.3.3", "jax=0.10.2", "statsmodels=0.15.0", "pandas=3.0.6", "pyarrow=24.0.0", "openpyxl=3.1.5", "zstandard=0.25.0"}

//go:embed peers/*.py
var scripts embed.FS

// pythonCommand returns the command that runs one of the scripts.
func pythonCommand(script string, arguments ...string) (*exec.Cmd, error) {
	interpreter, err := preparePython()
	if err != nil {
		return nil, err
	}
	command := exec.Command(interpreter, append([]string{filepath.Join(scratch, "peers", script)}, arguments...)...)
	command.Env, command.Stderr = pythonEnvironment(), os.Stderr
	return command, nil
}

var preparePython = sync.OnceValues(func() (string, error) {
	if err := os.CopyFS(scratch, scripts); err != nil || *python != "" {
		return *python, err
	}
	return installPython()
})

func installPython() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "hmm", strings.ReplaceAll(strings.Join(packages, "-"), "=", ""))
	interpreter := filepath.Join(folder, "bin", "python")
	if exec.Command(interpreter, "-c", "import hmmlearn, jaxlib, pandas, pyarrow, statsmodels").Run() == nil {
		return interpreter, nil
	}
	log.Printf("installing the peers in %s", folder)
	install := exec.Command("micromamba", append([]string{"create", "--yes", "--quiet", "--prefix", folder,
		"--override-channels", "--channel", "conda-forge", "jaxlib=*=cpu*"}, packages...)...)
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("installing the peers: %w; name a Python that has them with -python", err)
	}
	return interpreter, nil
}

// pythonEnvironment lets a peer do its best with our number of threads. A pinned BLAS kernel is slower.
func pythonEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE"
	})
	for _, name := range []string{"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"} {
		env = append(env, name+"="+strconv.Itoa(*threads))
	}
	return env
}
