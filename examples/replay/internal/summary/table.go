package summary

import (
	"fmt"
	"slices"

	"github.com/berth/berth/examples/replay/internal/words"
)

// A Table lays figures of several runs of one workload side by side.
type Table struct {
	Title string
	Rows  []Row
	// Whole, unless it is zero, is what every figure is a part of.
	Whole float64
	// Omitted counts the rows that were left out to keep it short.
	Omitted int
}

// A Row is one figure of every run.
type Row struct {
	Label, Note string
	Cells       []Cell
}

// A Cell is one figure of one run.
type Cell struct {
	Value float64
	Text  string
	// Change compares it with the first run's, such as "-14%", and Verdict is
	// "better" or "worse". Either may be empty.
	Change, Verdict string
}

// A Measure says how a figure is written, and which way is good.
type Measure struct {
	Format func(float64) string
	Good   Direction
}

// A Direction is the sign of a change for the better.
type Direction float64

// The directions.
const (
	Lower   Direction = -1
	Neither Direction = 0
	Higher  Direction = 1
)

// Count writes a figure that is a whole number.
func Count(n float64) string { return words.Count(int(n)) }

// Row makes a row of one value for each run.
func (m Measure) Row(label string, values []float64) Row {
	row, base := Row{Label: label}, values[0]
	for _, value := range values {
		cell := Cell{Value: value, Text: m.Format(value)}
		if cell.Text != m.Format(base) {
			cell.Change, cell.Verdict = change(base, value), m.verdict(value-base)
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

func change(base, value float64) string {
	switch {
	case base == 0:
		return ""
	case value >= 10*base:
		return "×" + words.Count(int(value/base))
	}
	return fmt.Sprintf("%+.1f%%", 100*(value-base)/base)
}

func (m Measure) verdict(difference float64) string {
	switch gain := difference * float64(m.Good); {
	case gain > 0:
		return "better"
	case gain < 0:
		return "worse"
	}
	return ""
}

// IsZero reports whether the figure is zero in every run.
func (r Row) IsZero() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Value != 0 })
}

// Peak returns the largest value in the table.
func (t Table) Peak() (peak float64) {
	for _, row := range t.Rows {
		for _, cell := range row.Cells {
			peak = max(peak, cell.Value)
		}
	}
	return peak
}

// WithRows returns those of the tables that are not empty.
func WithRows(tables ...Table) []Table {
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

// Each returns one value for each item.
func Each[T any](items []T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
