package elasticquota

import (
	"iter"
	"strconv"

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

// over gives a refusal the numbers of a limit, which are amounts of an exact handle.
func over(v scheduler.Verdict, a amount, used, limit int64) scheduler.Verdict {
	if a.resource.Unit() == 1 {
		return v.Over(a.resource.Name(), a.value, used, limit)
	}
	return v.OverThousandths(a.resource.Name(), a.value, used, limit)
}

// decimal writes an amount of an exact handle, with a share as its fraction.
func decimal(r cache.Resource, value int64) string {
	if r.Unit() == 1 {
		return strconv.FormatInt(value, 10)
	}
	return strconv.FormatFloat(float64(value)/float64(r.Unit()), 'f', -1, 64)
}
