package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/place"
)

// The codes of reasons that come of where tasks go in relation to each other.
const (
	// CodeTopology is a topology that no domain has room for, or nodes that lack one of its labels.
	CodeTopology = "topology"
	// CodePatience is a job that waits for a preferred domain.
	CodePatience = "patience"
	// CodeSpread is nodes on which a task would exceed a maximum skew.
	CodeSpread = "spread"
	// CodeNear is nodes that are not near the tasks that it must be near.
	CodeNear = "near"
	// CodeAvoid is nodes beside a task that it avoids, or that avoids it.
	CodeAvoid = "avoid"
	// CodeNodeSets is a job that fits in none of the sets of nodes that plugins offer it.
	CodeNodeSets = "node-sets"
)

// census lists why nodes did not take a task: how close a topology came, and then the reason that holds for most nodes first.
func (s *Scheduler) census(c *place.Census) (reasons []Reason) {
	if !c.Taken {
		return nil
	}
	if s.store.Present == 0 {
		return []Reason{{Code: CodeNoNodes, Message: "there are no nodes"}}
	}
	if c.Closest != nil {
		reasons = append(reasons, closestReason(c.Closest))
	}
	if c.InSets {
		reasons = append(reasons, Reason{Code: CodeNodeSets, Message: "it fits in none of the sets of nodes that plugins offer it"})
	}
	reasons = append(reasons, nodeReasons(c)...)
	if c.Needed > 1 && c.Closest == nil {
		reasons = append(reasons, Reason{
			Code: CodeGang, Used: int64(c.Fitted), Requested: int64(c.Needed),
			Message: fmt.Sprintf("%d of the %d tasks that the gang needs fit", c.Fitted, c.Needed),
		})
	}
	return reasons
}

func nodeReasons(c *place.Census) (reasons []Reason) {
	for _, shortage := range c.Lacking {
		reasons = append(reasons, shortageReason(shortage))
	}
	for _, refused := range c.Refused {
		r := reasonOf(refused.Veto)
		r.Nodes = refused.Nodes
		reasons = append(reasons, r)
	}
	for _, kept := range c.Kept {
		reasons = append(reasons, keptReason(kept))
	}
	for _, level := range slices.Sorted(maps.Keys(c.Unlabelled)) {
		reasons = append(reasons, Reason{Code: CodeTopology, Message: fmt.Sprintf("the label %q is missing", level), Nodes: c.Unlabelled[level]})
	}
	reasons = append(reasons,
		Reason{Code: CodeClaimed, Message: "the room is claimed by a nominated job", Nodes: c.Held},
		Reason{Code: CodeSelector, Message: "the node selector does not match", Nodes: c.Barred[store.Selector]},
		Reason{Code: CodeTaint, Message: "a taint is not tolerated", Nodes: c.Barred[store.Taint]},
		Reason{Code: CodeCordoned, Message: "the node is cordoned", Nodes: c.Barred[store.Cordon]})
	reasons = slices.DeleteFunc(reasons, func(r Reason) bool { return r.Nodes == 0 })
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(b.Nodes, a.Nodes) })
	return reasons
}

func shortageReason(s place.Shortage) Reason {
	name := s.Resource.Plain().Name
	r := Reason{Code: CodeInsufficient, Resource: name, Nodes: s.Nodes, Message: "insufficient " + name}
	share := s.Resource.Whole != nil
	switch {
	case share && s.Devices == 0:
		r.Message += fmt.Sprintf(": a share of %s needs a node that has it as devices", thousandths(s.Value))
	case share && s.Thousandths == 0:
		r.Message += fmt.Sprintf(": none is free, and a task asks for %s", thousandths(s.Value))
	case share:
		r.Message += fmt.Sprintf(": %s free, but at most %s on one device, and a task asks for %s",
			devicesAre(name, s.Thousandths), thousandths(s.Most), thousandths(s.Value))
	case s.Thousandths > 0 && s.Most == 0:
		r.Message += fmt.Sprintf(": %s free, but no device is wholly free, and a task asks for %d", devicesAre(name, s.Thousandths), s.Value)
	case s.Thousandths > s.Most*berth.WholeDevice*int64(s.Devices):
		r.Message += fmt.Sprintf(": %s free, but at most %d whole on one node, and a task asks for %d", devicesAre(name, s.Thousandths), s.Most, s.Value)
	case s.Most == 0:
		r.Message += fmt.Sprintf(": none is free, and a task asks for %s", inUnits(name, s.Value))
	default:
		r.Message += fmt.Sprintf(": at most %s is free, and a task asks for %s", inUnits(name, s.Most), inUnits(name, s.Value))
	}
	if !share {
		r.Requested, r.Limit = s.Value, s.Most
	}
	return r
}

// inUnits returns an amount as people write it: cores of CPU, and memory in the largest unit that keeps it exact.
func inUnits(resource string, amount int64) string {
	if resource == berth.CPU {
		return thousandths(amount)
	}
	suffix := ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti"} {
		if resource != berth.Memory || amount%1024 != 0 {
			break
		}
		amount, suffix = amount/1024, larger
	}
	return strconv.FormatInt(amount, 10) + suffix
}

// devicesAre returns the subject of a clause about so many thousandths of a resource: "1.3 GPUs are".
func devicesAre(resource string, amount int64) string {
	unit := "device"
	if strings.HasSuffix(strings.ToLower(resource), "gpu") {
		unit = "GPU"
	}
	if amount == berth.WholeDevice {
		return "1 " + unit + " is"
	}
	return thousandths(amount) + " " + unit + "s are"
}

func thousandths(amount int64) string { return strconv.FormatFloat(float64(amount)/1000, 'f', -1, 64) }

func keptReason(k place.Kept) Reason {
	r := Reason{Nodes: k.Nodes}
	var format string
	switch k.Relation {
	case place.Spread:
		r.Code, format = CodeSpread, "the spread over %q would exceed its maximum skew"
	case place.ClaimSpread:
		r.Code, format = CodeSpread, "it would break the spread over %q of a nominated job"
	case place.Near:
		r.Code, format = CodeNear, "no task that it must be near has the same %q"
	case place.Avoid:
		r.Code, format = CodeAvoid, "a task that it avoids has the same %q"
	case place.Avoided:
		r.Code, format = CodeAvoid, "a task that avoids it has the same %q"
	}
	if k.Unlabelled {
		format = "the label %q is missing"
	}
	r.Message = fmt.Sprintf(format, k.Key)
	return r
}

// closestReason says how close a topology came: "rack b2/r7 has room for 12 of 16".
func closestReason(c *place.Closest) Reason {
	r := Reason{Code: CodeTopology, Used: int64(c.Room), Requested: int64(c.Tasks)}
	switch {
	case c.Domain == nil || len(c.Domain.Nodes) == 0:
		r.Message = "no node that it may use has the labels of all its levels"
	case c.Broken != nil:
		r.Message = fmt.Sprintf("there is no room to complete its slice in %s", domainName(c.Broken))
	case c.Joins && c.Domain.Depth > 0:
		r.Message = fmt.Sprintf("%s, where its other tasks are, has room for %d of %d", domainName(c.Domain), c.Room, c.Tasks)
	default:
		r.Message = fmt.Sprintf("%s has room for %d of %d", domainName(c.Domain), c.Room, c.Tasks)
	}
	for _, slice := range c.Slices {
		r.Message += fmt.Sprintf(", in slices of %d by %s", slice.Size, slice.Level)
	}
	if c.Group != "" {
		r.Message = fmt.Sprintf("group %q: %s", c.Group, r.Message)
	}
	if !c.Until.IsZero() {
		r.Code, r.Until = CodePatience, c.Until
		r.Message += ", and it waits for its preferred level"
	}
	return r
}

func domainName(d *store.Domain) string {
	if d.Depth == 0 {
		return "the cluster"
	}
	return d.Level() + " " + d.Path()
}
