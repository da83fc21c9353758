package elasticquota

import (
	"iter"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Quotas count a share of a device as its fraction, so the plugin reads every amount on an exact handle.

// amounts yields each resource that a request asks for, with its total.
func amounts(r scheduler.Request) iter.Seq2[cache.Resource, int64] {
	return func(yield func(cache.Resource, int64) bool) {
		for resource, value := range r.Amounts() {
			exact := resource.Exact()
			if exact != resource {
				value = r.Amount(exact)
			}
			if !yield(exact, value) {
				return
			}
		}
	}
}

// over gives a refusal the numbers of a limit, in whole units as hosts know them.
func over(v scheduler.Verdict, a amount, used, limit int64) scheduler.Verdict {
	unit := a.resource.Unit()
	return v.Over(a.resource.Name(), roundedUp(a.value, unit), roundedUp(used, unit), limit/unit)
}

func roundedUp(value, unit int64) int64 { return (value + unit - 1) / unit }
