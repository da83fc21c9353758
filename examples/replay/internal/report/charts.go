package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth/examples/replay/internal/words"
)

// These bound the charts, and with that their part of the page.
const (
	maxResources   = 6
	maxQuotaCharts = 120
)

// charts is the charts as the page's script reads them.
type charts struct {
	// Clocks has the steps of each run.
	Clocks  []clock `json:"clocks"`
	Cluster []chart `json:"cluster"`
	Quotas  []chart `json:"quotas"`

	omittedResources, omittedQuotas int
}

type clock struct {
	// Times has the start of each step in seconds, and then the end of the run.
	Times []float64 `json:"times"`
	// Width is that of a step, or zero if values are exact.
	Width float64 `json:"width"`
}

type chart struct {
	Title string `json:"title"`
	// Label names the values, unless several runs' are compared.
	Label string `json:"label"`
	Note  string `json:"note,omitempty"`
	// Resource is what the chart of a quota is about.
	Resource string `json:"resource,omitempty"`
	Lines    []line `json:"lines"`
}

type line struct {
	Run int `json:"run"`
	// Role is "value", "capacity", "entitled", "guaranteed" or "borrowed".
	Role string `json:"role"`
	// Values has one for each of the run's times.
	Values []float64 `json:"values"`
}

func newCharts(runs []*Recorder) charts {
	c, waiting := charts{Cluster: []chart{}, Quotas: []chart{}}, chart{Title: "Jobs waiting", Label: "Waiting"}
	for i, r := range runs {
		c.Clocks = append(c.Clocks, r.clock())
		waiting.Lines = append(waiting.Lines, r.line(i, "value", r.waiting, 1))
	}
	resources := usedResources(runs)
	c.omittedResources = max(len(resources)-maxResources, 0)
	resources = resources[:len(resources)-c.omittedResources]
	if slices.ContainsFunc(runs, func(r *Recorder) bool { return r.time.filled > 0 }) {
		c.Cluster = append(c.Cluster, waiting)
	}
	for _, name := range resources {
		c.Cluster = append(c.Cluster, resourceChart(runs, name))
	}
	for i, r := range runs {
		keys, omitted := r.busiestShares(resources, maxQuotaCharts/len(runs))
		c.omittedQuotas = max(c.omittedQuotas, omitted)
		for _, key := range keys {
			c.Quotas = append(c.Quotas, r.quotaChart(i, key))
		}
	}
	return c
}

func (r *Recorder) clock() clock {
	c := clock{Width: r.time.width.Seconds()}
	for _, start := range r.time.starts {
		c.Times = append(c.Times, start.Seconds())
	}
	c.Times = append(c.Times, r.time.filled.Seconds())
	return c
}

// line gives a series in units of the given size. Small exact values keep their thousandths.
func (r *Recorder) line(run int, role string, s *series, size float64) line {
	values := append(r.time.means(s), s.now)
	for i, value := range values {
		precision := 1000.0
		if value /= size; value >= 1000 || value >= 1 && r.time.width > 0 {
			precision = 10
		}
		values[i] = math.Round(value*precision) / precision
	}
	return line{run, role, values}
}

func (s *series) integral() (sum float64) {
	for _, part := range s.sums {
		sum += part
	}
	return sum
}

func (s *series) isZero() bool { return s.now == 0 && s.integral() == 0 }

func usedResources(runs []*Recorder) []string {
	used := map[string]bool{}
	for _, r := range runs {
		for name, u := range r.resources {
			if !u.used.isZero() {
				used[name] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(used), words.CompareResources)
}

func resourceChart(runs []*Recorder, name string) chart {
	unit, size := words.Unit(name)
	c := chart{Title: words.Heading(name), Label: unit + " in use"}
	var capacity line // it is the same in every run, so the longest gives it
	for i, r := range runs {
		u := r.resources[name]
		if u == nil {
			continue
		}
		c.Lines = append(c.Lines, r.line(i, "value", u.used, size))
		if capacity.Values == nil || r.time.filled > runs[capacity.Run].time.filled {
			capacity = r.line(i, "capacity", u.total, size)
		}
		if len(runs) == 1 && u.total.integral() > 0 {
			c.Note = words.Percent(u.used.integral()/u.total.integral()) + " of capacity over the run"
		}
	}
	c.Lines = append(c.Lines, capacity)
	return c
}

// busiestShares returns the shares to draw, in the order of the page, and how many
// it leaves out. The default quota alone has nothing to show.
func (r *Recorder) busiestShares(resources []string, most int) (keys []shareKey, omitted int) {
	for key, s := range r.shares {
		if slices.Contains(resources, key.resource) && (s.mostUsed > 0 || !s.guaranteed.isZero()) {
			keys = append(keys, key)
		}
	}
	if !slices.ContainsFunc(keys, func(k shareKey) bool { return k.quota != "" }) {
		return nil, 0
	}
	slices.SortFunc(keys, func(a, b shareKey) int {
		return cmp.Or(words.CompareResources(a.resource, b.resource), cmp.Compare(r.shares[b].mostUsed, r.shares[a].mostUsed), strings.Compare(a.quota, b.quota))
	})
	kept := min(len(keys), most)
	return keys[:kept], len(keys) - kept
}

func (r *Recorder) quotaChart(run int, key shareKey) chart {
	s := r.shares[key]
	unit, size := words.Unit(key.resource)
	c := chart{Title: cmp.Or(key.quota, "No quota"), Label: unit + " in use", Resource: words.Resource(key.resource), Note: "never borrowed", Lines: []line{
		r.line(run, "value", s.used, size),
		r.line(run, "borrowed", s.borrowed, size),
		r.line(run, "guaranteed", s.guaranteed, size),
		r.line(run, "entitled", s.entitled, size),
	}}
	if s.mostBorrowed > 0 {
		c.Note = "borrowed up to " + words.Amount(key.resource, s.mostBorrowed)
	}
	if seconds := s.borrowing.integral(); seconds > 0 {
		c.Note += fmt.Sprintf(", for %s in all", words.Span(seconds))
	}
	return c
}
