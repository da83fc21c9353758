package sacct_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/sacct"
)

const gpu = "nvidia.com/gpu"

func Example() {
	cluster := &sim.Workload{Nodes: []berth.Node{{Name: "n1", Allocatable: berth.Resources{"nvidia.com/gpu": 8}}}}
	log, err := sacct.Read("jobs.txt", strings.NewReader(`JobID|Submit|Start|End|Timelimit|NNodes|AllocTRES
7|2026-01-02T09:00:00|2026-01-02T09:05:00|2026-01-02T10:05:00|02:00:00|2|gres/gpu=8,node=2
`), cluster)
	job := log.Workload.Jobs[0]
	fmt.Println(job.Name, job.Tasks(), job.Groups[0].Request, job.Runtime, log.Waits, err)
	// Output: 7 2 map[nvidia.com/gpu:4] 1h0m0s [5m0s] <nil>
}

const listing = `JobID|JobName|Account|Partition|Submit|Start|End|Timelimit|State|NNodes|AllocTRES|ReqTRES
8_1|b|guests|big,small|2026-01-02T03:01:00|2026-01-02T03:01:00|2026-01-02T03:01:30|Partition_Limit|CANCELLED by 1000|1|gres/gpu:a=1,gres/gpu:b=2|cpu=9
7|train|lab|big|2026-01-02T03:00:00|2026-01-02T03:10:00|2026-01-02T04:10:00|1-02:03:04|COMPLETED|3|billing=8,cpu=8,gres/gpu=4,gres/gpu:a100=4,mem=1.50G,node=3|cpu=1
7.batch|batch|lab||2026-01-02T03:10:00|2026-01-02T03:10:00|2026-01-02T04:10:00||COMPLETED|1|cpu=3|
8_[2-9%2]|b|lab|big|2026-01-01T03:01:00|Unknown|Unknown|30:00|PENDING|1-4||cpu=1
9|c|lab|big|2026-01-02T03:01:00|None|2026-01-02T03:02:00|30:00|CANCELLED|1||cpu=1
10|c|lab|big|2026-01-02T03:01:00|2026-01-02T03:02:00|2026-01-02T03:02:00|30:00|CANCELLED|1||cpu=1
11+0|d|lab|big|2026-01-02T03:01:00|2026-01-02T03:02:00|Unknown|UNLIMITED|RUNNING|1|cpu=1|cpu=1
`

func cluster() *sim.Workload {
	node := func(partition string) berth.Node {
		return berth.Node{Name: partition, Allocatable: berth.Resources{"cpu": 1, "memory": 1, gpu: 1}, Labels: map[string]string{"partition": partition}}
	}
	return &sim.Workload{Nodes: []berth.Node{node("big")}, Events: []sim.Event{{SetNode: new(node("small"))}}, Quotas: []berth.Quota{{Name: "lab"}}}
}

func TestEverySpellingOfAListingReadsTheSame(t *testing.T) {
	part := func(cores, gpus int64) berth.Group {
		request := berth.Resources{"cpu": 1000 * cores, "memory": 512 << 20, gpu: gpus}
		return berth.Group{Count: 1, Request: request, NodeSelector: map[string][]string{"partition": {"big"}}}
	}
	want := []sim.Job{
		{At: time.Minute, Runtime: 30 * time.Second, Job: berth.Job{Name: "8_1", Groups: []berth.Group{
			{Count: 1, Request: berth.Resources{gpu: 3}, NodeSelector: map[string][]string{"partition": {"big", "small"}}},
		}}},
		{Runtime: time.Hour, Job: berth.Job{
			Name: "7", Quota: "lab", Groups: []berth.Group{part(3, 2), part(3, 1), part(2, 1)},
			Annotations: map[string]string{"kai.scheduler/expected-runtime": "26h3m4s"},
		}},
	}
	times := func(format func(time.Time) string) string {
		return regexp.MustCompile(`2026-[-\dT:]+`).ReplaceAllStringFunc(listing, func(text string) string {
			at, err := time.Parse("2006-01-02T15:04:05", text)
			require.NoError(t, err)
			return format(at)
		})
	}
	header, body, _ := strings.Cut(listing, "\n")
	for name, text := range map[string]string{
		"-P":              listing,
		"-p":              strings.ReplaceAll(listing, "\n", "|\n"),
		"--delimiter":     strings.ReplaceAll(listing, "|", "^|^"),
		"semicolons":      strings.ReplaceAll(listing, "|", ";"),
		"tabs":            strings.ReplaceAll(listing, "|", "\t"),
		"spreadsheet":     `"` + strings.TrimSuffix(strings.NewReplacer("|", `","`, "\n", "\"\r\n\"").Replace(listing), `"`),
		"bars in a name":  strings.Replace(listing, "train", `"a|b||c`, 1),
		"letter case":     strings.ToLower(header) + "\n" + strings.ReplaceAll(body, "Unknown", "UNKNOWN"),
		"prompt":          "$ sacct -P | less\n\n" + listing,
		"joined listings": listing + header,
		"raw limits":      strings.NewReplacer("Timelimit", "TimelimitRaw", "1-02:03:04", "1563", "JobID", "JobIDRaw").Replace(listing),
		"epoch":           times(func(at time.Time) string { return fmt.Sprint(at.Unix()) }),
		"no T":            times(func(at time.Time) string { return at.Format(time.DateTime) }),
	} {
		log, err := sacct.Read("f", strings.NewReader(text), cluster())
		require.NoError(t, err, name)
		if limit := log.Workload.Jobs[1].Annotations; name == "raw limits" {
			assert.Equal(t, "26h3m0s", limit["kai.scheduler/expected-runtime"])
			log.Workload.Jobs[1].Annotations = want[1].Annotations
		}
		assert.Equal(t, want, log.Workload.Jobs, name)
		assert.Equal(t, []time.Duration{0, 10 * time.Minute}, log.Waits, name)
		assert.Equal(t, []string{
			"f: skipped 4 jobs: 3 never started, and 1 had not ended", `f: the jobs of accounts without a quota share the default one: "guests"`,
		}, log.Workload.Warnings, name)
	}
}

func TestWhatTheClusterLacksIsLeftOut(t *testing.T) {
	bare := &sim.Workload{Nodes: []berth.Node{{Name: "n", Allocatable: berth.Resources{gpu: 8, "cpu": 0}}}}
	log, err := sacct.Read("f", strings.NewReader(listing), bare)
	require.NoError(t, err)
	assert.Empty(t, log.Workload.Jobs[1].Quota)
	assert.Equal(t, []berth.Group{{Count: 1, Request: berth.Resources{gpu: 2}}, {Count: 2, Request: berth.Resources{gpu: 1}}}, log.Workload.Jobs[1].Groups)
	assert.Equal(t, []string{`f: left out resources that no node has: "cpu", "memory"`}, log.Workload.Warnings[1:])
	assert.Empty(t, bare.Jobs)
}

const short = "JobID|Submit|Start|End|NNodes|AllocTRES\n"

func TestOddRowsOfARealSite(t *testing.T) {
	log, err := sacct.Read("f", strings.NewReader(short+
		"1|2026-10-25T02:40:00|2026-10-25T02:50:00|2026-10-25T02:10:00|1.50K|node=1537,mem=1537\n"+
		"2|1792896000|1792895999|1792896009|1|cpu=1\n2|1792896000|1792895999|1792896009|1|cpu=1\n2|1792896010|1792896020|1792896030|1|cpu=1\n",
	), &sim.Workload{Nodes: []berth.Node{{Allocatable: berth.Resources{"cpu": 1, "memory": 1}}}})
	require.NoError(t, err)
	jobs := log.Workload.Jobs
	require.Len(t, jobs, 3)
	assert.Equal(t, 20*time.Minute, jobs[0].Runtime)
	assert.Equal(t, []berth.Group{{Count: 1537, Request: berth.Resources{"memory": 1 << 20}}}, jobs[0].Groups)
	assert.Equal(t, "2#2", jobs[2].Name)
	assert.Equal(t, []time.Duration{10 * time.Minute, 0, 10 * time.Second}, log.Waits)
	assert.Regexp(t, "second listing of 1 job.*renamed 1 job.*no wait for 1 job.*an hour to 1 job.*Timelimit", strings.Join(log.Workload.Warnings, ";"))
}

func TestBadListings(t *testing.T) {
	const advice = "run sacct -a -X -P -S 2026-01-01 -o JobID,User,"
	for text, wants := range map[string][]string{
		"JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n": {"line 1: the header lacks Submit, Start, End, NNodes, AllocTRES: " + advice},
		"1|0|0|5|1|cpu=1\n":                {"found no header with the columns JobID"},
		"JobID   Submit\n------- ------\n": {advice},
		short + "1.0|0|0|5|1|cpu=1\n":      {"every JobID has a dot"},
		short + "1|0|Unknown|Unknown|1|\n": {"no job in it has both started and ended"},
		short + "1|0|0|5|1|cpu=1\n2|9999999999|9999999999|9999999999|1|cpu=1\n":                {"line 3: the job is more than the limit"},
		"JobName|" + strings.Replace(short, "\n", "|Comment\n", 1) + "a|b|1|0|0|5|1|cpu=1|c\n": {"line 2: the row has a \"|\" too many, which may be part of JobName or of Comment"},
		short + "1|01/02/2026 10:00|0|5|1|cpu=1\n2|0|9|5|0|mem=lots\n3|0|0\n4|None|0|5|1|cpu=1\n5|0|0|5|1|\n6|0|0|5|1|mem=9P\n7|0|0|5|1|cpu=1|x\n": {
			"line 2: Submit: \"01/02/2026 10:00\" is neither", "line 3: End: \"5\" is before", "line 3: AllocTRES: mem: \"lots\"", "line 3: NNodes: 0 is below 1",
			"line 4: End: the row ends", "line 5: Submit: the job has run", "line 6: AllocTRES: the job has run", "line 7: AllocTRES: mem: \"9P\" is too large",
			"line 8: the row has 7 cells",
		},
		strings.Replace(listing, "1-02:03:04", "soon", 1): {"line 3: Timelimit: \"soon\" is not a length"},
	} {
		_, err := sacct.Read("f", strings.NewReader(text), &sim.Workload{})
		require.ErrorIs(t, err, berth.ErrInvalid, wants)
		assert.Len(t, multierr.Errors(err), len(wants), err)
		for _, want := range wants {
			assert.ErrorContains(t, err, want)
		}
	}
	_, err := sacct.Read("f", strings.NewReader(short), cluster())
	assert.ErrorContains(t, err, "the header lacks Account, Partition", "the cluster has a use for both")
}
