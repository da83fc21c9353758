package report

import "time"

// maxSteps bounds the steps of a line, however long the run is.
const maxSteps = 800

// narrowest is the least width of a step. Doubling it gives round parts of a day.
const narrowest = 24 * time.Hour / (1 << 16)

// A series is one quantity over time.
type series struct {
	// now is the value that holds from the latest instant on.
	now float64
	// sums has the integral of the value over each step, in value-seconds.
	sums []float64
}

// A timeline keeps series in steps. At first each instant begins one, so values are
// exact. A run that has too many gets steps of one width, which doubles whenever it
// must, so memory does not grow with the run.
type timeline struct {
	// starts has the start of each step. The last step ends at filled.
	starts []time.Duration
	filled time.Duration
	// width is zero while values are exact.
	width time.Duration
	all   []*series
}

func (t *timeline) newSeries() *series {
	s := &series{sums: make([]float64, len(t.starts))}
	t.all = append(t.all, s)
	return s
}

func (t *timeline) end(step int) time.Duration {
	if step+1 < len(t.starts) {
		return t.starts[step+1]
	}
	return t.filled
}

// advance accounts for every series holding its value until end.
func (t *timeline) advance(end time.Duration) {
	if t.width == 0 && len(t.starts) == maxSteps || t.width > 0 && end > t.width*maxSteps {
		t.coarsen(end)
	}
	t.fill(end, func(i int) float64 { return t.all[i].now })
}

// fill adds the time until end, during which series number i has value(i).
func (t *timeline) fill(end time.Duration, value func(i int) float64) {
	for t.filled < end {
		until := end
		if t.width > 0 {
			until = min(end, t.filled.Truncate(t.width)+t.width)
		}
		if t.width == 0 || t.filled%t.width == 0 {
			t.starts = append(t.starts, t.filled)
			for _, s := range t.all {
				s.sums = append(s.sums, 0)
			}
		}
		for i, s := range t.all {
			s.sums[len(s.sums)-1] += value(i) * (until - t.filled).Seconds()
		}
		t.filled = until
	}
}

// coarsen pours the steps so far into wider ones, of which few enough reach end.
func (t *timeline) coarsen(end time.Duration) {
	old, means := *t, make([][]float64, len(t.all))
	for i, s := range t.all {
		means[i], s.sums = t.means(s), nil
	}
	t.starts, t.filled, t.width = nil, 0, max(t.width, narrowest)
	for t.width*maxSteps < end {
		t.width *= 2
	}
	for step := range old.starts {
		t.fill(old.end(step), func(i int) float64 { return means[i][step] })
	}
}

// means returns the mean of a series over each step.
func (t *timeline) means(s *series) []float64 {
	means := make([]float64, len(t.starts))
	for step, start := range t.starts {
		means[step] = s.sums[step] / (t.end(step) - start).Seconds()
	}
	return means
}
