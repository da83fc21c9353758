package swf_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/swf"
)

const (
	header = "; MaxNodes: 3\n; MaxProcs: 12\n"
	body   = `1 0 5 100 4 -1 -1 2 120 -1 1 1 1 -1 -1 -1 -1 -1
2 10 5 50 3 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1
3 20 5 0 3 -1 -1 3 60 -1 1 1 1 -1 -1 -1 -1 -1
4 30 5 9 -1 -1 -1 -1 60 -1 1 1 1 -1 -1 -1 -1 -1
`
)

func Example() {
	w, err := swf.Read("tiny.swf", strings.NewReader("; MaxProcs: 8\n1 30 0 600 4 -1 -1 4 900 -1 1 1 1 -1 -1 -1 -1 -1\n"))
	fmt.Println(len(w.Nodes), w.Jobs[0].Tasks(), w.Jobs[0].At, w.Jobs[0].Runtime, w.Jobs[0].Annotations, err)
	// Output: 8 4 30s 10m0s map[kai.scheduler/expected-runtime:15m0s] <nil>
}

func zip(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, err := z.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, z.Close())
	return b.String()
}

func TestEverySpellingOfALogReadsTheSame(t *testing.T) {
	gang := func(n int) []berth.Group { return []berth.Group{{Count: n, Request: berth.Resources{"cpu": 1000}}} }
	want := []sim.Job{
		{Job: berth.Job{Name: "1", Groups: gang(2), Annotations: map[string]string{"kai.scheduler/expected-runtime": "2m0s"}}, Runtime: 100 * time.Second},
		{Job: berth.Job{Name: "2", Groups: gang(3)}, At: 10 * time.Second, Runtime: 50 * time.Second},
	}
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(header + body)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":       header + body,
		"gzip":        zip(t, header+body),
		"UTF-16":      zip(t, utf16),
		"BOM, CRLF":   "\ufeff" + strings.ReplaceAll(header+body, "\n", "\r\n\r\n"),
		"tabs":        header + strings.ReplaceAll(body, " ", "\t"),
		"semicolons":  header + strings.ReplaceAll(body, " ", ";"),
		"commas":      header + strings.ReplaceAll(body, " ", ",") + ",,,\n",
		"letter case": strings.ToLower(header) + body,
		"title":       "Log of May 2020\n; By Andr\xe9\n" + header + body,
		"only nodes":  "; MaxProcs: -1\n; MaxNodes: 12 (8 and 4)\n" + body,
	} {
		w, err := swf.Read("log", strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, w.Jobs, name)
		require.Len(t, w.Nodes, 12, name)
		assert.Equal(t, berth.Node{Name: "node-03", Allocatable: berth.Resources{"cpu": 1000}}, w.Nodes[3], name)
		assert.Equal(t, "log: skipped 2 jobs without a positive runtime or size", w.Warnings[0], name)
	}
}

func TestRepeatedJobNumbersGetNamesOfTheirOwn(t *testing.T) {
	w, err := swf.Read("log", strings.NewReader(header+body+body))
	require.NoError(t, err)
	assert.Equal(t, "2#2", w.Jobs[3].Name)
	assert.Contains(t, w.Warnings[1], "renamed 2 jobs")
}

func TestBadLogs(t *testing.T) {
	whole := zip(t, header+body)
	for text, wants := range map[string][]string{
		"":                      {"no job lines"},
		body:                    {"MaxProcs: 128"},
		whole[:len(whole)-9]:    {"the file is cut short"},
		whole[:5]:               {"the file is cut short"},
		whole[:10] + "\xff\xff": {"is damaged"},
		header + "x 0 5 1 4 -1 -1 2 1\n2 -5 1 1 1 1 1 1 1\n3 4\n4 1e999999999 1 1 1 1 1 2000000000 1\n": {
			"line 3: field 1 (job number)", "line 4: field 2 (submit time): -5 is negative", "line 5: a job has 18 fields",
			"line 6: field 2", "line 6: field 8 (requested processors): 2000000000 is above the limit",
		},
		"; MaxProcs: 2000000000\n" + body:                         {"line 1: MaxProcs: 2000000000 is above the limit"},
		header + strings.Repeat("1 1 1 1 1 1 1 1000000 1\n", 600): {"line 503: the log is beyond the limit"},
		zip(t, strings.Repeat("0", 1<<20)):                        {"line 1 is longer than the limit"},
	} {
		_, err := swf.Read("log", strings.NewReader(text))
		require.ErrorIs(t, err, berth.ErrInvalid, wants)
		assert.Len(t, multierr.Errors(err), len(wants), err)
		for _, want := range wants {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestABacklogThatNoPolicyAvoidsIsRefusedBeforeTheRun(t *testing.T) {
	read := func(procs, runtime int) error {
		text := fmt.Sprintf("; MaxProcs: %d\n", procs)
		var jobs strings.Builder
		for i := range 1002 {
			fmt.Fprintf(&jobs, "%d %[1]d 0 %d 10000 -1 -1 10000 -1\n", i, runtime)
		}
		_, err := swf.Read("log", strings.NewReader(text+jobs.String()))
		return err
	}
	const want = "line 1002: with this job, more tasks wait or run"
	require.ErrorContains(t, read(9999, 1), want)
	require.ErrorContains(t, read(10000, 1001), want)
	require.NoError(t, read(10000, 1000))
}
