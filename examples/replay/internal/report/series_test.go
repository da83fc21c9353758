package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATimelineIsExactAtFirstAndKeepsItsIntegralAsItGrows(t *testing.T) {
	var line timeline
	s := line.newSeries()
	for hour := range 10_000 {
		s.now = float64(hour % 2 * 6)
		line.advance(time.Duration(hour+1) * time.Hour)
		if hour == 2 {
			assert.Equal(t, []float64{0, 6, 0}, line.means(s))
		}
	}
	assert.InEpsilon(t, 3*10_000*3600, s.integral(), 1e-9)
	assert.Equal(t, 24*time.Hour, line.width)
	assert.Len(t, line.starts, 417)
	assert.InDelta(t, 3, line.means(s)[5], 1e-9)
}
