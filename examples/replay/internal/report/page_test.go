package report_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/report"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
)

const markup = `</script><img src=x onerror=console.log(1)><!--"'&amp;`

func write(t *testing.T, w *sim.Workload, runs ...*report.Recorder) (path string, size int) {
	t.Helper()
	var page bytes.Buffer
	require.NoError(t, report.Write(&page, markup, w, runs))
	path = filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, page.Bytes(), 0o600))
	return path, page.Len()
}

// smallPage compares two runs in which every name is markup.
func smallPage(t *testing.T) string {
	t.Helper()
	job := func(name string, amount int64) sim.Job {
		groups := []berth.Group{{Count: 1, Request: berth.Resources{markup: amount}}}
		return sim.Job{Job: berth.Job{Name: name, Quota: markup, Groups: groups}, Runtime: time.Minute}
	}
	w := &sim.Workload{
		Nodes:    []berth.Node{{Name: markup, Allocatable: berth.Resources{markup: 1}}},
		Quotas:   []berth.Quota{{Name: markup}},
		Jobs:     []sim.Job{job(markup, 1), job("Second", 1), job("too-large", 2)},
		Warnings: []string{markup},
	}
	var runs []*report.Recorder
	for _, name := range []string{markup, "other"} {
		r := report.NewRecorder()
		result, err := sim.Run(t.Context(), w, config.Default().Options, sim.OnInstant(r.Instant))
		require.NoError(t, err)
		r.End(result, summary.New(name, w, result))
		runs = append(runs, r)
	}
	path, _ := write(t, w, runs...)
	return path
}

// largePage has 100,000 jobs with made-up outcomes, whose names have some random
// words, which do not compress.
func largePage(t *testing.T, words int) (path string, size int) {
	t.Helper()
	random, groups := rand.New(rand.NewPCG(1, 1)), []berth.Group{{Count: 1}}
	w, result := &sim.Workload{}, &sim.Result{End: 1e6 * time.Second}
	for i := range 100_000 {
		name, at := fmt.Sprintf("job-%d-", i), time.Duration(i*7)*time.Second
		for range words {
			name += fmt.Sprintf("%x", random.Uint64())
		}
		w.Jobs = append(w.Jobs, sim.Job{Job: berth.Job{Name: name, Groups: groups}, At: at})
		result.Jobs = append(result.Jobs, sim.Outcome{Started: at + time.Duration(random.IntN(9000))*time.Second, Finished: sim.Never})
	}
	r := report.NewRecorder()
	r.End(result, summary.New("default", w, result))
	return write(t, w, r)
}

func TestAPageThatWouldBeTooLargeLeavesJobsOutAndSaysSo(t *testing.T) {
	path, size := largePage(t, 3)
	assert.Less(t, size, 5_000_000)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(page, []byte("jobs that waited least are left out")))
}

func TestThePageInABrowser(t *testing.T) {
	b := startBrowser(t)
	const names = "#jobs tbody td:first-child"

	b.open(smallPage(t))
	assert.Equal(t, markup+"|Second|too-large", b.text(names))
	assert.Equal(t, "0", b.eval("document.images.length"))
	assert.Contains(t, b.text("h1"), markup)
	assert.Contains(t, b.text("figcaption"), markup+": "+markup)
	b.search("SECOND")
	assert.Equal(t, "Second", b.text(names))
	assert.Regexp(t, `^finished\|1m\|0\|.+\|finished\|1m\|0\|.+$`, b.text("#jobs tbody td:nth-child(n+6)"))
	b.search("waiting large")
	assert.Equal(t, "too-large", b.text(names))
	b.search("nothing-like-it")
	assert.Equal(t, "No job matches", b.text("#count"))
	b.search(" ")
	b.eval("document.querySelectorAll('#columns button')[6].click()")
	assert.Equal(t, "too-large|Second|"+markup, b.text(names), "sorted by wait")

	path, size := largePage(t, 0)
	assert.Less(t, size, 5_000_000)
	b.open(path)
	b.eval("next.click()")
	assert.Equal(t, "101 to 200 of 100,000", b.text("#count"))
	b.search("job-99999-")
	assert.Equal(t, "job-99999-", b.text(names))

	assert.Empty(t, b.complaints)
	b.eval("console.error('noticed')")
	assert.Len(t, b.complaints, 1, "the test can see the console")
}
