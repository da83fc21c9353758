package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// teamNodes has each team's nodes of 8 GPUs in SenseTime's Venus cluster, as the
// simulators of Hu et al. (SC 2021) divide it.
var teamNodes = map[string]int{
	"vcEwI": 9, "vcWoR": 5, "vcHvQ": 8, "vcvGl": 20, "vc8Gr": 6, "vcKeu": 12, "vcKrE": 4, "vcYVn": 11,
	"vchbv": 4, "vcLTP": 8, "vchA3": 3, "vcJsw": 32, "vcefl": 10, "vcvlY": 2, "vcgkz": 1,
}

// A month is the jobs of those teams.
type month struct {
	jobs []teamJob
	// pooledHarm is worked out once, since it is the same every time.
	pooledHarm func() harm
}

type teamJob struct {
	name, team        string
	gpus, at, seconds int
}

func newMonth(jobs []teamJob) *month {
	m := &month{jobs: jobs}
	m.pooledHarm = sync.OnceValue(func() harm { return harmOf(m.workload(pooled)) })
	return m
}

// readHelios reads the columns job_id, vc, gpu_num, submit_s and duration_s.
func readHelios(dir string) (*month, error) {
	file, err := os.Open(filepath.Join(dir, "traces", "helios-venus-2020-09.csv.gz"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	var jobs []teamJob
	for line := 1; line < len(rows); line++ {
		cells := map[string]string{}
		for i, column := range rows[0] {
			cells[column] = rows[line][i]
		}
		j := teamJob{name: cells["job_id"], team: cells["vc"]}
		for column, into := range map[string]*int{"gpu_num": &j.gpus, "submit_s": &j.at, "duration_s": &j.seconds} {
			if *into, err = strconv.Atoi(cells[column]); err != nil {
				return nil, fmt.Errorf("%s: line %d: %s: %w", file.Name(), line+1, column, err)
			}
		}
		jobs = append(jobs, j)
	}
	return newMonth(jobs), nil
}

// generatedMonth has the trace's form: mostly single GPUs, runtimes with a long tail,
// and teams that each ask for three quarters of their nodes' time.
func generatedMonth() *month {
	const seconds = 26 * 24 * 3600
	random := rand.New(rand.NewPCG(1, 3))
	var jobs []teamJob
	for _, team := range slices.Sorted(maps.Keys(teamNodes)) {
		size := 8 * teamNodes[team]
		for work := 0; work < size*seconds*3/4; {
			j := teamJob{name: fmt.Sprint("job-", len(jobs)), team: team, at: random.IntN(seconds)}
			j.gpus = min(draw(random, []int{1, 2, 4, 8, 16, 32, 64}, []float64{57, 5, 8, 20, 4, 3, 3}), size)
			j.seconds = 1 + int(min(math.Exp(7.3+2.1*random.NormFloat64()), seconds/2))
			jobs, work = append(jobs, j), work+j.gpus*j.seconds
		}
	}
	return newMonth(jobs)
}

// draw returns one of the values, by their odds.
func draw[T any](random *rand.Rand, values []T, odds []float64) T {
	left := random.Float64() * sum(odds)
	for i, chance := range odds {
		if left -= chance; left < 0 {
			return values[i]
		}
	}
	return values[len(values)-1]
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

type sharing bool

const (
	// apart keeps each team to its own nodes, and pooled guarantees it as many GPUs of one cluster.
	apart  sharing = false
	pooled sharing = true
)

func (m *month) workload(s sharing) *sim.Workload {
	w := &sim.Workload{}
	for _, team := range slices.Sorted(maps.Keys(teamNodes)) {
		for i := range teamNodes[team] {
			w.Nodes = append(w.Nodes, berth.Node{Name: fmt.Sprint(team, "-", i), Allocatable: berth.Resources{gpu: 8}, Labels: map[string]string{"team": team}})
		}
		if s == pooled {
			w.Quotas = append(w.Quotas, berth.Quota{Name: team, Min: berth.Resources{gpu: int64(8 * teamNodes[team])}})
		}
	}
	for _, j := range m.jobs {
		w.Jobs = append(w.Jobs, j.job(s))
	}
	return w
}

// job fills whole nodes, and puts the rest in one more task.
func (j teamJob) job(s sharing) sim.Job {
	job := sim.Job{Job: berth.Job{Name: j.name}, At: time.Duration(j.at) * time.Second, Runtime: time.Duration(j.seconds) * time.Second}
	var selector map[string][]string
	if s == pooled {
		job.Quota = j.team
	} else {
		selector = map[string][]string{"team": {j.team}}
	}
	add := func(tasks, gpus int) {
		if tasks > 0 && gpus > 0 {
			job.Groups = append(job.Groups, berth.Group{Count: tasks, Request: berth.Resources{gpu: int64(gpus)}, NodeSelector: selector})
		}
	}
	add(j.gpus/8, 8)
	add(1, j.gpus%8)
	return job
}

func teams(s sharing) func(*workload) time.Duration {
	return func(w *workload) time.Duration { return replay(w.month.workload(s), "").SchedulerTime }
}
