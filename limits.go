package berth

import (
	"time"
	"unicode/utf8"
)

// Limits on input. Anything beyond one is refused with a [Fault].
const (
	// MaxAmount bounds an amount that a node offers, a task requests or a quota
	// guarantees, and each of their sums over the cluster.
	MaxAmount int64 = 1<<62 - 1
	// MaxTasks bounds the tasks of one job.
	MaxTasks = 1 << 20
	// MaxGroups bounds the groups of one job.
	MaxGroups = 1 << 12
	// MaxResources bounds the resource names in use at one time.
	MaxResources = 1 << 10
	// MaxQuotaDepth bounds the levels of a quota tree.
	MaxQuotaDepth = 64
	// MaxDevices bounds the devices of one resource on one node.
	MaxDevices = 1 << 10
	// MaxLevels bounds the levels of a [Topology].
	MaxLevels = 16
	// MaxRules bounds each list of [Spread] or [Affinity].
	MaxRules = 64
	// MaxWeight bounds the weight of a [NodePreference] or an [Affinity].
	MaxWeight = 100
	// MaxWait bounds a grace or a patience.
	MaxWait = 10 * 365 * 24 * time.Hour
)

// PartMark must not be in a job's name. It marks the names under which the parts of a large job's status are stored.
const PartMark = ".berth-part-"

// nameFault says why text cannot be a name, or returns "". Names are stored as
// JSON, which would silently alter bytes that are not UTF-8.
func nameFault(name string) string {
	switch {
	case name == "":
		return "must not be empty"
	case !utf8.ValidString(name):
		return "must be valid UTF-8"
	}
	return ""
}

// checkTime refuses a time that RFC 3339, and so a stored status, cannot hold.
func (f *faults) checkTime(field string, t time.Time) {
	const firstSecond, lastSecond = -62135596800, 253402300799
	if s := t.Unix(); s < firstSecond || s > lastSecond {
		f.add(field, "the year is not between 1 and 9999")
	}
}

func (f *faults) checkDuration(field string, d time.Duration) {
	if d < 0 || d > MaxWait {
		f.add(field, d.String()+" is not between zero and ten years")
	}
}
