package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATimelineKeepsItsIntegralAsItGrows(t *testing.T) {
	line := newTimeline()
	s := line.newSeries()
	for hour := range 1000 {
		s.now = float64(hour % 2 * 6)
		line.advance(time.Duration(hour+1) * time.Hour)
	}
	steps, total := line.steps(s), 0.0
	for _, each := range steps {
		total += each.mean * (each.to - each.from)
	}
	assert.InEpsilon(t, 3*1000*3600, total, 1e-9)
	assert.LessOrEqual(t, len(steps), maxBuckets)
	assert.Greater(t, len(steps), maxBuckets/2)
}
