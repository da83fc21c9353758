package berth

import (
	"fmt"
	"slices"
	"strconv"
)

// An Operator is how a [Requirement] tests a label. Each means what it does in Kubernetes.
type Operator string

const (
	// In needs the label, with one of the values.
	In Operator = "In"
	// NotIn needs the label to be missing, or to have none of the values.
	NotIn Operator = "NotIn"
	// Exists needs the label, and takes no values.
	Exists Operator = "Exists"
	// DoesNotExist needs the label to be missing, and takes no values.
	DoesNotExist Operator = "DoesNotExist"
	// Gt needs the label to be an integer above the one value.
	Gt Operator = "Gt"
	// Lt needs the label to be an integer below the one value.
	Lt Operator = "Lt"
)

// A Requirement is a test of one label, of a node or of a task. A list of them is met if all are.
type Requirement struct {
	Key      string
	Operator Operator
	Values   []string
}

// Matches reports whether the labels meet the requirement.
func (r Requirement) Matches(labels map[string]string) bool {
	value, ok := labels[r.Key]
	switch r.Operator {
	case In:
		return ok && slices.Contains(r.Values, value)
	case NotIn:
		return !ok || !slices.Contains(r.Values, value)
	case Exists:
		return ok
	case DoesNotExist:
		return !ok
	case Gt, Lt:
		bound, valid := r.bound()
		number, err := strconv.ParseInt(value, 10, 64)
		return valid && err == nil && (r.Operator == Gt && number > bound || r.Operator == Lt && number < bound)
	}
	return false
}

// bound returns the one integer that Gt and Lt compare with.
func (r Requirement) bound() (int64, bool) {
	if len(r.Values) != 1 {
		return 0, false
	}
	bound, err := strconv.ParseInt(r.Values[0], 10, 64)
	return bound, err == nil
}

// A NodePreference draws tasks toward the nodes that meet its requirements. It keeps none off.
type NodePreference struct {
	// Weight is between 1 and [MaxWeight]. A node scores the sum of the weights of the preferences that it meets.
	Weight       int
	Requirements []Requirement
}

func (f *faults) checkRequirements(field string, list []Requirement) {
	for i, r := range list {
		if cause := r.fault(); cause != "" {
			f.add(fmt.Sprintf("%s: requirement %d", field, i), cause)
		}
	}
}

func (r Requirement) fault() string {
	if r.Key == "" {
		return "the key must not be empty"
	}
	switch r.Operator {
	case In, NotIn:
		if len(r.Values) == 0 {
			return fmt.Sprintf("%s needs at least one value", r.Operator)
		}
	case Exists, DoesNotExist:
		if len(r.Values) > 0 {
			return fmt.Sprintf("%s takes no values", r.Operator)
		}
	case Gt, Lt:
		if _, ok := r.bound(); !ok {
			return fmt.Sprintf("%s needs exactly one value, an integer", r.Operator)
		}
	default:
		return fmt.Sprintf("the operator %q is none of In, NotIn, Exists, DoesNotExist, Gt and Lt", r.Operator)
	}
	return ""
}

func (f *faults) checkNodeTerms(prefix string, g *Group) {
	for i, term := range g.NodeTerms {
		field := fmt.Sprintf("%snode term %d", prefix, i)
		if len(term) == 0 {
			f.add(field, "needs at least one requirement")
		}
		f.checkRequirements(field, term)
	}
	for i, p := range g.NodePreferences {
		field := fmt.Sprintf("%snode preference %d", prefix, i)
		if p.Weight < 1 || p.Weight > MaxWeight {
			f.add(field, fmt.Sprintf("the weight %d is not between 1 and %d", p.Weight, MaxWeight))
		}
		if len(p.Requirements) == 0 {
			f.add(field, "needs at least one requirement")
		}
		f.checkRequirements(field, p.Requirements)
	}
}
