package exact

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestResultsStopAtTheLargestValue(t *testing.T) {
	require.EqualValues(t, int64(math.MaxInt64-1), Add(math.MaxInt64-2, 1))
	require.EqualValues(t, int64(math.MaxInt64), Add(math.MaxInt64-2, 3))
	require.EqualValues(t, int64(1<<62), Mul(1<<31, 1<<31))
	require.EqualValues(t, int64(math.MaxInt64), Mul(1<<32, 1<<31))
	require.EqualValues(t, int64(math.MaxInt64), Mul(1<<40, 1<<40))
}
