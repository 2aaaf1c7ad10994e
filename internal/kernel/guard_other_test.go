//go:build !unix

package kernel

import "testing"

func guarded[T any](_ *testing.T, n int, _ bool) []T { return make([]T, n) }
