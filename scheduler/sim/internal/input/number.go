package input

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/scheduler/sim"
)

const (
	maxNumberBytes = 64
	// maxExact is the size up to which a float64 holds every whole number.
	maxExact = 1 << 53
)

func decimal(text string) (float64, error) {
	if n, err := strconv.ParseInt(text, 10, 54); err == nil {
		return float64(n), nil
	}
	switch {
	case text == "":
		return 0, fmt.Errorf("a number is missing")
	case len(text) > maxNumberBytes:
		return 0, fmt.Errorf("%s is longer than the limit of %d characters", Quote(text), maxNumberBytes)
	case strings.Trim(text, "+-.eE0123456789") != "":
		return 0, notNumber(text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if math.Abs(f) >= maxExact {
		return 0, fmt.Errorf("%s is too large", Quote(text))
	}
	if err != nil {
		return 0, notNumber(text)
	}
	return f, nil
}

func notNumber(text string) error {
	return fmt.Errorf("%s is not a plain number, such as 12000 or 1.5", Quote(text))
}

// Whole reads a whole number from least to most. It may be written "8.0" or "1e3".
func Whole(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		f, err := decimal(text)
		if err != nil {
			return 0, err
		}
		if f != math.Trunc(f) {
			return 0, fmt.Errorf("%s is not a whole number", Quote(text))
		}
		n = int64(f)
	}
	switch {
	case n < 0 && least == 0:
		return 0, fmt.Errorf("%d is negative", n)
	case n < least:
		return 0, fmt.Errorf("%d is below %d", n, least)
	case n > most:
		return 0, fmt.Errorf("%d is above the limit of %d", n, most)
	}
	return n, nil
}

// Seconds reads a number of seconds, of either sign, within [sim.MaxTime].
func Seconds(text string) (time.Duration, error) {
	f, err := decimal(text)
	if err != nil {
		return 0, err
	}
	if math.Abs(f) > sim.MaxTime.Seconds() {
		return 0, fmt.Errorf("%s seconds are beyond the limit of 100 years", text)
	}
	whole, fraction := math.Modf(f)
	return time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e6))*time.Microsecond, nil
}
