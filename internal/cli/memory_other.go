//go:build !linux

package cli

import "errors"

func addressSpace() (uint64, error) { return 0, errors.ErrUnsupported }
