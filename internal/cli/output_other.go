//go:build !linux

package cli

import "os"

func startWriteback(*os.File) {}
