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
	share               int64
	remainder           uint128
}

// divide shares total among siblings, which are in the order of their names.
// mins is the sum of their mins.
func divide(total, mins int64, siblings []claimant) {
	left := total
	var short []*claimant
	for i := range siblings {
		c := &siblings[i]
		c.share = min(c.demand, scaled(c.min, total, mins))
		if left -= c.share; c.share < c.demand && c.weight > 0 {
			short = append(short, c)
		}
	}
	for left > 0 && len(short) > 0 {
		dealByWeight(left, short)
		left = 0
		short = slices.DeleteFunc(short, func(c *claimant) bool {
			excess := max(c.share-c.demand, 0)
			c.share, left = c.share-excess, left+excess
			return c.share == c.demand
		})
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

// dealByWeight adds all of an amount to the shares, with leftover units by largest remainder and then in order.
func dealByWeight(amount int64, short []*claimant) {
	var weights uint128
	for _, c := range short {
		var carry uint64
		weights.lo, carry = bits.Add64(weights.lo, uint64(c.weight), 0)
		weights.hi += carry
	}
	leftover := amount
	for _, c := range short {
		var part int64
		part, c.remainder = mulDiv(amount, c.weight, weights)
		c.share, leftover = c.share+part, leftover-part
	}
	if leftover == 0 {
		return
	}
	byRemainder := slices.Clone(short)
	slices.SortStableFunc(byRemainder, func(a, b *claimant) int {
		return cmp.Or(cmp.Compare(b.remainder.hi, a.remainder.hi), cmp.Compare(b.remainder.lo, a.remainder.lo))
	})
	for _, c := range byRemainder[:leftover] {
		c.share++
	}
}

// uint128 holds a sum of weights, which default to the cluster's total and so can pass 64 bits.
type uint128 struct{ hi, lo uint64 }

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
