// Hmm scores, decodes, simulates and fits hidden Markov models. Run "hmm help" for its commands.
package main

import (
	"os"

	"github.com/trellis-go/hmm/internal/cli"
)

func main() { os.Exit(cli.Main()) }
