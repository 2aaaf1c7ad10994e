package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
)

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the vector kernel in use",
		Long: `Print the version, and the vector kernel in use: avx512, avx2, neon, or go for none.
The environment variable HMM_KERNEL forces a lower one than the processor has.`,
		Example: "  HMM_KERNEL=avx2 hmm version",
		Args:    cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			_, err := fmt.Fprintln(a.output.Writer, versionLine())
			return err
		}),
	}
}

// releasedAs is set by the linker, in the programs that internal/release builds.
var releasedAs string

func release() string {
	if releasedAs != "" {
		return releasedAs
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func versionLine() string {
	kernel, _ := hmm.Kernel() // app.run reports a bad HMM_KERNEL
	return fmt.Sprintf("hmm %s, %s %s/%s, kernel %s", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel)
}
