package berth

import (
	"fmt"
	"maps"
	"slices"
)

// The two resource names that have a unit of their own.
const (
	// CPU is counted in millicores.
	CPU = "cpu"
	// Memory is counted in bytes.
	Memory = "memory"
)

// Resources gives an amount for each resource name: [CPU] in millicores,
// [Memory] in bytes, and anything else in whole units. Any name is allowed.
type Resources map[string]int64

// within reports whether every name is good and every amount is in [0, limit].
func (r Resources) within(limit int64) bool {
	for name, amount := range r {
		if amount < 0 || amount > limit || nameFault(name) != "" {
			return false
		}
	}
	return true
}

func (f *faults) checkAmounts(field string, r Resources, limit int64) {
	if r.within(limit) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		place := fmt.Sprintf("%s %q", field, name)
		if cause := nameFault(name); cause != "" {
			f.add(place, "the resource name "+cause)
		}
		switch amount := r[name]; {
		case amount < 0:
			f.add(place, fmt.Sprintf("%d is negative", amount))
		case amount > limit:
			f.add(place, fmt.Sprintf("%d would overflow: the limit is %d", amount, limit))
		}
	}
}
