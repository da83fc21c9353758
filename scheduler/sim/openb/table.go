package openb

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/scheduler/sim/internal/input"
)

// A table reads the rows of a CSV file by the names of its columns.
type table struct {
	input.Faults
	csv     *csv.Reader
	header  []string
	columns map[string]int
	top     int // the header's line
	line    int // the current row's line
	row     []string
	// cutShort says that there are more rows than the limit.
	cutShort bool
}

// openTable finds the header, which is the first line that has all the required
// columns under some separator. After a fault the table has no rows.
func openTable(file string, r io.Reader, required, optional []string) *table {
	t := &table{Faults: input.Faults{File: file}}
	text := bufio.NewReader(input.Lines(r))
	nearest, missing := 0, required
	for t.top <= input.MaxTitleLines {
		line, err := text.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			t.Add(0, "", err)
			return t
		}
		t.top++
		for _, separator := range ",\t;|" {
			header := headerCells(line, separator)
			lacks := slices.DeleteFunc(slices.Clone(required), func(c string) bool { return slices.Contains(header, c) })
			if len(lacks) == 0 {
				t.start(newCSV(text, separator), header, slices.Concat(required, optional))
				return t
			}
			if len(lacks) < len(missing) {
				nearest, missing = t.top, lacks
			}
		}
		if err != nil {
			break
		}
	}
	if nearest > 0 {
		t.Addf(nearest, "", "the header lacks %s", strings.Join(missing, ", "))
	} else {
		t.Addf(0, "", "found no header with the columns %s: the file must be CSV, in UTF-8 or with a byte order mark", strings.Join(required, ", "))
	}
	return t
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.TrimLeadingSpace = separator != '\t' // it would swallow empty cells
	return c
}

// headerCells splits a line, and spells "CPU Milli" as "cpu_milli".
func headerCells(line string, separator rune) []string {
	cells, err := newCSV(strings.NewReader(line), separator).Read()
	if err != nil {
		return nil
	}
	for i, c := range cells {
		cells[i] = strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(c, "-", " "))), "_")
	}
	return cells
}

func (t *table) start(rows *csv.Reader, header, wanted []string) {
	t.csv, t.header, t.columns = rows, header, map[string]int{}
	for i, name := range header {
		if t.has(name) {
			t.Addf(t.top, name, "the column appears twice")
		} else if slices.Contains(wanted, name) {
			t.columns[name] = i
		}
	}
}

func (t *table) has(column string) bool {
	_, ok := t.columns[column]
	return ok
}

// rows moves to each row that is not empty, and yields its line. More rows than
// the limit are a fault.
func (t *table) rows(limit int, what string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if t.csv == nil {
			return
		}
		count := 0
		for !t.Full() && t.next() {
			if count++; count > limit {
				t.Addf(t.line, "", "there are more %s than the limit of %d", what, limit)
				t.cutShort = true
				return
			}
			if !yield(t.line) {
				return
			}
		}
		if count == 0 && t.Len() == 0 {
			t.Addf(t.top, "", "there are no %s below the header", what)
		}
	}
}

func (t *table) next() bool {
	for !t.Full() {
		row, err := t.csv.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			t.Add(t.top+malformed.StartLine, "", malformed.Err)
			continue
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				t.Add(0, "", err)
			}
			return false
		}
		filled := 0
		for i := range row {
			if row[i] = strings.TrimSpace(row[i]); row[i] != "" {
				filled = i + 1
			}
		}
		line, _ := t.csv.FieldPos(0)
		t.row, t.line = row, t.top+line
		if filled > len(t.header) {
			t.Addf(t.line, "", "the row has %d cells, and the header %d", filled, len(t.header))
		} else if filled > 0 {
			return true
		}
	}
	return false
}

// reaches reports whether the current row is long enough to have the column.
func (t *table) reaches(column string) bool {
	i, ok := t.columns[column]
	return ok && i < len(t.row)
}

func (t *table) cell(column string) string {
	if i, ok := t.columns[column]; ok && i < len(t.row) {
		return t.row[i]
	}
	return ""
}

// optional returns a cell, or "" for the word by which pandas writes nothing.
func (t *table) optional(column string) string {
	text := t.cell(column)
	if strings.EqualFold(text, "nan") {
		return ""
	}
	t.check(column, input.CheckText(text))
	return text
}

func (t *table) check(column string, err error) {
	if err != nil {
		t.Add(t.line, column, err)
	}
}

func (t *table) name(column string) string {
	text := t.cell(column)
	t.check(column, input.CheckName(text))
	return strings.Clone(text) // a cell keeps its whole row alive
}

// dotted matches a number that is a thousand times larger in some locales.
var dotted = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

func (t *table) ambiguous(column, text string) bool {
	if !strings.Contains(text, ".") || !dotted.MatchString(text) {
		return false
	}
	t.check(column, fmt.Errorf("in %q the dot may group thousands or mark decimals: write the number without it", text))
	return true
}

func (t *table) amount(column string, most int64) int64 {
	text := t.cell(column)
	if t.ambiguous(column, text) {
		return 0
	}
	n, err := input.Whole(text, 0, most)
	t.check(column, err)
	return n
}

func (t *table) seconds(column string) (d time.Duration, ok bool) {
	text := t.cell(column)
	if t.csv.Comma != ',' && t.ambiguous(column, text) {
		return 0, false
	}
	d, err := input.Seconds(text)
	if d < 0 {
		err = fmt.Errorf("%s is negative", text)
	}
	t.check(column, err)
	return d, err == nil
}
