package form

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// Unnamed stands in for a faulty name, so that Validate does not report it again.
const Unnamed = "?"

// The types of single values.
var (
	Text = textType(func(_ Dialect, v yamldoc.Value) string { return v.Text() })
	// Name is a name that must be there, and Reference one that may be left out.
	Name      = textType(readName)
	Reference = textType(func(d Dialect, v yamldoc.Value) string {
		if !v.Given() || v.Is(yaml.ScalarNode) && v.Node().Value == "" {
			return ""
		}
		return readName(d, v)
	})
	// Flag is false by default.
	Flag = flagType(false)
	// unless is a flag whose key says the opposite, and is true by default.
	unless   = flagType(true)
	Integer  = Whole(0, math.MinInt, math.MaxInt)
	Duration = DurationOr(0)
	// Time is a duration since the dialect's start, or the zero time where it is absent.
	Time = Type[time.Time]{
		Read: func(d Dialect, v yamldoc.Value) time.Time {
			if !v.Given() {
				return time.Time{}
			}
			return d.Start.Add(Duration.Read(d, v))
		},
		Write:     func(d Dialect, t time.Time) *yaml.Node { return Duration.Write(d, t.Sub(d.Start)) },
		IsDefault: time.Time.IsZero,
	}
	// Texts is one text, or a list of them.
	Texts  = listOf(Text)
	labels = byName(Text)
)

// TextNode returns a node that reads back as the text.
func TextNode(text string) *yaml.Node {
	n := &yaml.Node{}
	n.SetString(text)
	if text == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func textType(read func(Dialect, yamldoc.Value) string) Type[string] {
	return Type[string]{
		Read:      read,
		Write:     func(_ Dialect, text string) *yaml.Node { return TextNode(text) },
		IsDefault: func(text string) bool { return text == "" },
	}
}

func readName(d Dialect, v yamldoc.Value) string {
	before := v.File().Faults()
	name := v.Text()
	switch {
	case !d.Strict:
		return name
	case !v.Given():
		v.Faultf("a name is missing")
	case v.File().Faults() == before && v.Check(input.CheckName(name)):
		return name
	}
	return Unnamed
}

// word is text that a strict dialect holds to be one of the valid words, in any letter case.
func word(valid ...string) Type[string] {
	return textType(func(d Dialect, v yamldoc.Value) string {
		if !d.Strict || v.Is(yaml.ScalarNode) && v.Node().Value == "" {
			return v.Text()
		}
		return v.Choice("", valid...)
	})
}

func flagType(opposite bool) Type[bool] {
	return Type[bool]{
		Read:      func(_ Dialect, v yamldoc.Value) bool { return v.Flag(opposite) != opposite },
		Write:     func(_ Dialect, on bool) *yaml.Node { return plain(strconv.FormatBool(on != opposite)) },
		IsDefault: func(on bool) bool { return !on },
	}
}

// Whole is the type of a whole number, which a strict dialect holds between least and most.
func Whole[T int | int64](otherwise, least, most T) Type[T] {
	return Type[T]{
		Read: func(d Dialect, v yamldoc.Value) T {
			return yamldoc.Scalar(v, otherwise, func(text string) (T, error) {
				from, to := int64(least), int64(most)
				if !d.Strict {
					from, to = math.MinInt64, math.MaxInt64
				}
				n, err := input.Whole(strings.ReplaceAll(text, "_", ""), from, to)
				return T(n), err
			})
		},
		Write:     func(_ Dialect, n T) *yaml.Node { return plain(strconv.FormatInt(int64(n), 10)) },
		IsDefault: func(n T) bool { return n == otherwise },
	}
}

// DurationOr is the type of a duration with a default.
func DurationOr(otherwise time.Duration) Type[time.Duration] {
	return Type[time.Duration]{
		Read: func(d Dialect, v yamldoc.Value) time.Duration {
			if d.Strict {
				return yamldoc.Scalar(v, otherwise, ParseTime)
			}
			return yamldoc.Scalar(v, otherwise, berth.ParseDuration)
		},
		Write:     func(_ Dialect, length time.Duration) *yaml.Node { return plain(length.String()) },
		IsDefault: func(length time.Duration) bool { return length == otherwise },
	}
}

// ParseTime reads a time of a run, or a length of time within one.
func ParseTime(text string) (time.Duration, error) {
	d, err := berth.ParseDuration(text)
	if err == nil && (d < 0 || d > sim.MaxTime) {
		err = fmt.Errorf("%s is not between 0 and 100 years", input.Quote(text))
	}
	return d, err
}
