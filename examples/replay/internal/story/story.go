// Package story tells what happened to jobs: when they waited and why, where they
// ran, whom they evicted, and who evicted them.
package story

import (
	"fmt"
	"strconv"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
)

// A Kind is what an entry is about.
type Kind string

// The kinds of entry.
const (
	// Waited begins a spell below the minimum, and Reason is a new reason within one.
	Waited  Kind = "waited"
	Reason  Kind = "reason"
	Started Kind = "started"
	Evicted Kind = "evicted"
	Failure Kind = "failure"
	// Ended is the last entry of a job that is done, has failed or was removed.
	Ended Kind = "ended"
	Note  Kind = "note"
	// Gap stands for entries that are left out.
	Gap Kind = "gap"
)

// An Entry is one thing that happened to a job.
type Entry struct {
	Kind Kind
	At   time.Duration
	// Until is the end of a spell of waiting.
	Until time.Duration
	Text  string
	// Other names the job that Text speaks of, if there is one.
	Other string
	// Why is set for a spell, and for a new reason. Entries share it.
	Why *words.Why

	// lasted is how long Why stood.
	lasted time.Duration
}

// Lines writes a story for a terminal. Each time is also in seconds, as the decision log has it.
func Lines(story []Entry) (lines []string) {
	for _, e := range story {
		at := "t=" + strconv.FormatFloat(e.At.Seconds(), 'f', -1, 64)
		lines = append(lines, fmt.Sprintf("%-10s %-11s %s", at, words.Moment(e.At), e.Text))
		if e.Why != nil {
			for _, sentence := range e.Why.Sentences {
				lines = append(lines, fmt.Sprintf("%25s%s", "", sentence))
			}
		}
	}
	return lines
}
