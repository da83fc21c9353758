package input

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"time"
)

// A Layout says what a [Table] holds. A column goes by the name that its format
// documents, and is found whatever its letter case, spaces, "-" and "_".
type Layout struct {
	// Rows is what messages call the rows, and Limit bounds them.
	Rows  string
	Limit int
	// Required lists the columns that the header must have, and Optional the
	// others that are read.
	Required, Optional []string
	// StandIns gives the column that will do in place of a required one.
	StandIns map[string]string
	// FreeText is for a format that quotes nothing. It lists the columns, none
	// of them read, whose text may hold the separator.
	FreeText []string
	// Advice says how to get a file with the right header.
	Advice string
}

// A Table reads the rows of a text file by the names of its columns. Each method
// that reads a cell notes what is wrong with it among the Faults.
type Table struct {
	Faults
	// Line is the line of the current row.
	Line int
	// CutShort says that there are more rows than the limit.
	CutShort bool

	layout  Layout
	numbers Numbers
	next    rowReader
	header  header
	columns map[string]int
	row     []string
}

// OpenTable finds the header, which is the first line that has all the required
// columns under some separator. After a fault the table has no rows.
func OpenTable(file string, r io.Reader, layout Layout) *Table {
	t := &Table{Faults: Faults{File: file}, layout: layout, columns: map[string]int{}}
	text := bufio.NewReader(Lines(r))
	header, lacks, err := findHeader(text, layout)
	switch {
	case err != nil:
		t.Add(0, "", err)
	case header.line == 0:
		t.Addf(0, "", "found no header with the columns %s: %s", strings.Join(lacks, ", "), layout.Advice)
	case len(lacks) > 0:
		t.Addf(header.line, "", "the header lacks %s: %s", strings.Join(lacks, ", "), layout.Advice)
	default:
		t.header, t.next = header, header.rows(text, layout)
		t.numbers = Numbers{Faults: &t.Faults, DotIsUsual: header.separator == ","}
		t.findColumns()
	}
	return t
}

func (t *Table) findColumns() {
	for _, name := range slices.Concat(t.layout.Required, t.layout.Optional) {
		i := t.header.index(name)
		if i < 0 {
			continue
		}
		if slices.Contains(t.header.keys[i+1:], t.header.keys[i]) {
			t.Addf(t.header.line, name, "the column appears twice")
		}
		t.columns[name] = i
	}
}

// Has reports whether the header has a column.
func (t *Table) Has(column string) bool {
	_, ok := t.columns[column]
	return ok
}

// Rows moves to each row that is neither empty nor the header again, and yields
// its line. No row at all is a fault, and so are more than the limit.
func (t *Table) Rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		if t.next == nil {
			return
		}
		defer t.numbers.Settle()
		count := 0
		for t.advance() {
			if count++; count > t.layout.Limit {
				t.Addf(t.Line, "", "there are more %s than the limit of %d", t.layout.Rows, t.layout.Limit)
				t.CutShort = true
				return
			}
			if !yield(t.Line) {
				return
			}
		}
		if count == 0 && t.Len() == 0 {
			t.Addf(t.header.line, "", "there are no %s below the header", t.layout.Rows)
		}
	}
}

func (t *Table) advance() bool {
	for !t.Full() {
		row, line, err := t.next()
		switch {
		case errors.Is(err, io.EOF):
			return false
		case err != nil && line == 0:
			t.Add(0, "", err)
			return false
		case err != nil:
			t.Add(line, "", err)
			continue
		}
		filled := 0
		for i := range row {
			if row[i] = strings.TrimSpace(row[i]); row[i] != "" {
				filled = i + 1
			}
		}
		t.row, t.Line = row, line
		if filled > len(t.header.keys) {
			t.Addf(line, "", "the row has %d cells, and the header %d", filled, len(t.header.keys))
		} else if filled > 0 && !slices.Equal(row, t.header.cells) {
			return true
		}
	}
	return false
}

// Reaches reports whether the current row is long enough to have the column.
func (t *Table) Reaches(column string) bool {
	i, ok := t.columns[column]
	return ok && i < len(t.row)
}

// Cell returns a cell as it is, or "" if there is none.
func (t *Table) Cell(column string) string {
	if i, ok := t.columns[column]; ok && i < len(t.row) {
		return t.row[i]
	}
	return ""
}

// Check notes err, unless it is nil, as a fault of a cell of the current row.
func (t *Table) Check(column string, err error) {
	if err != nil {
		t.Add(t.Line, column, err)
	}
}

// Optional returns a cell, or "" for the word by which pandas writes nothing.
func (t *Table) Optional(column string) string {
	text := t.Cell(column)
	if strings.EqualFold(text, "nan") {
		return ""
	}
	t.Check(column, CheckText(text))
	return text
}

// Name returns a cell that must be a name.
func (t *Table) Name(column string) string {
	text := t.Cell(column)
	t.Check(column, CheckName(text))
	return strings.Clone(text) // a cell keeps its whole row alive
}

// Whole returns a cell that must be a whole number from least to most.
func (t *Table) Whole(column string, least, most int64) (n int64, ok bool) {
	return t.numbers.Whole(t.Line, column, t.Cell(column), least, most)
}

// Seconds returns a cell that must be a number of seconds, and not negative.
func (t *Table) Seconds(column string) (d time.Duration, ok bool) {
	d, ok = t.numbers.Seconds(t.Line, column, t.Cell(column))
	if d < 0 {
		t.Addf(t.Line, column, "%s is negative", t.Cell(column))
		return 0, false
	}
	return d, ok
}
