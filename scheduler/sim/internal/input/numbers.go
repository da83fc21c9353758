package input

import (
	"regexp"
	"strings"
	"time"
)

// Numbers reads the numbers of one file, which may group their thousands and have
// either decimal mark. "9,973,962" and "1,5" can mean only one thing. "12,000" can
// mean two, and is a fault unless the file's other numbers show which.
type Numbers struct {
	Faults *Faults
	// DotIsUsual says that "1.250" seconds have decimals unless the file shows otherwise.
	DotIsUsual bool

	// shown has the decimal marks that the numbers so far have shown.
	shown [marks]bool
	// guesses has the first number that was read on a guess of each decimal mark.
	guesses [marks]guess
}

// A mark is one of the two decimal marks. The other one then groups thousands.
type mark int

const (
	dot mark = iota
	comma
	marks
)

func (m mark) other() mark { return comma - m }

type guess struct {
	line        int
	field, text string
	// usual says that the guess stands unless the file shows otherwise.
	usual bool
}

var (
	spellings = [marks]*regexp.Regexp{
		dot:   spelling(",", `\.`),
		comma: spelling(`\.`, ","),
	}
	toPlain = [marks]*strings.Replacer{
		dot:   strings.NewReplacer(",", "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
		comma: strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
	}
)

// spelling matches a number that has the given marks. One with an exponent has no grouping.
func spelling(grouping, decimal string) *regexp.Regexp {
	grouped := `[1-9]\d{0,2}((` + grouping + `\d{3})+|([ '’\x{a0}\x{202f}]\d{3})+)`
	decimals := `(` + decimal + `\d*)?`
	return regexp.MustCompile(`^[+-]?(` + grouped + decimals + `|\d*` + decimals + `([eE][+-]?\d+)?)$`)
}

// Whole reads a whole number from least to most, or notes a fault.
func (n *Numbers) Whole(line int, field, text string, least, most int64) (int64, bool) {
	value, err := Whole(n.plain(guess{line: line, field: field, text: text}, true), least, most)
	if err != nil {
		n.Faults.Add(line, field, err)
	}
	return value, err == nil
}

// Seconds reads a number of seconds, of either sign, or notes a fault.
func (n *Numbers) Seconds(line int, field, text string) (time.Duration, bool) {
	value, err := Seconds(n.plain(guess{line: line, field: field, text: text}, false))
	if err != nil {
		n.Faults.Add(line, field, err)
	}
	return value, err == nil
}

// plain returns a number without grouping, and with a dot before its decimals.
// It returns any other text as it is.
func (n *Numbers) plain(number guess, whole bool) string {
	text := number.text
	if len(text) > maxNumberBytes || !strings.ContainsFunc(text, func(r rune) bool { return r != '-' && (r < '0' || r > '9') }) {
		return text
	}
	withDot, withComma := spellings[dot].MatchString(text), spellings[comma].MatchString(text)
	decimal := dot
	switch {
	case !withDot && !withComma:
		return text
	case !withDot:
		decimal, n.shown[comma] = comma, true
	case !withComma:
		n.shown[dot] = true
	case strings.ContainsAny(text, ".,"):
		decimal = n.guess(number, whole)
	}
	return toPlain[decimal].Replace(text)
}

// guess returns the decimal mark by which to read a number that has one mark, with
// three digits behind it.
func (n *Numbers) guess(number guess, whole bool) mark {
	written := comma
	if strings.Contains(number.text, ".") {
		written = dot
	}
	usual := written == dot && n.DotIsUsual
	decimal := written.other()
	switch {
	case whole && !usual && !strings.HasSuffix(number.text, "000"): // with decimals it would not be whole
		n.shown[decimal] = true
	case whole || n.shown[decimal]:
	case usual || n.shown[written]:
		decimal, number.usual = written, usual
	}
	if first := &n.guesses[decimal]; first.text == "" || first.usual && !number.usual {
		*first = number
	}
	return decimal
}

// Settle notes a fault for each guess that the whole file does not bear out.
func (n *Numbers) Settle() {
	for decimal := range marks {
		g := n.guesses[decimal]
		if g.text != "" && (n.shown[decimal.other()] || !n.shown[decimal] && !g.usual) {
			n.Faults.Addf(g.line, g.field, "in %q the mark may group thousands or begin decimals: write the file's numbers without grouping", g.text)
		}
	}
}
