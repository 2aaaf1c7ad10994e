//go:build !purego

package kernel

// Best returns the highest tier that this machine and build can run. Go requires NEON of every arm64.
func Best() Tier { return NEON }
