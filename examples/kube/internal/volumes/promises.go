package volumes

import (
	"k8s.io/apimachinery/pkg/types"
)

// A choice says, for each unbound claim of a pod on a node, which volume it takes.
type choice struct {
	node string
	// volumes has the name of a volume, or "" for one that is to be provisioned.
	volumes map[types.NamespacedName]string
}

// promises are choices that the server does not show yet. Those of a trial lie on top of the committed ones.
type promises struct {
	below  *promises
	byTask map[string]choice
	// byClaim and byVolume have the tasks whose choice names each.
	byClaim  index[types.NamespacedName]
	byVolume index[string]
}

// An index is a set of names for each key.
type index[K comparable] map[K]map[string]bool

func (x index[K]) add(key K, name string) {
	if x[key] == nil {
		x[key] = map[string]bool{}
	}
	x[key][name] = true
}

func (x index[K]) remove(key K, name string) {
	delete(x[key], name)
	if len(x[key]) == 0 {
		delete(x, key)
	}
}

// other returns the least name under the key, apart from one.
func (x index[K]) other(key K, except string) (least string) {
	for name := range x[key] {
		if name != except && (least == "" || name < least) {
			least = name
		}
	}
	return least
}

func newPromises(below *promises) *promises {
	return &promises{below, map[string]choice{}, index[types.NamespacedName]{}, index[string]{}}
}

func (p *promises) add(task string, c choice) {
	p.byTask[task] = c
	for claim, volume := range c.volumes {
		p.byClaim.add(claim, task)
		p.byVolume.add(volume, task)
	}
}

func (p *promises) forget(task string) {
	for claim, volume := range p.byTask[task].volumes {
		p.byClaim.remove(claim, task)
		p.byVolume.remove(volume, task)
	}
	delete(p.byTask, task)
}

// ofClaim returns what another task has chosen for a claim that they share.
func (p *promises) ofClaim(claim types.NamespacedName, task string) (choice, bool) {
	for ; p != nil; p = p.below {
		if other := p.byClaim.other(claim, task); other != "" {
			return p.byTask[other], true
		}
	}
	return choice{}, false
}

// taken reports whether another task has chosen the volume.
func (p *promises) taken(volume, task string) bool {
	return p != nil && (p.byVolume.other(volume, task) != "" || p.below.taken(volume, task))
}
