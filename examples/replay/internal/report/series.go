package report

import "time"

// maxBuckets bounds the points of a line, however long the run is.
const maxBuckets = 400

// A series is one quantity over time.
type series struct {
	// now is the value that holds from the latest instant on.
	now float64
	// sums has the integral of the value over each bucket, in value-seconds.
	sums []float64
}

// A timeline keeps series in buckets of one width. When the run outgrows them,
// neighbours merge and the width doubles, so memory does not grow with the run.
type timeline struct {
	width  time.Duration
	filled time.Duration
	all    []*series
}

func newTimeline() timeline { return timeline{width: time.Second / 256} }

func (t *timeline) newSeries() *series {
	s := &series{sums: make([]float64, maxBuckets)}
	t.all = append(t.all, s)
	return s
}

// advance accounts for every series holding its value until end.
func (t *timeline) advance(end time.Duration) {
	for end > t.width*maxBuckets {
		t.width *= 2
		for _, s := range t.all {
			for i := range maxBuckets / 2 {
				s.sums[i] = s.sums[2*i] + s.sums[2*i+1]
			}
			clear(s.sums[maxBuckets/2:])
		}
	}
	for t.filled < end {
		bucket := t.filled / t.width
		until := min(end, (bucket+1)*t.width)
		seconds := (until - t.filled).Seconds()
		for _, s := range t.all {
			s.sums[bucket] += s.now * seconds
		}
		t.filled = until
	}
}

// A step is the mean of a series between two times, in seconds.
type step struct{ from, to, mean float64 }

func (t *timeline) steps(s *series) []step {
	var steps []step
	for i, from := 0, time.Duration(0); from < t.filled; i, from = i+1, from+t.width {
		to := min(from+t.width, t.filled)
		steps = append(steps, step{from.Seconds(), to.Seconds(), s.sums[i] / (to - from).Seconds()})
	}
	return steps
}
