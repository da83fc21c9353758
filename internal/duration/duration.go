// Package duration reads lengths of time: Go's notation, days, weeks and bare seconds.
package duration

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	maxLength = 128
	numeral   = "0123456789."
)

var (
	errSyntax   = errors.New("want seconds, or numbers with the units ns, us, ms, s, m, h, d or w, such as 90, 5m or 1d12h")
	errOverflow = errors.New("it is longer than the limit of about 292 years")
	errLength   = fmt.Errorf("it is longer than the limit of %d characters", maxLength)
)

// Parse returns the duration that text spells. A day is 24 hours.
func Parse(text string) (time.Duration, error) {
	if len(text) > maxLength {
		return 0, errLength
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	rest, negative := strings.CutPrefix(text, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	d, err := magnitude(rest)
	if negative {
		d = -d
	}
	return d, err
}

func magnitude(text string) (time.Duration, error) {
	if text == "" || !strings.Contains(numeral, text[:1]) {
		return 0, errSyntax
	}
	if strings.Trim(text, numeral) == "" {
		return term(text, "s")
	}
	if strings.Trim(text, numeral+"eE+-") == "" {
		return scientific(text)
	}
	var sum time.Duration
	for text != "" {
		rest := strings.TrimLeft(text, numeral)
		end := strings.IndexAny(rest, numeral)
		if end < 0 {
			end = len(rest)
		}
		d, err := term(text[:len(text)-len(rest)], rest[:end])
		if err != nil {
			return 0, err
		}
		if d > math.MaxInt64-sum {
			return 0, errOverflow
		}
		sum, text = sum+d, rest[end:]
	}
	return sum, nil
}

// scientific reads seconds with an exponent, which is how JSON and YAML writers
// print large numbers.
func scientific(text string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, errOverflow
	}
	if err != nil {
		return 0, errSyntax
	}
	return term(strconv.FormatFloat(seconds, 'f', 9, 64), "s")
}

// term reads one number with its unit.
func term(number, unit string) (time.Duration, error) {
	times := time.Duration(1)
	switch unit {
	case "d":
		unit, times = "h", 24
	case "w":
		unit, times = "h", 7*24
	case "ns", "us", "µs", "μs", "ms", "s", "m", "h":
	default:
		return 0, errSyntax
	}
	if number == "." || strings.Count(number, ".") > 1 {
		return 0, errSyntax
	}
	// The spelling is sound by now, so only the size can be wrong.
	d, err := time.ParseDuration(number + unit)
	if err != nil || d > math.MaxInt64/times {
		return 0, errOverflow
	}
	return d * times, nil
}
