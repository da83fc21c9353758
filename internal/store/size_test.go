package store

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// See addSingle.
func TestAJobOfOneTaskIsASmallObject(t *testing.T) {
	const pointers = 2 * unsafe.Sizeof(&Task{})
	require.LessOrEqual(t, int(unsafe.Sizeof(Job{})+unsafe.Sizeof(Group{})+unsafe.Sizeof(Task{})+pointers), 512)
}
