package store

import (
	"slices"
	"strings"
)

// A divider splits domains. It holds only memory.
type divider struct {
	// labels and bucketOf have an element for each of the nodes.
	nodes    []*Node
	labels   []packedLabels
	bucketOf []int32

	buckets []bucket
	byValue map[labelValue]int32
	order   []int32
}

// A labelValue is what a node has for one label.
type labelValue struct {
	text    string
	present bool
}

// compare puts the nodes that lack the label last.
func (a labelValue) compare(b labelValue) int {
	switch {
	case a.present == b.present:
		return strings.Compare(a.text, b.text)
	case b.present:
		return 1
	}
	return -1
}

// A bucket is the nodes that have one value.
type bucket struct {
	value labelValue
	// next is where among all the nodes its next one goes.
	size, next int
}

// divide sorts a domain's nodes by a label, and returns a child for each value.
func (d *divider) divide(parent *Domain, key string) []Domain {
	d.nodes = append(d.nodes[:0], parent.Nodes...)
	d.sortOut(key)
	d.order = d.order[:0]
	for i := range d.buckets {
		d.order = append(d.order, int32(i))
	}
	slices.SortFunc(d.order, func(a, b int32) int { return d.buckets[a].value.compare(d.buckets[b].value) })

	children, first := make([]Domain, len(d.order)), 0
	for i, at := range d.order {
		p := &d.buckets[at]
		end := first + p.size
		children[i] = Domain{
			Nodes: parent.Nodes[first:end:end], Parent: parent, Value: p.value.text, Unlabelled: !p.value.present,
			Depth: parent.Depth + 1, First: parent.First + first, layout: parent.layout,
		}
		p.next, first = first, end
	}
	for i, n := range d.nodes {
		p := &d.buckets[d.bucketOf[i]]
		parent.Nodes[p.next] = n
		p.next++
	}
	return children
}

// sortOut finds the bucket of each node.
func (d *divider) sortOut(key string) {
	// In a loop of their own, the processor fetches many kinds at once.
	d.labels = slices.Grow(d.labels[:0], len(d.nodes))
	for _, n := range d.nodes {
		d.labels = append(d.labels, n.Kind.packedLabels)
	}
	d.buckets, d.bucketOf = d.buckets[:0], slices.Grow(d.bucketOf[:0], len(d.nodes))
	d.byValue = map[labelValue]int32{}
	var at int32
	for i, labels := range d.labels {
		// Names tend to follow racks, so most nodes are like the one before.
		if value := labels.get(key); i == 0 || value != d.buckets[at].value {
			at = d.bucketFor(value)
		}
		d.buckets[at].size++
		d.bucketOf = append(d.bucketOf, at)
	}
}

func (d *divider) bucketFor(value labelValue) int32 {
	at, known := d.byValue[value]
	if !known {
		at = int32(len(d.buckets))
		d.byValue[value] = at
		d.buckets = append(d.buckets, bucket{value: value})
	}
	return at
}
