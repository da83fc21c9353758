package schedtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A pair is two jobs as one job order hook compared them.
type pair struct {
	hook int
	a, b string
}

// forget lets the job's place in each order change.
func (p *policy) forget(job string) {
	maps.DeleteFunc(p.orders, func(k pair, _ int) bool { return k.a == job || k.b == job })
}

// checkOrders asks each order hook about all the jobs, or all the running tasks, of one priority.
func (p *policy) checkOrders(s *scheduler.Scheduler, b *Books) {
	if len(p.hooks.JobOrders)+len(p.hooks.VictimOrders) == 0 {
		return
	}
	s.View(func(session *scheduler.Session) {
		jobs, tasks := map[int][]cache.Job{}, map[int][]cache.Task{}
		for j := range session.Cluster().Jobs() {
			if known := b.Job(j.Name()); known == nil || known.Removed || known.unset {
				continue
			}
			jobs[j.Priority()] = append(jobs[j.Priority()], j)
			for t := range j.Tasks() {
				if t.Phase() == cache.Running {
					tasks[j.Priority()] = append(tasks[j.Priority()], t)
				}
			}
		}
		for _, priority := range slices.Sorted(maps.Keys(jobs)) {
			p.checkJobOrders(jobs[priority])
			for _, h := range p.hooks.VictimOrders {
				name := func(t cache.Task) string { return t.Job().Name() + "/" + t.ID() }
				if why := inconsistency(tasks[priority], h.Call, name); why != "" {
					p.note(broke(Order, "in its victim order, %s", why).by(h.Plugin.Name))
				}
			}
		}
	})
}

func (p *policy) checkJobOrders(jobs []cache.Job) {
	for i, h := range p.hooks.JobOrders {
		if why := inconsistency(jobs, h.Call, cache.Job.Name); why != "" {
			p.note(broke(Order, "in its job order, %s", why).by(h.Plugin.Name))
		}
		for k, a := range jobs {
			for _, b := range jobs[:k] {
				key, sign := pair{i, a.Name(), b.Name()}, cmp.Compare(h.Call(a, b), 0)
				if earlier, ok := p.orders[key]; ok && earlier != sign {
					p.note(broke(Order, "its order of jobs %s and %s changed, and neither was set again", key.a, key.b).by(h.Plugin.Name))
				}
				p.orders[key] = sign
			}
		}
	}
}

// inconsistency says how compare fails to be a weak order of the items, or returns "".
func inconsistency[T any](items []T, compare func(a, b T) int, name func(T) string) string {
	const most = 16
	items = items[max(len(items)-most, 0):]
	signs := make([][]int, len(items))
	for i, a := range items {
		for _, b := range items {
			signs[i] = append(signs[i], cmp.Compare(compare(a, b), 0))
		}
	}
	say := func(i, k int) string {
		return fmt.Sprintf("%s %s %s", name(items[i]), [...]string{"is before", "ties with", "is after"}[signs[i][k]+1], name(items[k]))
	}
	for a := range items {
		for b := range items {
			if signs[a][b] != -signs[b][a] {
				return say(a, b) + ", but " + say(b, a)
			}
			for c := range items {
				if signs[a][b] <= 0 && signs[b][c] <= 0 && signs[a][c] != min(signs[a][b], signs[b][c]) {
					return say(a, b) + " and " + say(b, c) + ", but " + say(a, c)
				}
			}
		}
	}
	return ""
}
