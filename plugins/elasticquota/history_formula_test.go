package elasticquota

import (
	"encoding/json"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f fraction) float() float64 { return float64(f) / float64(whole) }

func TestPublishedFormulas(t *testing.T) {
	var file struct {
		Cases []struct {
			Name, Kind string
			Input      struct {
				Held, Amount, K float64
				HalfLife        int64   `json:"half_life_s"`
				Age             int64   `json:"age_s"`
				After           []int64 `json:"after_samples"`
				Spare           int64
				Weights         []int64
				Usage           []float64
			}
			Expect struct {
				Consumed  []float64
				Tolerance float64
				CountsAs  float64 `json:"counts_as"`
				Split     []int64
			}
		}
	}
	data, err := os.ReadFile("../../testdata/vectors/fair-share.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	checked := 0
	for _, c := range file.Cases {
		in, want := c.Input, c.Expect
		halfLife := time.Duration(in.HalfLife) * time.Second
		switch {
		case c.Kind == "kueue-decay":
			r := record{present: whole}
			for i, ticks := range in.After {
				assert.InDelta(t, want.Consumed[i], in.Held*r.at(ticks, decayOf(halfLife)).float(), want.Tolerance, c.Name)
			}
		case c.Kind == "kai-decay":
			r := record{usage: whole}
			assert.InDelta(t, want.CountsAs, in.Amount*r.at(in.Age/tickSeconds, decayOf(halfLife)).float(), 1e-9, c.Name)
		case c.Kind == "kai-split" && in.K == 1:
			var d divider
			for i, weight := range in.Weights {
				d.siblings = append(d.siblings, claimant{demand: in.Spare, weight: weight, usage: fraction(in.Usage[i] * float64(whole))})
			}
			d.divide(in.Spare, 0)
			assert.Equal(t, want.Split, []int64{d.siblings[0].share, d.siblings[1].share}, c.Name)
		default:
			continue
		}
		checked++
	}
	assert.Equal(t, 4, checked)
}

func TestDecayOfAnyHalfLife(t *testing.T) {
	for _, halfLife := range []time.Duration{1, time.Second, time.Minute, Tick, 7 * time.Minute, 168 * time.Hour, math.MaxInt64} {
		want := math.Pow(0.5, float64(Tick)/float64(halfLife))
		assert.InDelta(t, want, float64(decayOf(halfLife))/float64(noDecay), 1e-15, halfLife)
	}
}

func TestTicksFallOnMultiplesBefore1970Too(t *testing.T) {
	for seconds, want := range map[int64]int64{-301: -2, -300: -1, -1: -1, 0: 0, 299: 0, 300: 1} {
		assert.Equal(t, want, tickAt(time.Unix(seconds, 0)), seconds)
	}
}

func TestDivision(t *testing.T) {
	for name, c := range map[string]struct {
		siblings []claimant
		want     []int64
	}{
		"a higher priority goes first, after the guarantees": {
			[]claimant{{demand: 10, min: 2, weight: 9}, {demand: 10, weight: 1, priority: 1}}, []int64{2, 8},
		},
		"equals share by weight, and leave the rest to those below": {
			[]claimant{{demand: 10, weight: 1, priority: -1}, {demand: 3, weight: 1}, {demand: 4, weight: 3}}, []int64{3, 3, 4},
		},
		"the heaviest user gets what nobody else wants": {
			[]claimant{{demand: 10, weight: 1, usage: whole}, {demand: 3, weight: 1}}, []int64{7, 3},
		},
		"history leaves a guarantee alone": {
			[]claimant{{demand: 10, min: 4, weight: 1, usage: whole}, {demand: 10, weight: 1}}, []int64{4, 6},
		},
		"when all have used everything, the plain weights count": {
			[]claimant{{demand: 10, weight: 1, usage: whole}, {demand: 10, weight: 1, usage: whole}}, []int64{5, 5},
		},
	} {
		d := divider{siblings: c.siblings}
		d.divide(10, c.siblings[0].min)
		for i, want := range c.want {
			assert.Equal(t, want, d.siblings[i].share, "%s: sibling %d", name, i)
		}
	}
}

func TestStoredHistory(t *testing.T) {
	h := newHistory(time.Hour)
	h.add(&record{subject{"b", "gpu"}, -7, whole / 3, whole})
	h.add(&record{subject{"", "cpu"}, 1 << 40, 0, 1})
	data := h.save()
	again := newHistory(time.Hour)
	require.NoError(t, again.load(stateVersion, data))
	assert.Equal(t, h.records, again.records)

	assert.ErrorContains(t, newHistory(time.Hour).load(stateVersion, data[:len(data)-1]), "record 2")
	assert.ErrorContains(t, again.load(stateVersion, data), "twice")
	h.records[0].usage, h.encoded = whole+1, nil
	assert.ErrorContains(t, newHistory(time.Hour).load(stateVersion, h.save()), "no fraction")
}
