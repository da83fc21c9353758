package openb_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/openb"
)

const pods = `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,creation_time,deletion_time
a,12000,2,1,500,V100|T4,LS,10,70
b,500,1,0,0,nan,BE,20,20
c,500,1,0,0,,Burstable,30,
`

func Example() {
	nodes, err := openb.ReadNodes("nodes.csv", strings.NewReader("sn,cpu_milli,memory_mib,gpu,model\nn1,64000,1024,8,T4\n"))
	fmt.Println(nodes[0].Name, nodes[0].Allocatable, nodes[0].Labels, err)
	// Output: n1 map[cpu:64000 memory:1073741824 nvidia.com/gpu:8] map[model:T4] <nil>
}

func TestEverySpellingOfAFileReadsTheSame(t *testing.T) {
	small := []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 500, "memory": 1 << 20}}}
	want := []sim.Job{
		{At: 10 * time.Second, Runtime: time.Minute, Job: berth.Job{Name: "a", Priority: 1, Groups: []berth.Group{{
			Count: 1, Request: berth.Resources{"cpu": 12000, "memory": 2 << 20}, Share: berth.Resources{"nvidia.com/gpu": 500},
			NodeSelector: map[string][]string{"model": {"T4", "V100"}},
		}}}},
		{At: 20 * time.Second, Job: berth.Job{Name: "b", Groups: small}},
		{At: 30 * time.Second, Runtime: sim.Forever, Job: berth.Job{Name: "c", Priority: 1, Groups: small}},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pods)
	require.NoError(t, err)
	header, body, _ := strings.Cut(pods, "\n")
	for name, text := range map[string]string{
		"clean":       pods,
		"CRLF":        strings.ReplaceAll(pods, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(pods, "\n", "\r"),
		"BOM":         "\ufeff" + pods,
		"UTF-16":      utf16,
		"tabs":        strings.ReplaceAll(pods, ",", "\t"),
		"semicolons":  strings.ReplaceAll(pods, ",", ";"),
		"spaces":      strings.ReplaceAll(pods, ",", " , "),
		"letter case": strings.ToUpper(header) + "\n" + strings.NewReplacer("BE", "be", "nan", "NaN").Replace(body),
		"empty rows":  strings.ReplaceAll(pods, "\n", "\n\n,,,\n"),
		"title":       "Pods, \"May\n\n" + pods,
		"floats":      strings.Replace(pods, "12000,2,", "1.2e4,2.0,", 1),
		"thousands":   strings.Replace(pods, "12000", "12 000", 1),
		"column order": "qos,deletion_time,creation_time,gpu_spec,num_gpu,memory_mib,cpu_milli,name,gpu_milli\n" +
			"LS,70,10,T4|V100,1,2,12000,a,500\nBE,20,20,,0,1,500,b\nLS,,30,,0,1,500,c",
	} {
		jobs, timed, err := openb.ReadPods("pods.csv", strings.NewReader(text))
		require.NoError(t, err, name)
		assert.True(t, timed, name)
		assert.Equal(t, want, jobs, name)
	}
}

func TestSharesAndWholeGPUs(t *testing.T) {
	const odd = pods + "d,1,1,1,0,,LS,1,2\ne,1,1,2,500,,LS,1,2\nf,1,1,1,1001,,LS,1,2\n"
	_, _, err := openb.ReadPods("p", strings.NewReader(odd))
	require.Error(t, err)
	assert.Regexp(t, "line 5: gpu_milli: 0 is below 1.*line 6: gpu_milli: a share is of one GPU.*line 7: gpu_milli: 1001 is above", err.Error())
	jobs, _, err := openb.Reader{WholeGPUs: true}.ReadPods("p", strings.NewReader(odd))
	require.NoError(t, err)
	assert.Empty(t, jobs[0].Groups[0].Share)
	assert.Equal(t, int64(1), jobs[0].Groups[0].Request["nvidia.com/gpu"])

	for reader, devices := range map[openb.Reader][]string{{}: {"nvidia.com/gpu"}, {WholeGPUs: true}: nil} {
		nodes, err := reader.ReadNodes("n", strings.NewReader("sn,cpu_milli,memory_mib,gpu\na,1,1,8\nb,1,1,0\n"))
		require.NoError(t, err)
		assert.Equal(t, [][]string{devices, nil}, [][]string{nodes[0].Devices, nodes[1].Devices})
	}
}

func TestPodsWithoutTimes(t *testing.T) {
	jobs, timed, err := openb.ReadPods("pods.csv", strings.NewReader("name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1,1,1,1000\n"))
	require.NoError(t, err)
	assert.False(t, timed)
	assert.Equal(t, sim.Forever, jobs[0].Runtime)
	assert.Equal(t, 1, jobs[0].Priority)
}

func TestEveryFaultIsListedWithItsPlace(t *testing.T) {
	_, _, err := openb.ReadPods("p.csv", strings.NewReader("A title\r\n"+pods+
		"d,-1,x,0.5,0,,LS,5,4\n,12.000,1e999999999,0,0,,LS,-5,9\n\na,1,1,1,1,,LS,1\ne,1,000,1,1,0,,LS,1,2\nf\xe9,1,9007199254740,1,1,,LS,1,1e12\n"))
	require.ErrorIs(t, err, berth.ErrInvalid)
	want := []string{
		"line 6: cpu_milli: -1 is negative", `line 6: memory_mib: "x" is not a plain number`, `line 6: num_gpu: "0.5" is not a whole`,
		`line 6: deletion_time: "4" is before`, "line 7: name: a name must",
		`line 7: memory_mib: "1e999999999" is too large`, "line 7: creation_time: -5 is negative", "line 9: deletion_time: a number is missing",
		"line 10: the row has 10 cells", "line 11: name: \"f\ufffd\" is not UTF-8", "line 11: memory_mib: 9007199254740 is above the limit",
		"line 11: deletion_time: 1e12 seconds are beyond", `line 7: cpu_milli: in "12.000" the mark may`, `line 9: name: "a" is already on line 3`,
	}
	faults := multierr.Errors(err)
	require.Len(t, faults, len(want), err)
	for i, fault := range faults {
		assert.ErrorContains(t, fault, "p.csv: "+want[i])
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(len(p)/len(e), 1))), nil
}

func TestFilesThatAreNoNodeList(t *testing.T) {
	const header = "sn,cpu_milli,memory_mib,gpu\n"
	for want, r := range map[string]io.Reader{
		"found no header":                  strings.NewReader(""),
		"line 1: the header lacks sn, gpu": strings.NewReader(pods),
		"no nodes below the header":        strings.NewReader(header),
		"gpu: the column appears twice":    strings.NewReader("GPU," + header + "1,a,1,1,1"),
		`line 4: sn: "Total" adds up`:      strings.NewReader(header + "a,1,1,1\nb,2,1,1\nTotal,3,2,2"),
		"line 1 is longer than the limit":  endless("\x00"),
		"stopped reading after 1000":       io.MultiReader(strings.NewReader(header), endless("x\n")),
	} {
		_, err := openb.ReadNodes("n.csv", r)
		require.ErrorIs(t, err, berth.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}
