package rules

import (
	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

const nominationsName = "kubernetes-nominations"

// A Nomination is room that another scheduler has evicted for. Without a Node, it ends the pod's last one.
type Nomination struct {
	Pod, Node string
	Priority  int
	Request   berth.Resources
}

// SetNomination tells the plugin of a nomination.
func SetNomination(s *scheduler.Scheduler, n Nomination) error {
	return scheduler.Notify(s, nominationsName, n)
}

// nominations keeps that room from jobs of no higher priority, as kube-scheduler does.
type nominations struct {
	nodeOf map[string]string
	// onNode is by node, and then by pod.
	onNode map[string]map[string]Nomination
}

func newNominations() *nominations {
	return &nominations{nodeOf: map[string]string{}, onNode: map[string]map[string]Nomination{}}
}

func (*nominations) Name() string { return nominationsName }

func (p *nominations) Register(r *scheduler.Registry) error {
	scheduler.AddNotifyFn(r, p.set)
	r.AddNodeFilterFn(p.filter)
	return nil
}

func (p *nominations) set(n Nomination) error {
	old := p.nodeOf[n.Pod]
	delete(p.nodeOf, n.Pod)
	delete(p.onNode[old], n.Pod)
	if len(p.onNode[old]) == 0 {
		delete(p.onNode, old)
	}
	if n.Node != "" {
		if p.onNode[n.Node] == nil {
			p.onNode[n.Node] = map[string]Nomination{}
		}
		p.nodeOf[n.Pod] = n.Node
		p.onNode[n.Node][n.Pod] = n
	}
	return nil
}

var promised = scheduler.Refuse("nominated-by-another").Because("the room is nominated for another scheduler's pod")

func (p *nominations) filter(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
	nominated := p.onNode[c.Node.Name()]
	if len(nominated) == 0 {
		return scheduler.Allow
	}
	for resource, amount := range c.Task.Shape().Requests() {
		for _, n := range nominated {
			if n.Priority >= c.Task.Job().Priority() {
				amount += n.Request[resource.Name()]
			}
		}
		if amount > c.State.Idle(resource) {
			return promised
		}
	}
	return scheduler.Allow
}
