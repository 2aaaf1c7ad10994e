// Command hmm-cluster runs hmm's fit, score and decode on many machines.
package main

import (
	"os"

	"github.com/trellis-go/hmm/cluster"
)

func main() { os.Exit(cluster.Main()) }
