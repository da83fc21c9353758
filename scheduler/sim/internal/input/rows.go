package input

import "github.com/berth/berth/scheduler/sim"

// Room returns rows with room for one more. A long list grows straight to the
// limit on jobs: pages that are never written cost nothing, and the copies that
// append would leave behind cost several times the list.
func Room[T any](rows []T) []T {
	const long = 100_000
	if len(rows) < cap(rows) || len(rows) < long {
		return rows
	}
	return append(make([]T, 0, sim.MaxJobs+1), rows...)
}
