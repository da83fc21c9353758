package input_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth/scheduler/sim/internal/input"
)

func TestANumberIsReadIfItsFileLeavesItOneMeaning(t *testing.T) {
	for _, c := range []struct {
		// cells are whole numbers, or seconds where they end in "s".
		cells      string
		dotIsUsual bool
		want       []float64
	}{
		{"9,973,962|-1|1e3|6.000E+03", false, []float64{9973962, -1, 1000, 6000}},
		{"9.973.962|9 973 962|9'973'962|12\u00a0000", false, []float64{9973962, 9973962, 9973962, 12000}},
		{"1,234.5s|1.234,5s|0,250s|8,0", false, []float64{1234.5, 1234.5, 0.25, 8}},
		{"12,000|427,061s|9,973,962s", false, []float64{12000, 427061, 9973962}},
		{"12.000|3.152", false, []float64{12000, 3152}},
		{"1,5s|2,125s", false, []float64{1.5, 2.125}},
		{"1.250s", true, []float64{1.25}},
		{"9.973.962s|427.061s", true, []float64{9973962, 427061}},
		{"12,000", false, nil},
		{"1.250s", false, nil},
		{"3.152", true, nil},
		{"12.000|8.0", false, nil},
		{"2,125s|1,5s", false, nil},
		{"427.061s|9.973.962s", true, nil},
		{"12,000|9,973,962|1,5s", false, nil},
		{"1,23,4", false, nil},
		{",", false, nil},
	} {
		n := input.Numbers{Faults: &input.Faults{}, DotIsUsual: c.dotIsUsual}
		var got []float64
		for cell := range strings.SplitSeq(c.cells, "|") {
			if text, ok := strings.CutSuffix(cell, "s"); ok {
				d, _ := n.Seconds(1, "", text)
				got = append(got, d.Seconds())
			} else {
				whole, _ := n.Whole(1, "", text, -1, 1e9)
				got = append(got, float64(whole))
			}
		}
		if n.Settle(); c.want == nil {
			assert.Error(t, n.Faults.Err(), c.cells)
		} else if assert.NoError(t, n.Faults.Err(), c.cells) {
			assert.Equal(t, c.want, got, c.cells)
		}
	}
}
