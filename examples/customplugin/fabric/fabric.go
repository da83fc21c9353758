// Package fabric is an example plugin that offers its own sets of nodes. A job
// with the annotation [Key] runs whole on one network fabric. A node may be on
// several, so fabrics overlap, which the levels of a topology cannot.
package fabric

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "fabric"

// Key is the job annotation that asks for one fabric, and the node label that lists a node's, with commas between.
const Key = "example.com/fabric"

// Arguments are the plugin's arguments in a configuration file. It has none.
type Arguments struct{}

type plugin struct{}

// New returns the plugin.
func New(Arguments) (scheduler.Plugin, error) { return plugin{}, nil }

func (plugin) Name() string { return Name }

func (plugin) Register(r *scheduler.Registry) error {
	asks := func(job cache.Job) bool {
		_, ok := job.Annotation(Key)
		return ok
	}
	r.For(asks).AddNodeSetsFn(offer)
	return nil
}

// offer returns each fabric that has all of the job's running tasks. The core tries them in turn, and evicts within one.
func offer(s *scheduler.Session, request scheduler.Request) (sets []scheduler.Scope, _ scheduler.Verdict) {
	fabrics := map[string][]cache.Node{}
	for node := range s.Cluster().Nodes() {
		for _, name := range fabricsOf(node) {
			fabrics[name] = append(fabrics[name], node)
		}
	}
	for task := range request.Job().Tasks() {
		if node, ok := task.Node(); ok && task.Phase() == cache.Running {
			maps.DeleteFunc(fabrics, func(name string, _ []cache.Node) bool { return !slices.Contains(fabricsOf(node), name) })
		}
	}
	if len(fabrics) == 0 {
		return nil, scheduler.Refuse(Name).Because("there is no fabric that it could use")
	}
	for _, name := range slices.Sorted(maps.Keys(fabrics)) {
		sets = append(sets, scheduler.Scope{Name: name, Nodes: fabrics[name]})
	}
	return sets, scheduler.Allow
}

func fabricsOf(node cache.Node) []string {
	list, _ := node.Label(Key)
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
