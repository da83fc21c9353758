// Package words writes numbers, times, requests and reasons for people. The
// terminal and the page both use it, so that they say the same.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Count writes a number with its thousands grouped.
func Count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Decimal writes a number that is not negative, with up to three decimals.
func Decimal(f float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(f, 'f', 3, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return whole + strings.TrimRight("."+fraction, ".0")
}

// Percent writes a fraction, such as "12.5%".
func Percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// Counted writes a number of things, such as "1 job" or "2,000 jobs".
func Counted(n int, noun string) string { return Count(n) + " " + Agree(n, noun, noun+"s") }

// Agree returns the form of a word that goes with a number.
func Agree(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

// Span writes a length of time in its two largest units, such as "3h 20m".
func Span(seconds float64) string {
	switch {
	case seconds > 0 && seconds < 0.01:
		return "<0.01s"
	case seconds < 1:
		return Decimal(math.Round(100*seconds)/100) + "s"
	case seconds < 59.95:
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

// Moment writes a time of the run as a clock would show it: to the minute from
// the first hour on, and never rounded up.
func Moment(t time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case t < time.Minute:
		return Span(t.Seconds())
	case t < time.Hour:
		return Span(t.Truncate(time.Second).Seconds())
	case t < 2*day:
		return Span(t.Truncate(time.Minute).Seconds())
	}
	return fmt.Sprintf("%sd %dh %dm", Count(int(t/day)), t%day/time.Hour, t%time.Hour/time.Minute)
}

// List joins items as in "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Some is List for the first few of total items.
func Some(first []string, total int) string {
	if total > len(first) {
		return strings.Join(first, ", ") + " and " + Count(total-len(first)) + " more"
	}
	return List(first)
}

// Capital begins a text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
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
