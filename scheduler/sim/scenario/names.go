package scenario

import (
	"iter"
	"strconv"
	"strings"

	"github.com/berth/berth/scheduler/sim/internal/form"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// names knows what each name in a file stands for, without listing the copies.
type names struct {
	plain  map[string]bool
	copies map[string]int
}

func (n *names) add(name string, copies int) {
	if n.plain == nil {
		n.plain, n.copies = map[string]bool{}, map[string]int{}
	}
	if copies == single {
		n.plain[name] = true
	} else {
		n.copies[name] = max(n.copies[name], copies)
	}
}

// splitCopy takes apart a name that has the form of a copy's.
func splitCopy(name string) (base string, number int, ok bool) {
	dash := strings.LastIndexByte(name, '-')
	if dash < 0 {
		return "", 0, false
	}
	number, err := strconv.Atoi(name[dash+1:])
	return name[:dash], number, err == nil && strconv.Itoa(number) == name[dash+1:]
}

// original returns the name of which name is a copy.
func (n *names) original(name string) (string, bool) {
	base, number, ok := splitCopy(name)
	return base, ok && number < n.copies[base]
}

// lookup returns how many copies a name stands for, or single.
func (n *names) lookup(name string) (copies int, ok bool) {
	if _, isCopy := n.original(name); isCopy || n.plain[name] {
		return single, true
	}
	copies, ok = n.copies[name]
	return copies, ok
}

func copyNames(name string, copies int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if copies == single {
			yield(name)
		}
		for i := range copies {
			if !yield(name + "-" + strconv.Itoa(i)) {
				return
			}
		}
	}
}

func howMany(copies int) int64 {
	if copies == single {
		return 1
	}
	return int64(copies)
}

// checkNames notes each template that takes a name of an earlier one, without making copies.
func checkNames[T any](templates []template[T]) {
	type use struct {
		name string
		line int
		// number is how many copies there are, or which copy a plain name looks like.
		number int
	}
	plain, copied, lowest := make(map[string]int, len(templates)), map[string]use{}, map[string]use{}
	for _, t := range templates {
		base, number, numbered := splitCopy(t.name)
		var taken use
		switch {
		case t.name == form.Unnamed || t.copies == 0:
		case t.copies != single && copied[t.name].line > 0:
			taken = copied[t.name]
		case t.copies != single && lowest[t.name].line > 0 && lowest[t.name].number < t.copies:
			taken = lowest[t.name]
		case t.copies != single:
			copied[t.name] = use{t.name + "-0", t.Line, t.copies}
		case plain[t.name] > 0:
			taken = use{name: t.name, line: plain[t.name]}
		case numbered && number < copied[base].number:
			taken = use{name: t.name, line: copied[base].line}
		default:
			plain[t.name] = t.Line
			if low, ok := lowest[base]; numbered && (!ok || number < low.number) {
				lowest[base] = use{t.name, t.Line, number}
			}
		}
		if taken.line > 0 {
			t.Faultf("the name %s is already used on line %d", input.Quote(taken.name), taken.line)
		}
	}
}
