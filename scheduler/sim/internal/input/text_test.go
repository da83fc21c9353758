package input_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/scheduler/sim/internal/input"
)

func TestLineEndsSurviveAnySplitOfTheStream(t *testing.T) {
	text, err := io.ReadAll(iotest.OneByteReader(input.Lines(strings.NewReader("a\r\nb\rc\n\r\n"))))
	require.NoError(t, err)
	assert.Equal(t, "a\nb\nc\n\n", string(text))
}

func TestLimits(t *testing.T) {
	text := strings.Repeat("x", 1<<20)
	_, err := io.ReadAll(input.Text(strings.NewReader(text), 1<<20))
	require.NoError(t, err)
	_, err = io.ReadAll(input.Text(strings.NewReader(text+"x"), 1<<20))
	require.ErrorContains(t, err, "larger than the limit of 1 MiB")
	_, err = io.Copy(io.Discard, input.Lines(strings.NewReader(strings.Repeat("\n", input.MaxLines+1))))
	require.ErrorContains(t, err, "more lines than the limit")
}
