package input

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A header is the line that names a table's columns.
type header struct {
	line      int
	separator string
	// bare says that no cell is quoted, so that a quote is text like any other.
	bare bool
	// cells are the names as written, and keys as they are compared.
	cells, keys []string
}

var notInKey = strings.NewReplacer(" ", "", "\u00a0", "", "-", "", "_", "")

func key(column string) string { return strings.ToLower(notInKey.Replace(column)) }

func (h header) index(column string) int { return slices.Index(h.keys, key(column)) }

func (h header) lacks(layout Layout) []string {
	return slices.DeleteFunc(slices.Clone(layout.Required), func(column string) bool {
		standIn, ok := layout.StandIns[column]
		return h.index(column) >= 0 || ok && h.index(standIn) >= 0
	})
}

// findHeader returns the line that comes nearest to being the header, and the
// columns that it lacks. Its line is 0 if none has any of them.
func findHeader(text *bufio.Reader, layout Layout) (nearest header, lacks []string, err error) {
	lacks = layout.Required
	for number := 1; number <= MaxTitleLines+1 && err == nil; number++ {
		var line string
		line, err = text.ReadString('\n')
		for _, h := range readings(line, layout) {
			if missing := h.lacks(layout); len(missing) < len(lacks) {
				nearest, lacks = h, missing
				nearest.line = number
			}
		}
		if len(lacks) == 0 {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return nearest, lacks, err
}

var punctuation = regexp.MustCompile(`[^\w\s]+`)

// readings splits a line at each separator that it may have. A format that quotes
// nothing may have any, but those of spreadsheets come with their quoting.
func readings(line string, layout Layout) []header {
	var all []header
	add := func(separator string, bare bool, cells []string) {
		h := header{separator: separator, bare: bare}
		for _, cell := range cells {
			cell = strings.TrimSpace(cell)
			h.cells, h.keys = append(h.cells, cell), append(h.keys, key(cell))
		}
		all = append(all, h)
	}
	if own := punctuation.FindString(line); layout.FreeText != nil && own != "" && own != "," && own != ";" {
		add(own, true, strings.Split(line, own))
	}
	for _, separator := range []string{",", "\t", ";", "|"} {
		if cells, err := newCSV(strings.NewReader(line), separator).Read(); err == nil {
			add(separator, false, cells)
		}
	}
	return all
}

func newCSV(r io.Reader, separator string) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = rune(separator[0]), -1, true
	c.TrimLeadingSpace = separator != "\t" // it would swallow empty cells
	return c
}

// A rowReader returns the next row and its line. An error that comes with a line
// spoils only that row, and any other ends the file.
type rowReader func() (cells []string, line int, err error)

// rows returns the reader of the text below the header.
func (h header) rows(text *bufio.Reader, layout Layout) rowReader {
	if h.bare {
		return h.bareRows(text, layout)
	}
	rows := newCSV(text, h.separator)
	rows.LazyQuotes = layout.FreeText != nil
	return func() ([]string, int, error) {
		cells, err := rows.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, h.line + malformed.StartLine, malformed.Err
		}
		if err != nil {
			return nil, 0, err
		}
		line, _ := rows.FieldPos(0)
		return cells, h.line + line, nil
	}
}

// bareRows takes the cells that a row has too many for part of its free text.
func (h header) bareRows(text *bufio.Reader, layout Layout) rowReader {
	free, ambiguous := h.freeText(layout)
	number := h.line
	return func() ([]string, int, error) {
		line, err := text.ReadString('\n')
		if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
			return nil, 0, err
		}
		number++
		cells := strings.Split(line, h.separator)
		if surplus := len(cells) - len(h.keys); surplus > 0 && free >= 0 {
			return slices.Delete(cells, free, free+surplus), number, ambiguous
		}
		return cells, number, nil
	}
}

// freeText returns the first column of free text, or -1. The error is for a header
// with a column that is read between two such, where a row that has too many cells
// can be split in several ways.
func (h header) freeText(layout Layout) (first int, ambiguous error) {
	var free []int
	for _, column := range layout.FreeText {
		if i := h.index(column); i >= 0 {
			free = append(free, i)
		}
	}
	if free == nil {
		return -1, nil
	}
	first, last := slices.Min(free), slices.Max(free)
	for _, column := range slices.Concat(layout.Required, layout.Optional) {
		if i := h.index(column); first < i && i < last {
			return first, fmt.Errorf("the row has a %q too many, which may be part of %s or of %s: leave those columns out",
				h.separator, h.cells[first], h.cells[last])
		}
	}
	return first, nil
}
