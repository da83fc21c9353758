// Package tally keeps a scheduler's counters.
package tally

import (
	"maps"
	"slices"
	"strings"
)

// A Counter only goes up.
type Counter struct {
	Name string
	// Labels alternate between names and values.
	Labels []string
	Value  int64
	table  *Table
}

// Add adds n, unless it is negative or the table is paused.
func (c *Counter) Add(n int64) {
	if n > 0 && !c.table.Paused {
		c.Value += n
	}
}

// Table is a set of counters. Its zero value is empty.
type Table struct {
	// Paused is set during a dry run, which must not count.
	Paused   bool
	counters map[string]*Counter
}

// Counter returns the counter of that name and those labels, which it makes if need be.
func (t *Table) Counter(name string, labels ...string) *Counter {
	key := name + "\x00" + strings.Join(labels, "\x00")
	c := t.counters[key]
	if c == nil {
		if t.counters == nil {
			t.counters = map[string]*Counter{}
		}
		c = &Counter{Name: name, Labels: slices.Clone(labels), table: t}
		t.counters[key] = c
	}
	return c
}

// Sorted returns the counters by name and labels.
func (t *Table) Sorted() []*Counter {
	list := make([]*Counter, 0, len(t.counters))
	for _, key := range slices.Sorted(maps.Keys(t.counters)) {
		list = append(list, t.counters[key])
	}
	return list
}
