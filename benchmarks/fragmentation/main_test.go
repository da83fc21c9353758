package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The published figures are means over ten seeds, which one seed is within 0.2 of.
func TestMoreIsAllocatedThanByThePublishedPolicy(t *testing.T) {
	dir := os.Getenv("BERTH_DATA")
	if dir == "" {
		t.Skip("BERTH_DATA is not set")
	}
	for list, published := range map[string]float64{"default": 95.39, "multigpu50": 97.18} {
		source, err := readTrace(dir, list)
		require.NoError(t, err)
		var early, late result
		all := source.inflated(42, 130)
		require.NoError(t, early.add(all.cut(90), 1))
		require.NoError(t, late.add(all, 1))
		assert.Greater(t, early.percent, 89.8, list)
		assert.Greater(t, late.percent, published+0.3, list)
	}
}
