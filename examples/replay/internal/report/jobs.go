package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"github.com/berth/berth/scheduler/sim"
)

const (
	// maxPlainBytes is the size above which the table of jobs is compressed.
	maxPlainBytes = 512 << 10
	// maxTableBytes leaves the rest of the page room to stay under 5 MB.
	maxTableBytes = 3_400_000
)

// A jobTable is the table of jobs as the page's script reads it. It is stored by
// column, which compresses well, and every repeated text is a place in Texts.
type jobTable struct {
	Texts    []string     `json:"texts"`
	Name     []string     `json:"name"`
	Quota    []int        `json:"quota"`
	Priority []int        `json:"priority"`
	Tasks    []int        `json:"tasks"`
	Submit   []float64    `json:"submit"`
	Runs     []runColumns `json:"runs"`

	places map[string]int
}

type runColumns struct {
	State []int `json:"state"`
	// Wait is -1 for a job that never started.
	Wait      []float64 `json:"wait"`
	Evictions []int     `json:"evictions"`
	Why       []int     `json:"why"`
}

func (t *jobTable) text(s string) int {
	i, ok := t.places[s]
	if !ok {
		i, t.places[s], t.Texts = len(t.Texts), len(t.Texts), append(t.Texts, s)
	}
	return i
}

func newJobTable(w *sim.Workload, runs []*Recorder, rows []int, codesOnly bool) *jobTable {
	t := &jobTable{places: map[string]int{}, Runs: make([]runColumns, len(runs))}
	for _, i := range rows {
		job := &w.Jobs[i]
		t.Name, t.Quota = append(t.Name, job.Name), append(t.Quota, t.text(job.Quota))
		t.Priority, t.Tasks, t.Submit = append(t.Priority, job.Priority), append(t.Tasks, job.Tasks()), append(t.Submit, job.At.Seconds())
		for k, r := range runs {
			c, outcome, wait := &t.Runs[k], r.result.Jobs[i], -1.0
			state, why := r.standing(job, i)
			if outcome.Started != sim.Never {
				wait = (outcome.Started - job.At).Seconds()
			}
			if codesOnly {
				why.text = why.code
			}
			c.State, c.Why = append(c.State, t.text(state)), append(c.Why, t.text(why.text))
			c.Wait, c.Evictions = append(c.Wait, wait), append(c.Evictions, outcome.Evictions)
		}
	}
	return t
}

// packedJobs is the table of jobs inside the page. One of Plain and Gzip is set.
type packedJobs struct {
	Plain *jobTable
	Gzip  string
	// CodesOnly and Omitted say what was left out to keep the page small.
	CodesOnly bool
	Omitted   int
}

// packJobs fits the table into its share of the page. If all of it is too large
// it gives codes for reasons, and then keeps the jobs that waited longest.
func packJobs(w *sim.Workload, runs []*Recorder) (packedJobs, error) {
	var p packedJobs
	rows := make([]int, len(w.Jobs))
	for i := range rows {
		rows[i] = i
	}
	for {
		table := newJobTable(w, runs, rows, p.CodesOnly)
		text, err := json.Marshal(table)
		if err != nil || len(text) <= maxPlainBytes {
			p.Plain, p.Gzip = table, ""
			return p, err
		}
		if p.Gzip, err = compress(text); err != nil || len(p.Gzip) <= maxTableBytes {
			return p, err
		}
		if p.CodesOnly {
			rows = longestWaits(w, runs, rows, int(0.95*float64(len(rows))*maxTableBytes/float64(len(p.Gzip))))
		}
		p.CodesOnly, p.Omitted = true, len(w.Jobs)-len(rows)
	}
}

// compress uses the URL alphabet, which needs no escape in an attribute.
func compress(text []byte) (string, error) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if _, err := z.Write(text); err != nil {
		return "", err
	}
	err := z.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

func longestWaits(w *sim.Workload, runs []*Recorder, rows []int, keep int) []int {
	wait := func(i int) (longest time.Duration) {
		for _, r := range runs {
			started := r.result.Jobs[i].Started
			if started == sim.Never {
				started = r.result.End + 1
			}
			longest = max(longest, started-w.Jobs[i].At)
		}
		return longest
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(wait(b), wait(a)) })
	slices.Sort(rows[:keep])
	return rows[:keep]
}
