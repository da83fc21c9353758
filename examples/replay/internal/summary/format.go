package summary

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Count writes a number with its thousands grouped.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Counted writes a number of things, such as "1 job" or "2,000 jobs".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Span writes a number of seconds in its two largest units, such as "3h 20m".
func Span(seconds float64) string {
	if seconds < 59.95 {
		return strconv.FormatFloat(seconds, 'g', 3, 64) + "s"
	}
	pair := func(small float64, perLarge int, largeUnit, smallUnit string) string {
		n := int(math.Round(seconds / small))
		if n%perLarge == 0 {
			return Count(n/perLarge) + largeUnit
		}
		return fmt.Sprintf("%s%s %d%s", Count(n/perLarge), largeUnit, n%perLarge, smallUnit)
	}
	switch {
	case seconds < 3600:
		return pair(1, 60, "m", "s")
	case seconds < 48*3600:
		return pair(60, 60, "h", "m")
	}
	return pair(3600, 24, "d", "h")
}

// Printable replaces control characters, so that a name in a workload cannot
// move the cursor or break a table.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
