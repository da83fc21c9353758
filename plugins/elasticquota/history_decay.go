package elasticquota

import (
	"math/big"
	"math/bits"
	"time"
)

// Tick is how often history takes in the present use. Ticks fall on its multiples since 1970.
const Tick = 5 * time.Minute

const tickSeconds = int64(Tick / time.Second)

// tickAt returns the number of the latest tick at or before a time.
func tickAt(t time.Time) int64 {
	seconds := t.Unix()
	if seconds < 0 {
		seconds -= tickSeconds - 1
	}
	return seconds / tickSeconds
}

// A fraction is a number from 0 to [whole]. It is an integer so that plans are the same on any machine.
type fraction int64

const whole fraction = 1 << 32

// fractionOf returns part over all, rounded down, and at most [whole].
func fractionOf(part, all int64) fraction {
	if all <= 0 {
		return 0
	}
	quotient, _ := mulDiv(int64(whole), min(part, all), uint128{lo: uint64(all)})
	return fraction(quotient)
}

// A decay is a factor from 0 to 1, in units of 2^-62.
type decay uint64

const (
	decayBits       = 62
	noDecay   decay = 1 << decayBits
)

// decayOf returns 0.5^(Tick / halfLife). Each binary digit of the exponent stands for a repeated square root of a half.
func decayOf(halfLife time.Duration) decay {
	factor := noDecay >> uint64(Tick/halfLife)
	root := big.NewInt(int64(noDecay / 2))
	rest := uint64(Tick % halfLife)
	for range decayBits {
		root.Sqrt(root.Lsh(root, decayBits))
		rest *= 2
		if rest >= uint64(halfLife) {
			rest -= uint64(halfLife)
			factor = decay(factor.of(root.Uint64()))
		}
	}
	return factor
}

// of returns the factor times a number, rounded down.
func (d decay) of(n uint64) uint64 {
	hi, lo := bits.Mul64(uint64(d), n)
	return hi<<(64-decayBits) | lo>>decayBits
}

// over returns the decay of so many ticks.
func (d decay) over(ticks int64) decay {
	power := noDecay
	for ; ticks > 0; ticks /= 2 {
		if ticks%2 == 1 {
			power = decay(power.of(uint64(d)))
		}
		d = decay(d.of(uint64(d)))
	}
	return power
}
