package heap

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRemovalAnywhereKeepsTheOrderAndThePositions(t *testing.T) {
	const size = 200
	random, at := rand.New(rand.NewPCG(1, 1)), make([]int, size)
	order := Order[int]{Less: func(a, b int) bool { return a < b }, Moved: func(x, i int) { at[x] = i }}
	var h []int
	for _, x := range random.Perm(size) {
		order.Push(&h, x)
	}
	for _, x := range random.Perm(size) {
		require.Equal(t, slices.Min(h), h[0])
		require.Equal(t, x, order.Remove(&h, at[x]))
	}
	require.Empty(t, h)
}
