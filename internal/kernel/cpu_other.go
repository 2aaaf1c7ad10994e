//go:build !(amd64 || arm64) || purego

package kernel

// Best returns the highest tier that this machine and build can run.
func Best() Tier { return Go }
