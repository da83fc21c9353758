package elasticquota

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// A claimant is one of the siblings that share an amount.
type claimant struct {
	demand, min, weight int64
	priority            int
	// usage is its decayed use, or zero where history is not to count.
	usage fraction
	share int64

	// pull is its weight in the round in progress, and remainder what that round's rounding cost it.
	pull      int64
	remainder uint128
}

// A divider shares an amount among siblings. It keeps its memory from one division to the next.
type divider struct {
	// siblings are in the order of their names.
	siblings           []claimant
	short, byRemainder []*claimant
}

// divide sets each sibling's share of a total. mins is the sum of their mins.
func (d *divider) divide(total, mins int64) {
	left := total
	d.short = d.short[:0]
	for i := range d.siblings {
		c := &d.siblings[i]
		c.share = min(c.demand, scaled(c.min, total, mins))
		left -= c.share
		if c.share < c.demand && c.weight > 0 {
			d.short = append(d.short, c)
		}
	}
	slices.SortStableFunc(d.short, func(a, b *claimant) int { return cmp.Compare(b.priority, a.priority) })
	for rest := d.short; left > 0 && len(rest) > 0; {
		equals := 1
		for equals < len(rest) && rest[equals].priority == rest[0].priority {
			equals++
		}
		left = d.fill(left, rest[:equals])
		rest = rest[equals:]
	}
}

// fill deals an amount in rounds to siblings that want more, and returns what none of them can use.
func (d *divider) fill(left int64, short []*claimant) int64 {
	for left > 0 && len(short) > 0 {
		setPulls(short)
		d.deal(left, short)
		left = 0
		short = slices.DeleteFunc(short, func(c *claimant) bool {
			excess := max(c.share-c.demand, 0)
			c.share -= excess
			left += excess
			return c.share == c.demand
		})
	}
	return left
}

// setPulls gives each sibling its weight W, or with history max(0, W + (W - U)),
// where W is a fraction of these siblings' weights and U is its usage.
func setPulls(short []*claimant) {
	used := false
	for _, c := range short {
		c.pull = c.weight
		used = used || c.usage > 0
	}
	if !used {
		return
	}
	weights := sumOfPulls(short)
	var pulls int64
	for _, c := range short {
		weight, _ := mulDiv(int64(whole), c.weight, weights)
		c.pull = max(0, 2*weight-int64(c.usage))
		pulls += c.pull
	}
	if pulls > 0 {
		return
	}
	// Together they have used twice the capacity, which has shrunk under them.
	for _, c := range short {
		c.pull = c.weight
	}
}

func sumOfPulls(short []*claimant) (sum uint128) {
	for _, c := range short {
		sum = sum.plus(c.pull)
	}
	return sum
}

// deal adds all of an amount to the shares, with leftover units by largest remainder and then in order.
func (d *divider) deal(amount int64, short []*claimant) {
	pulls, leftover := sumOfPulls(short), amount
	for _, c := range short {
		var part int64
		part, c.remainder = mulDiv(amount, c.pull, pulls)
		c.share += part
		leftover -= part
	}
	if leftover == 0 {
		return
	}
	d.byRemainder = append(d.byRemainder[:0], short...)
	slices.SortStableFunc(d.byRemainder, func(a, b *claimant) int {
		return cmp.Or(cmp.Compare(b.remainder.hi, a.remainder.hi), cmp.Compare(b.remainder.lo, a.remainder.lo))
	})
	for _, c := range d.byRemainder[:leftover] {
		c.share++
	}
}

// scaled returns a min, cut in proportion if the mins together are more than there is.
func scaled(guarantee, total, mins int64) int64 {
	if mins <= total {
		return guarantee
	}
	share, _ := mulDiv(total, guarantee, uint128{lo: uint64(mins)})
	return share
}

// uint128 holds a sum of weights, which default to the cluster's total and so can pass 64 bits.
type uint128 struct{ hi, lo uint64 }

func (u uint128) plus(n int64) uint128 {
	lo, carry := bits.Add64(u.lo, uint64(n), 0)
	return uint128{u.hi + carry, lo}
}

// mulDiv returns the quotient and remainder of a*b/d, where b is at most d.
func mulDiv(a, b int64, d uint128) (int64, uint128) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	if d.hi == 0 {
		q, r := bits.Div64(hi, lo, d.lo)
		return int64(q), uint128{lo: r}
	}
	q, r := new(big.Int).QuoRem(uint128{hi, lo}.big(), d.big(), new(big.Int))
	high, low := new(big.Int).QuoRem(r, uint128{hi: 1}.big(), new(big.Int))
	return q.Int64(), uint128{high.Uint64(), low.Uint64()}
}

func (u uint128) big() *big.Int {
	n := new(big.Int).SetUint64(u.hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(u.lo))
}
