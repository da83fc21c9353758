// Package quantity reads amounts in the notation of Kubernetes, exactly.
package quantity

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// The limits keep the arithmetic small, whatever the input.
const (
	maxLength   = 128
	maxExponent = 1000
)

var (
	errSyntax   = errors.New("want a number with an optional suffix, such as 500m, 1.5, 4Gi, 8G or 1e3")
	errNegative = errors.New("an amount cannot be negative")
	errOverflow = errors.New("the amount would overflow")
	errLength   = fmt.Errorf("it is longer than the limit of %d characters", maxLength)
	errExponent = fmt.Errorf("the exponent is beyond the limit of %d", maxExponent)
)

// Parse returns the quantity times 10^scale, rounded up to a whole number.
func Parse(text string, scale int) (int64, error) {
	if len(text) > maxLength {
		return 0, errLength
	}
	rest, negative := strings.CutPrefix(text, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	whole, rest := cutDigits(rest)
	var fraction string
	if after, ok := strings.CutPrefix(rest, "."); ok {
		fraction, rest = cutDigits(after)
	}
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return 0, errSyntax
	}
	tens, twos, err := powers(rest)
	if err != nil {
		return 0, err
	}
	if negative && n.Sign() != 0 {
		return 0, errNegative
	}
	shiftDecimal(n.Lsh(n, twos), tens+scale-len(fraction))
	if !n.IsInt64() {
		return 0, errOverflow
	}
	return n.Int64(), nil
}

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// powers returns the powers of ten and of two that a suffix stands for.
func powers(suffix string) (tens int, twos uint, err error) {
	if suffix == "" {
		return 0, 0, nil
	}
	// Each letter is a thousand times the one before; the dot holds the place of 1.
	if i := strings.IndexByte("num.kMGTPE", suffix[0]); i >= 0 && len(suffix) == 1 && suffix != "." {
		return 3 * (i - 3), 0, nil
	}
	if i := strings.IndexByte("KMGTPE", suffix[0]); i >= 0 && suffix[1:] == "i" {
		return 0, 10 * uint(i+1), nil
	}
	if suffix[0] == 'e' || suffix[0] == 'E' {
		tens, err = strconv.Atoi(suffix[1:])
		if errors.Is(err, strconv.ErrRange) || tens > maxExponent || tens < -maxExponent {
			return 0, 0, errExponent
		}
		if err == nil {
			return tens, 0, nil
		}
	}
	return 0, 0, fmt.Errorf("the suffix %q is none of n, u, m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi, Ei, nor an exponent", suffix)
}

// shiftDecimal multiplies n by 10^tens, and rounds up.
func shiftDecimal(n *big.Int, tens int) {
	power := big.NewInt(10)
	power.Exp(power, big.NewInt(int64(max(tens, -tens))), nil)
	if tens >= 0 {
		n.Mul(n, power)
	} else if _, rest := n.QuoRem(n, power, new(big.Int)); rest.Sign() != 0 {
		n.Add(n, big.NewInt(1))
	}
}
