package scheduler

import (
	"fmt"
	"math"
	"strconv"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// impossible says why a job's minimum would not fit even the empty cluster.
func impossible(o *store.Obstacle) Reason {
	r := Reason{Code: CodeImpossible, Requested: o.Asked, Limit: o.Most}
	if o.Resource != nil {
		r.Resource = o.Resource.Plain().Name
	}
	tasks := counted(int(o.Asked), "task")
	switch o.Kind {
	case store.NoLabel:
		r.Message = "no node matches its node selector"
		if o.Label != "" {
			r.Message += fmt.Sprintf(" in the label %q", o.Label)
		}
	case store.NoToleration:
		r.Message = "every node that it selects has a taint that it does not tolerate"
	case store.TooLarge:
		r.Message = fmt.Sprintf("a task asks for %s, and the largest node that it may use has %s", amount(o.Resource, o.Asked), amount(o.Resource, o.Most))
		if o.Most == 0 {
			r.Message = fmt.Sprintf("a task asks for %s, which no node that it may use has", amount(o.Resource, o.Asked))
		}
	case store.TooMuch:
		r.Message = fmt.Sprintf("it asks for %s, and all the nodes that it may use have %s", amount(o.Resource, o.Asked), amount(o.Resource, o.Most))
	case store.NoDomain:
		r.Message = fmt.Sprintf("it needs %s in one %s, and the largest holds %d", tasks, o.Label, o.Most)
	case store.TooFewDomains:
		r.Message = fmt.Sprintf("it needs %d tasks that avoid each other by %s, of which there are %d", o.Asked, o.Label, o.Most)
	default:
		r.Message = fmt.Sprintf("the gang needs %s, and the nodes would hold %d if they were empty", tasks, o.Most)
	}
	if o.Group != nil && o.Group.Name != "" {
		r.Message = fmt.Sprintf("in group %q, %s", o.Group.Name, r.Message)
	}
	r.Message = "it is impossible on this cluster: " + r.Message
	return r
}

// amount returns so much of a resource in the unit that people use for it, such as "1.5 cpu".
func amount(r *store.Resource, value int64) string {
	name := r.Plain().Name
	switch {
	case r.Whole != nil || name == berth.CPU:
		return thousandths(value) + " " + name
	case name == berth.Memory && value >= 1<<20:
		return strconv.FormatFloat(math.Round(float64(value)/(1<<30)*1000)/1000, 'f', -1, 64) + "Gi " + name
	}
	return fmt.Sprintf("%d %s", value, name)
}
