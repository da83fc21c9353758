package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

const (
	budgetsName = "kubernetes-budgets"
	// uncountedFor is how long an eviction is held against a budget whose status
	// does not show it. Its controller waits as long for a pod that the Eviction API let go.
	uncountedFor = 2 * time.Minute
)

// SetBudget tells the plugin of a disruption budget, or that it is gone.
func SetBudget(s *scheduler.Scheduler, b *policyv1.PodDisruptionBudget, gone bool) error {
	return scheduler.Notify(s, budgetsName, budgetChange{b, gone})
}

// SetVictim tells the plugin of a pod that could be evicted, or that it is gone.
func SetVictim(s *scheduler.Scheduler, pod *corev1.Pod, gone bool) error {
	return scheduler.Notify(s, budgetsName, podChange{pod, gone})
}

// Deleting tells the plugin that a victim is about to be deleted, so a later status of its budgets counts it.
func Deleting(s *scheduler.Scheduler, pod *corev1.Pod) error {
	return scheduler.Notify(s, budgetsName, deletion{pod})
}

type (
	budgetChange struct {
		object *policyv1.PodDisruptionBudget
		gone   bool
	}
	podChange struct {
		pod  *corev1.Pod
		gone bool
	}
	deletion struct{ pod *corev1.Pod }
)

// budgets refuses a set of victims that would break a disruption budget. It sees
// the set whole, so a gang that its budget cannot spare loses no pod at all.
type budgets struct {
	// byNamespace has each list in the order of names.
	byNamespace map[string][]*budget
	pods        map[string]*corev1.Pod
}

type budget struct {
	*policyv1.PodDisruptionBudget
	selector labels.Selector
	// spent are the evictions that the status does not count yet, by pod UID.
	spent map[string]spending
}

type spending struct {
	until time.Time
	sent  bool
}

func newBudgets() *budgets {
	return &budgets{byNamespace: map[string][]*budget{}, pods: map[string]*corev1.Pod{}}
}

func (*budgets) Name() string { return budgetsName }

func (p *budgets) Register(r *scheduler.Registry) error {
	scheduler.AddNotifyFn(r, p.setBudget)
	scheduler.AddNotifyFn(r, p.setPod)
	scheduler.AddNotifyFn(r, p.markSent)
	r.AddEventFn(p.track)
	r.AddVictimFilterFn(func(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
		return p.judge([]cache.Task{v.Task}, s.Now())
	})
	r.AddVictimSetFilterFn(func(s *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
		return p.judge(set.Tasks, s.Now())
	})
	return nil
}

func (p *budgets) setBudget(c budgetChange) error {
	b := &budget{PodDisruptionBudget: c.object, spent: map[string]spending{}}
	var err error
	if b.selector, err = metav1.LabelSelectorAsSelector(b.Spec.Selector); err != nil {
		b.selector = labels.Nothing() // as for the Eviction API
	}
	list := p.byNamespace[b.Namespace]
	i := slices.IndexFunc(list, func(other *budget) bool { return other.Name >= b.Name })
	if i < 0 {
		i = len(list)
	} else if old := list[i]; old.Name == b.Name {
		b.spent = old.spent
		b.forgetSent(int(old.Status.CurrentHealthy - b.Status.CurrentHealthy))
		list = slices.Delete(list, i, i+1)
	}
	if !c.gone {
		list = slices.Insert(list, i, b)
	}
	p.byNamespace[b.Namespace] = list
	if len(list) == 0 {
		delete(p.byNamespace, b.Namespace)
	}
	return nil
}

func (p *budgets) setPod(c podChange) error {
	p.pods[string(c.pod.UID)] = c.pod
	if c.gone {
		delete(p.pods, string(c.pod.UID))
	}
	return nil
}

func (p *budgets) markSent(d deletion) error {
	for _, b := range p.byNamespace[d.pod.Namespace] {
		if s, ok := b.spent[string(d.pod.UID)]; ok {
			b.spent[string(d.pod.UID)] = spending{s.until, true}
		}
	}
	return nil
}

func (p *budgets) track(s *scheduler.Session, e scheduler.Event) {
	if e.Kind() != scheduler.TaskLeaving && e.Kind() != scheduler.TaskStaying {
		return
	}
	task, _ := e.Task()
	pod := p.pods[task.ID()]
	if pod == nil {
		return
	}
	for _, b := range p.byNamespace[pod.Namespace] {
		maps.DeleteFunc(b.spent, func(_ string, old spending) bool { return !old.until.After(s.Now()) })
		if e.Kind() == scheduler.TaskStaying {
			delete(b.spent, task.ID())
		} else if b.guards(pod) {
			b.spent[task.ID()] = spending{until: s.Now().Add(uncountedFor)}
		}
	}
}

func (p *budgets) judge(victims []cache.Task, now time.Time) scheduler.Verdict {
	if len(p.byNamespace) == 0 {
		return scheduler.Allow
	}
	taken := map[*budget]int{}
	for _, task := range victims {
		pod := p.pods[task.ID()]
		if pod == nil {
			continue
		}
		for _, b := range p.byNamespace[pod.Namespace] {
			if !b.guards(pod) {
				continue
			}
			taken[b]++
			if left, until := b.left(now); taken[b] > left {
				return scheduler.Refuse("disruption-budget").Until(until).WakeOn(scheduler.TaskStaying).ForClass().
					Because(fmt.Sprintf("the disruption budget %s/%s allows %d evictions", b.Namespace, b.Name, left))
			}
		}
	}
	return scheduler.Allow
}

// forgetSent drops the oldest evictions that were sent, one for each healthy pod that the status has lost.
// The controller may count those of one plan in several steps.
func (b *budget) forgetSent(lost int) {
	oldestFirst := slices.SortedFunc(maps.Keys(b.spent), func(x, y string) int {
		return cmp.Or(b.spent[x].until.Compare(b.spent[y].until), cmp.Compare(x, y))
	})
	for _, id := range oldestFirst {
		if lost > 0 && b.spent[id].sent {
			delete(b.spent, id)
			lost--
		}
	}
}

// left returns how many more pods may go, and when that grows by itself, if it does.
func (b *budget) left(now time.Time) (n int, until time.Time) {
	if b.Status.ObservedGeneration < b.Generation {
		return 0, until
	}
	n = int(b.Status.DisruptionsAllowed)
	for _, s := range b.spent {
		if s.until.After(now) {
			n--
			if until.IsZero() || s.until.Before(until) {
				until = s.until
			}
		}
	}
	return max(n, 0), until
}

// guards reports whether evicting the pod takes from the budget, by the rules of the Eviction API.
func (b *budget) guards(pod *corev1.Pod) bool {
	if _, counted := b.Status.DisruptedPods[pod.Name]; counted || pod.DeletionTimestamp != nil || !b.selector.Matches(labels.Set(pod.Labels)) {
		return false
	}
	if pod.Status.Phase == corev1.PodPending {
		return false
	}
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	}) {
		return true
	}
	if policy := b.Spec.UnhealthyPodEvictionPolicy; policy != nil && *policy == policyv1.AlwaysAllow {
		return false
	}
	return b.Status.CurrentHealthy < b.Status.DesiredHealthy || b.Status.DesiredHealthy == 0
}
