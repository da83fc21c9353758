package host

import (
	"iter"
	"strconv"
	"strings"
)

// A CountedTask is what the ID of a counted task is made of.
type CountedTask struct {
	Job, Group string
	Index      int
}

// TaskNames yields each way to read an ID as "job-0" or "job-group-0", the longest job first.
func TaskNames(id string) iter.Seq[CountedTask] {
	return func(yield func(CountedTask) bool) {
		last := strings.LastIndexByte(id, '-')
		index, err := strconv.Atoi(id[last+1:])
		if err != nil || strconv.Itoa(index) != id[last+1:] {
			return
		}
		for end := last; end > 0; end = strings.LastIndexByte(id[:end], '-') {
			if !yield(CountedTask{Job: id[:end], Group: id[min(end+1, last):last], Index: index}) {
				return
			}
		}
	}
}
