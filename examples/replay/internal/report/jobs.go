package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

const (
	// maxDataBytes leaves the rest of the page room to stay under 5 MB.
	maxDataBytes = 4_400_000
	// maxRows and maxStories, which count each job once for each run, are more than
	// ever fit. They spare a large workload a first attempt with all of it.
	maxRows, maxStories = 1_000_000, 200_000
	// maxEntries bounds a story. A longer one loses its middle.
	maxEntries = 200
)

// data is all that the page's script reads.
type data struct {
	Runs   []string  `json:"runs"`
	Charts charts    `json:"charts"`
	Jobs   *jobTable `json:"jobs"`
}

// A jobTable is stored by column, which compresses well. Each repeated text is a place in Texts.
type jobTable struct {
	Texts []string `json:"texts"`
	// Whys has the sentences of each explanation.
	Whys     [][]int      `json:"whys"`
	Name     []string     `json:"name"`
	Request  []int        `json:"request"`
	Quota    []int        `json:"quota"`
	Priority []int        `json:"priority"`
	Tasks    []int        `json:"tasks"`
	Minimum  []int        `json:"minimum"`
	Submit   []float64    `json:"submit"`
	Actual   []float64    `json:"actual,omitempty"`
	Runs     []runColumns `json:"runs"`

	textPlaces map[string]int
	whyPlaces  map[*words.Why]int
}

type runColumns struct {
	State []int `json:"state"`
	// Wait is null for a job that never arrived.
	Wait      []*float64 `json:"wait"`
	Evictions []int      `json:"evictions"`
	Cause     []int      `json:"cause"`
	// Story is null for a job whose story is left out.
	Story [][]entry `json:"story"`
}

// An entry is one of a story. Its times are seconds since the job's submission.
type entry struct {
	Kind   story.Kind `json:"kind"`
	After  float64    `json:"after,omitempty"`
	Lasted float64    `json:"lasted,omitempty"`
	Text   string     `json:"text"`
	Other  string     `json:"other,omitempty"`
	Why    int        `json:"why,omitempty"`
}

// A selection is the jobs that the page has room for.
type selection struct {
	// ranked has every job, those that fared worst first. The first Rows are in the
	// table, and the first Stories have a story.
	ranked        []int
	Rows, Stories int
}

// packData fits the data into its share of the page, and returns it as base64 of
// gzip. If all is too much, it leaves out stories, and then rows.
func packData(w *sim.Workload, runs []*Recorder, c charts) (string, selection, error) {
	const fewStories = 1000
	d := data{Charts: c}
	for _, r := range runs {
		d.Runs = append(d.Runs, r.summary.Config)
	}
	s := selection{ranked: rank(w, runs), Rows: min(len(w.Jobs), maxRows/len(runs)), Stories: min(len(w.Jobs), maxStories/len(runs))}
	for {
		d.Jobs = newJobTable(w, runs, s)
		packed, err := compress(d)
		if err != nil || len(packed) <= maxDataBytes || s.Rows == 0 {
			return packed, s, err
		}
		fit := 0.9 * maxDataBytes / float64(len(packed))
		if s.Stories > fewStories {
			s.Stories = max(int(fit*fit*float64(s.Stories)), fewStories)
		} else {
			s.Rows = int(fit * float64(s.Rows))
			s.Stories = min(s.Stories, s.Rows)
		}
	}
}

// compress uses the URL alphabet, which needs no escape in an attribute.
func compress(d data) (string, error) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if err := json.NewEncoder(z).Encode(d); err != nil {
		return "", err
	}
	err := z.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

// rank orders the jobs by how badly they fared in their worst run: those that failed
// or never started, and then by their wait.
func rank(w *sim.Workload, runs []*Recorder) []int {
	jobs, harm := make([]int, len(w.Jobs)), make([]time.Duration, len(w.Jobs))
	for i := range jobs {
		jobs[i] = i
		for _, r := range runs {
			outcome := r.summary.Result.Jobs[i]
			if outcome.Failed || outcome.Started == sim.Never && w.Jobs[i].At <= r.summary.Result.End {
				outcome.Queued += sim.MaxTime
			}
			harm[i] = max(harm[i], outcome.Queued)
		}
	}
	slices.SortStableFunc(jobs, func(a, b int) int { return cmp.Compare(harm[b], harm[a]) })
	return jobs
}

func newJobTable(w *sim.Workload, runs []*Recorder, s selection) *jobTable {
	t := &jobTable{
		Name: []string{}, Whys: [][]int{{}}, Runs: make([]runColumns, len(runs)),
		textPlaces: map[string]int{}, whyPlaces: map[*words.Why]int{nil: 0},
	}
	told := make([]bool, len(w.Jobs))
	for _, i := range s.ranked[:s.Stories] {
		told[i] = true
	}
	for _, i := range slices.Sorted(slices.Values(s.ranked[:s.Rows])) {
		job := &w.Jobs[i]
		t.Name = append(t.Name, job.Name)
		t.Request = append(t.Request, t.text(words.Request(job)))
		t.Quota = append(t.Quota, t.text(job.Quota))
		t.Priority = append(t.Priority, job.Priority)
		t.Tasks = append(t.Tasks, job.Tasks())
		t.Minimum = append(t.Minimum, job.Minimum())
		t.Submit = append(t.Submit, job.At.Seconds())
		if actual := runs[0].summary.Actual; actual != nil {
			t.Actual = append(t.Actual, actual.Waits[i].Seconds())
		}
		for k, r := range runs {
			t.addOutcome(&t.Runs[k], r, job, i, told[i])
		}
	}
	return t
}

func (t *jobTable) addOutcome(c *runColumns, r *Recorder, job *sim.Job, i int, told bool) {
	outcome := r.summary.Result.Jobs[i]
	var wait *float64
	if job.At <= r.summary.Result.End {
		wait = new(outcome.Queued.Seconds())
	}
	var entries []entry
	if told {
		entries = t.story(job, r.journal.Story(i))
	}
	c.State = append(c.State, t.text(r.journal.State(i)))
	c.Wait = append(c.Wait, wait)
	c.Evictions = append(c.Evictions, outcome.Evictions)
	c.Cause = append(c.Cause, t.text(r.journal.Cause(i)))
	c.Story = append(c.Story, entries)
}

func (t *jobTable) story(job *sim.Job, all []story.Entry) []entry {
	if cut := len(all) - maxEntries; cut > 1 {
		gap := story.Entry{Kind: story.Gap, At: all[maxEntries/2].At, Text: fmt.Sprintf("%s more entries, which -explain prints", words.Count(cut))}
		all = slices.Concat(all[:maxEntries/2], []story.Entry{gap}, all[maxEntries/2+cut:])
	}
	entries := make([]entry, len(all))
	for i, e := range all {
		entries[i] = entry{Kind: e.Kind, After: (e.At - job.At).Seconds(), Lasted: max(e.Until-e.At, 0).Seconds(), Text: e.Text, Other: e.Other, Why: t.why(e.Why)}
	}
	return entries
}

func (t *jobTable) text(s string) int {
	place, ok := t.textPlaces[s]
	if !ok {
		place = len(t.Texts)
		t.textPlaces[s], t.Texts = place, append(t.Texts, s)
	}
	return place
}

func (t *jobTable) why(why *words.Why) int {
	place, ok := t.whyPlaces[why]
	if !ok {
		sentences := make([]int, len(why.Sentences))
		for i, sentence := range why.Sentences {
			sentences[i] = t.text(sentence)
		}
		place = len(t.Whys)
		t.whyPlaces[why], t.Whys = place, append(t.Whys, sentences)
	}
	return place
}
