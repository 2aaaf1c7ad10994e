//go:build !linux

package cluster

import "syscall"

func endingWithParent() *syscall.SysProcAttr { return nil }
