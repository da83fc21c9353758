package translate

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A pod that succeeded counts toward its gang's minimum. But a template that names
// its gang gives the next run the same name, and that run must start whole.

// A run is what tells the pods of one run of a gang from those of another.
type run struct {
	name       string
	controller types.UID
	created    time.Time
	// ended is set for a pod that has succeeded.
	ended time.Time
}

func runOf(pod *corev1.Pod) run {
	r := run{name: pod.Name, created: pod.CreationTimestamp.Time}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		r.controller = owner.UID
	}
	if pod.Status.Phase != corev1.PodSucceeded {
		return r
	}
	times := []time.Time{r.created, ScheduledCondition(pod).LastTransitionTime.Time}
	for _, status := range pod.Status.ContainerStatuses {
		if end := status.State.Terminated; end != nil {
			times = append(times, end.FinishedAt.Time)
		}
	}
	r.ended = slices.MaxFunc(times, time.Time.Compare)
	return r
}

func (a run) compare(b run) int {
	return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.name, b.name))
}

// A presentRun is what the pods of a gang that have not succeeded have in common.
type presentRun struct {
	controllers map[types.UID]bool
	// began is when the first of them was made. Those with no controller keep
	// a failed pod as their only trace of a run, so beganBare counts those too.
	began, beganBare time.Time
}

func presentRunOf(members []*Member) presentRun {
	p := presentRun{controllers: map[types.UID]bool{}}
	earliest := func(first *time.Time, t time.Time) {
		if first.IsZero() || t.Before(*first) {
			*first = t
		}
	}
	for _, m := range members {
		// Times are whole seconds. In a tie, a pod that has had its turn was there first.
		created := m.run.created
		if m.Waiting() && !m.Binding {
			created = created.Add(time.Second)
		}
		if !m.Task.Finished {
			earliest(&p.beganBare, created)
		}
		if !m.Task.Finished && !m.Failed {
			earliest(&p.began, created)
			p.controllers[m.run.controller] = true
		}
	}
	return p
}

// includes reports whether a pod that succeeded shares a controller with the run, or overlapped it.
func (p presentRun) includes(r run) bool {
	if r.controller == "" {
		return !p.beganBare.IsZero() && !p.beganBare.After(r.ended)
	}
	return p.controllers[r.controller] || !p.began.IsZero() && !p.began.After(r.ended)
}
