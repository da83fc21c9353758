package fragmentation

import (
	"hash/crc32"
	"math/bits"

	"github.com/berth/berth/cache"
)

// An outline is a summary of fixed size, by which the plugin tells that a mix is out of date.
// It follows from the cluster alone, so a restart does not move the moment of learning.
type outline struct {
	// Tasks counts the unfinished tasks by a hash of their share, their selector and their rough size.
	Tasks [128]int64 `json:"tasks"`
	// Devices is the cluster's total.
	Devices int64 `json:"devices"`
}

func outlineOf(cluster cache.Cluster, rs resources) outline {
	o := outline{Devices: cluster.Total(rs.shared)}
	for shape := range cluster.Shapes() {
		r := rs.requestOf(shape)
		hash := uint64(r.Thousandths)<<16 | uint64(bits.Len64(uint64(r.CPU)))<<8 | uint64(bits.Len64(uint64(r.Memory)))
		for _, required := range shape.Selector() {
			for _, value := range required.Values {
				hash = hash*31 + uint64(crc32.ChecksumIEEE([]byte(value)))
			}
		}
		// Multiplying by 2^64 over the golden ratio spreads near values over the top bits.
		o.Tasks[hash*0x9e3779b97f4a7c15>>57] += int64(shape.Tasks())
	}
	return o
}

// slack returns how many more tasks may come or go before a mix with this outline is out of date, or less
// than one if it is. That is once the tasks differ by a quarter, or the number of devices by a sixteenth.
func (o *outline) slack(now *outline) int64 {
	if distance(o.Devices, now.Devices) > o.Devices/16 {
		return 0
	}
	var tasks, moved int64
	for i, then := range o.Tasks {
		tasks += then
		moved += distance(then, now.Tasks[i])
	}
	return max((tasks+3)/4, 1) - moved
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
