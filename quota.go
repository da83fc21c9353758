package berth

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// A Quota is a team's share of the cluster. Quotas form a tree, and jobs belong
// to its leaves. The plugin elasticquota enforces them.
type Quota struct {
	Name string
	// Parent names the quota above, or is empty at the top. It need not exist yet.
	Parent string
	// Min is guaranteed. For a resource that is not listed, a parent has the sum of
	// its children's, and a leaf has no guarantee.
	Min Resources
	// Max is a hard cap. A resource that is not listed has none.
	Max Resources
	// Weight is the quota's pull on what is left once guarantees are met. Nil
	// means Max, or the cluster's total where there is no Max.
	Weight *int64
	// Weights overrides Weight for the resources that it lists.
	Weights Resources
	// NoLend keeps the unused part of Min from other quotas.
	NoLend bool
	// Priority orders siblings for what is left once guarantees are met: larger goes first, and equals share by weight.
	Priority int
}

// Validate returns an error that lists every fault of the quota, or nil. Faults
// that involve other quotas, such as a cycle, are found when it is set.
func (q Quota) Validate() error {
	f := faults{kind: "quota", name: q.Name}
	f.requireName("name", q.Name)
	if q.Parent != "" && q.Parent == q.Name {
		f.add("parent", "the quota would be its own ancestor")
	}
	f.checkAmounts("min", q.Min, MaxAmount)
	f.checkAmounts("max", q.Max, math.MaxInt64)
	f.checkAmounts("weight", q.Weights, math.MaxInt64)
	if q.Weight != nil && *q.Weight < 0 {
		f.add("weight", fmt.Sprintf("%d is negative", *q.Weight))
	}
	for _, name := range slices.Sorted(maps.Keys(q.Max)) {
		if limit := q.Max[name]; limit >= 0 && q.Min[name] > limit {
			f.add(fmt.Sprintf("min %q", name), fmt.Sprintf("%d is above max %d", q.Min[name], limit))
		}
	}
	return f.err
}
