package berth_test

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

func ExampleParseQuantity() {
	fmt.Println(berth.ParseQuantity(berth.CPU, "1.5"))
	fmt.Println(berth.ParseQuantity(berth.Memory, "4Gi"))
	fmt.Println(berth.ParseQuantity("nvidia.com/gpu", "-1"))
	// Output:
	// 1500 <nil>
	// 4294967296 <nil>
	// 0 quantity "-1": an amount cannot be negative
}

func ExampleParseDuration() {
	fmt.Println(berth.ParseDuration("1d12h"))
	fmt.Println(berth.ParseDuration("90"))
	// Output:
	// 36h0m0s <nil>
	// 1m30s <nil>
}

func TestParseQuantity(t *testing.T) {
	for _, c := range []struct {
		text         string
		milli, whole int64
	}{
		{"0", 0, 0}, {"-0", 0, 0}, {"0e1000", 0, 0}, {"+2", 2000, 2}, {" 007\n", 7000, 7},
		{"500m", 500, 1}, {"0.1m", 1, 1}, {"1n", 1, 1}, {"2500u", 3, 1}, {"1e-1000", 1, 1},
		{"1.5", 1500, 2}, {".5", 500, 1}, {"5.", 5000, 5}, {"1.0001", 1001, 2}, {"0.29", 290, 1},
		{"1k", 1e6, 1e3}, {"1.M", 1e9, 1e6}, {"8G", 8e12, 8e9}, {"1T", 1e15, 1e12}, {"1P", 1e18, 1e15},
		{"1e3", 1e6, 1e3}, {"1E3", 1e6, 1e3}, {"1e+3", 1e6, 1e3}, {"25e-1", 2500, 3}, {"0.001E", 1e18, 1e15},
		{"1Ki", 1000 << 10, 1 << 10}, {"0.1Ki", 102400, 103}, {"1Mi", 1000 << 20, 1 << 20},
		{"1.5Gi", 1500 << 30, 3 << 29}, {"1Ti", 1000 << 40, 1 << 40}, {"1Pi", 1000 << 50, 1 << 50},
		{"9223372036854775807m", math.MaxInt64, 9223372036854776},
	} {
		milli, err := berth.ParseQuantity(berth.CPU, c.text)
		require.NoError(t, err)
		assert.Equal(t, c.milli, milli, "cpu %q", c.text)
		whole, err := berth.ParseQuantity("gpu", c.text)
		require.NoError(t, err)
		assert.Equal(t, c.whole, whole, "gpu %q", c.text)
	}
	exbi, err := berth.ParseQuantity(berth.Memory, "7Ei")
	require.NoError(t, err)
	assert.Equal(t, int64(7<<60), exbi)
}

func TestParseQuantityNamesTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"want a number": {"", ".", "+", "Gi", "--1", "-+1", "NaN", "١"},
		"suffix":        {"1K", "1ki", "4GB", "1 Gi", "1,5", "1.2.3", "1..", "1e", "1e1.5", "0x10", "1_000", "1e1_0"},
		"negative":      {"-1", "-1n"},
		"overflow":      {"8Ei", "10E", "9223372036854775808", "1e19"},
		"exponent is":   {"1e1000000000", "1e-1000000000", "1e99999999999999999999"},
		"characters":    {strings.Repeat("1", 1<<20)},
	} {
		for _, text := range texts {
			_, err := berth.ParseQuantity(berth.Memory, text)
			require.ErrorIs(t, err, berth.ErrInvalid, "%.20q", text)
			require.ErrorContains(t, err, cause)
			assert.Less(t, len(err.Error()), 200)
		}
	}
}

func TestParseDuration(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"0": 0, "300": 5 * time.Minute, "1.5\n": 1500 * time.Millisecond, "-5": -5 * time.Second, "+.5": time.Second / 2,
		"1e3": 1000 * time.Second, "1.5e+06": 1500000 * time.Second, "1e-1000000000": 0,
		"1h30m": 90 * time.Minute, "1d": day, "0.5d": day / 2, "2w": 14 * day, "-1d1h": -25 * time.Hour,
		"1w1d1h1m1s1ms1µs1ns": 8*day + time.Hour + time.Minute + 1001001001, "1h1d": 25 * time.Hour,
		"106751d23h47m16.854775807s": math.MaxInt64,
	} {
		got, err := berth.ParseDuration(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, "%q", text)
	}
}

func TestParseDurationNamesTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"want seconds": {"", "soon", "d", ".", ".d", "1.2.3", "1h30", "1d-1h", "1 d", "1y", "1D", "--1", "Inf", "0x10", "1e", "1-2"},
		"292 years":    {"106752d", "15251w", "106751d24h", "9999999999", "1e1000000000", "1e300", "9999999h"},
		"characters":   {strings.Repeat("1s", 100)},
	} {
		for _, text := range texts {
			_, err := berth.ParseDuration(text)
			require.ErrorIs(t, err, berth.ErrInvalid, "%q", text)
			require.ErrorContains(t, err, cause)
		}
	}
}

func FuzzParseQuantity(f *testing.F) {
	for _, seed := range []string{"500m", "1.5", "4Gi", "8G", "1e3", "-0", "1e1000000000", ".1n", "9223372036854775807"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, err := berth.ParseQuantity("gpu", text)
		if err != nil {
			require.ErrorIs(t, err, berth.ErrInvalid)
			return
		}
		require.GreaterOrEqual(t, whole, int64(0))
		if milli, err := berth.ParseQuantity(berth.CPU, text); err == nil {
			require.Equal(t, uint64(whole), (uint64(milli)+999)/1000)
		} else {
			require.Greater(t, whole, int64(math.MaxInt64/1000))
		}
		// Without a suffix, math/big is an independent reader.
		if exact, ok := new(big.Rat).SetString(strings.TrimSpace(text)); ok {
			require.GreaterOrEqual(t, big.NewRat(whole, 1).Cmp(exact), 0)
			require.Negative(t, big.NewRat(whole-1, 1).Cmp(exact))
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"300", "1.5", "1h30m", "-1w2d", "1e3", "106751d", "1µs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := berth.ParseDuration(text)
		if std, stdErr := time.ParseDuration(text); stdErr == nil && len(text) <= 128 {
			require.NoError(t, err)
			require.Equal(t, std, got)
		}
		if err != nil {
			require.ErrorIs(t, err, berth.ErrInvalid)
			return
		}
		if got != 0 {
			require.Equal(t, strings.HasPrefix(strings.TrimSpace(text), "-"), got < 0)
		}
		if seconds, err := strconv.ParseFloat(text, 64); err == nil {
			require.InDelta(t, seconds, got.Seconds(), 1e-5)
		}
		again, err := berth.ParseDuration(got.String())
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
