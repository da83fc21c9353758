package yamldoc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
)

var limits = yamldoc.Limits{Bytes: 1 << 20, Marks: 10_000}

func open(t *testing.T, text string) yamldoc.Value {
	t.Helper()
	file := yamldoc.Named("f")
	document, err := file.Document(strings.NewReader(text), limits)
	require.NoError(t, err)
	root, ok := file.Root(document)
	require.True(t, ok, file.Err())
	return root
}

func TestWhatCannotBeParsedSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                  "empty",
		"a: 1\n---\nb: 2":            "a second document starts on line 3",
		"a:\n\tb: 1":                 "line 2 is indented with a tab",
		"```yaml\na: 1\n```":         "line 1 is a Markdown fence",
		"a:\n  b:\u00a01\n  c: 2":    "line 2 has a no-break space",
		strings.Repeat("#", 1<<20+1): "larger than the limit of 1 MiB",
		strings.Repeat(",", 10_001):  "10001 of the marks",
	} {
		_, err := yamldoc.Named("f").Document(strings.NewReader(text), limits)
		assert.ErrorContains(t, err, want)
	}
}

func TestOwnKeysWinOverMergedOnesAndEarlierOverLater(t *testing.T) {
	root := open(t, "{<<: [&x {a: 1, b: 1}, {b: 2, c: 2}], a: 0, d: {<<: *x}}")
	var got map[string]any
	require.NoError(t, root.Copy().Decode(&got))
	assert.Equal(t, map[string]any{"a": 0, "b": 1, "c": 2, "d": map[string]any{"a": 1, "b": 1}}, got)
	require.NoError(t, root.File().Err())
}

func TestAnAliasCountsForWhatItStandsFor(t *testing.T) {
	plain, aliased := open(t, "[[abc, d], [abc, d]]").Extent(), open(t, "[&x [abc, d], *x]").Extent()
	assert.Equal(t, plain, aliased)
	assert.EqualValues(t, 7, plain.Values)
}

func TestAPartMayUseAnchorsFromOutsideIt(t *testing.T) {
	var outer struct{ Part yaml.Node }
	require.NoError(t, yaml.Unmarshal([]byte("other: &x {a: b}\npart: {inner: *x}"), &outer))
	part, ok := yamldoc.Named("f").Root(&outer.Part)
	require.True(t, ok)
	assert.Equal(t, "b", part.Fields().Get("inner").Fields().Get("a").Text())
}

func TestFaultsComeByLineWithTheirPaths(t *testing.T) {
	root := open(t, "colour: x\nitems:\n- {Max_Size: maybe}\n-\n- {maxSize: on, max-size: off}\nlatin: caf\xe9\n# d\xe9j\xe0")
	top := root.Fields()
	top.Get("latin").Text()
	var flags []bool
	for item := range top.Get("items").List() {
		flags = append(flags, item.Fields().Get("maxSize").Flag(false))
	}
	top.Get("color")
	top.Done()
	assert.Equal(t, []bool{false, true}, flags)
	var got []string
	for _, fault := range multierr.Errors(root.File().Err()) {
		got = append(got, fault.Error())
	}
	assert.Equal(t, []string{
		`f: line 1: unknown key "colour"; the nearest valid one is "color"`,
		`f: line 3: items[0].Max_Size: want true or false, not "maybe"`,
		`f: line 5: items[2].max-size: the key is already given on line 5`,
		"f: line 6: latin: \"caf\ufffd\" is not UTF-8: save the file as UTF-8",
	}, got)
}

func TestAWalkGivesUpAfterTooManyFaults(t *testing.T) {
	root, seen := open(t, "["+strings.Repeat("x,", 5000)+"]"), 0
	for item := range root.List() {
		seen++
		item.Flag(false)
	}
	assert.Equal(t, yamldoc.MaxFaults, seen)
	assert.ErrorContains(t, root.File().Err(), "stopped reading after 1000 faults")
}
