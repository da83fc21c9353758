// Package exact is integer arithmetic that never wraps around.
package exact

import (
	"math"
	"math/bits"
)

// Add returns a + b, or [math.MaxInt64] if that is less. Neither may be negative.
func Add(a, b int64) int64 {
	if a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// Mul returns a * b, or [math.MaxInt64] if that is less. Neither may be negative.
func Mul(a, b int64) int64 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	if hi != 0 || lo > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(lo)
}
