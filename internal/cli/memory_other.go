//go:build !linux

package cli

import "errors"

func rlimits() (uint64, error) { return 0, errors.ErrUnsupported }
