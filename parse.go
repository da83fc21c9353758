package berth

import (
	"fmt"
	"strings"
	"time"

	"github.com/berth/berth/internal/duration"
	"github.com/berth/berth/internal/quantity"
)

// ParseQuantity reads a Kubernetes quantity, such as "500m", "1.5", "4Gi", "8G"
// or "1e3", as an amount of the named resource: millicores for [CPU], and whole
// units for any other. A fraction of the unit is rounded up, as in Kubernetes.
// Space around the text is ignored.
//
// It returns a [Fault] for a malformed or negative quantity, one that does not
// fit an int64, an exponent beyond 1000, and text of more than 128 bytes.
func ParseQuantity(resource, text string) (int64, error) {
	scale := 0
	if resource == CPU {
		scale = 3
	}
	amount, err := quantity.Parse(strings.TrimSpace(text), scale)
	if err != nil {
		return 0, textFault("quantity", text, err)
	}
	return amount, nil
}

// ParseDuration reads what [time.ParseDuration] reads, and also the units "d"
// (24 hours) and "w" (7 days), and a bare number as seconds. Space around the
// text is ignored. The result may be negative.
//
// It returns a [Fault] for a malformed duration, one that does not fit a
// [time.Duration], and text of more than 128 bytes.
func ParseDuration(text string) (time.Duration, error) {
	d, err := duration.Parse(strings.TrimSpace(text))
	if err != nil {
		return 0, textFault("duration", text, err)
	}
	return d, nil
}

func textFault(kind, text string, cause error) error {
	const shown = 40
	place := fmt.Sprintf("%s %.*q", kind, shown, text)
	if len(text) > shown {
		place += "..."
	}
	return &Fault{Place: place, Cause: cause.Error()}
}
