package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A fleet is a host of like nodes with 8 GPUs, which takes statuses, and whose tasks end one by one.
type fleet struct {
	*host
	leaving []scheduler.Eviction
}

// grows compares a case at ten times a size with that size.
func grows(name string, size int, limit float64, run func(f *fleet, n int)) target {
	measure := func(n int) func(*workload) time.Duration {
		return func(*workload) time.Duration {
			f := &fleet{host: newHost(&workload{})}
			run(f, n)
			return f.lap()
		}
	}
	return target{figure{fmt.Sprintf("%s, n = %d", name, 10*size), measure(10 * size)}, figure{fmt.Sprintf("n = %d", size), measure(size)}, limit}
}

// begin leaves what came before out of the time.
func (f *fleet) begin() {
	runtime.GC()
	f.lap()
}

func (f *fleet) addNodes(n int, edits ...func(int, *berth.Node)) {
	for i, node := range likeNodes(n) {
		for _, edit := range edits {
			edit(i, &node)
		}
		f.timed(func() { must(f.SetNode(node)) })
	}
}

func likeNodes(n int) []berth.Node {
	nodes, size := make([]berth.Node, n), berth.Resources{gpu: 8, berth.CPU: 96_000, berth.Memory: 1 << 40}
	for i := range nodes {
		nodes[i] = berth.Node{Name: nodeName(i), Allocatable: size}
	}
	return nodes
}

func nodeName(i int) string { return fmt.Sprint("node-", i) }

const hostLabel = "kubernetes.io/hostname"

func withHostName(_ int, n *berth.Node) { n.Labels = map[string]string{hostLabel: n.Name} }

func gang(name string, priority, tasks int, gpus int64) berth.Job {
	return berth.Job{Name: name, Priority: priority, Groups: []berth.Group{{Count: tasks, Request: berth.Resources{gpu: gpus}}}}
}

func singles(prefix, quota string, priority, n int, gpus int64) []berth.Job {
	jobs := make([]berth.Job, n)
	for i := range jobs {
		jobs[i] = gang(fmt.Sprint(prefix, i), priority, 1, gpus)
		jobs[i].Quota = quota
	}
	return jobs
}

// run submits jobs, and runs cycles until one has nothing to do. Victims only begin to leave.
func (f *fleet) run(jobs ...berth.Job) {
	f.submit(jobs...)
	for plan := f.plan(); !plan.Empty(); plan = f.plan() {
		f.timed(func() {
			for _, b := range plan.Binds {
				must(f.Report(b.Report(scheduler.Bound)))
			}
			for _, e := range plan.Evictions {
				must(f.Report(e.Report(scheduler.Leaving)))
			}
		})
		f.binds, f.leaving = append(f.binds, plan.Binds...), append(f.leaving, plan.Evictions...)
	}
}

func (f *fleet) tell(r scheduler.Report) {
	f.now = f.now.Add(time.Millisecond)
	f.timed(func() { must(f.Report(r)) })
}

// finish ends the oldest tasks, with a cycle after each.
func (f *fleet) finish(tasks int) {
	for i := range tasks {
		f.tell(f.binds[i].Report(scheduler.Finished))
		f.run()
	}
}

type pace bool

const (
	oneByOne  pace = true
	allAtOnce pace = false
)

// letVictimsExit runs a cycle after each exit, or after the last.
func (f *fleet) letVictimsExit(p pace) {
	for i := 0; i < len(f.leaving); i++ {
		if f.tell(f.leaving[i].Report(scheduler.Exited)); p == oneByOne || i == len(f.leaving)-1 {
			f.run()
		}
	}
}

// backlog times 500 finishes on 200 full nodes, beside jobs that wait.
func (f *fleet) backlog(waiting, quotas int, distinct bool) {
	const nodes, running = 200, 1600
	f.addNodes(nodes)
	for q := range quotas {
		must(f.SetQuota(berth.Quota{Name: fmt.Sprint("team-", q), Min: berth.Resources{gpu: int64(running / quotas)}}))
	}
	jobs, random := singles("job-", "", 0, running+waiting, 1), rand.New(rand.NewPCG(1, 1))
	for i := range jobs {
		if quotas > 0 {
			jobs[i].Quota = fmt.Sprint("team-", random.IntN(quotas))
		}
		if distinct {
			jobs[i].Groups[0].Request[berth.Memory] = int64(1+i) << 10
		}
	}
	f.run(jobs...)
	f.letVictimsExit(allAtOnce)
	f.begin()
	f.finish(500)
}

func waitingBeside(quotas int, distinct bool) func(*fleet, int) {
	return func(f *fleet, n int) { f.backlog(n, quotas, distinct) }
}

func amongQuotas(f *fleet, n int) { f.backlog(10_000, n, false) }

func placeGang(f *fleet, n int) {
	f.addNodes(n / 8)
	f.run(gang("gang", 0, n, 1))
	expect(len(f.binds) == n, "the gang starts")
}

func gangFinishes(f *fleet, n int) {
	placeGang(f, n)
	f.begin()
	f.finish(n)
}

// gangFails times the reports that each bind of a gang has failed, and the cycles that follow them.
func gangFails(p pace) func(*fleet, int) {
	return func(f *fleet, n int) {
		f.addNodes(n / 8)
		f.submit(gang("gang", 0, n, 1))
		binds := f.plan().Binds
		expect(len(binds) == n, "the gang is bound")
		f.begin()
		for i, b := range binds {
			f.timed(func() { must(f.Report(b.Report(scheduler.BindFailed))) })
			if p == oneByOne || i == n-1 {
				f.run()
			}
		}
	}
}

// lendTo returns the quotas of a borrower and of an owner, or no quota twice.
func (f *fleet) lendTo(action scheduler.Action, borrowerGPUs, ownerGPUs int) (borrower, owner string) {
	if action != scheduler.Reclaim {
		return "", ""
	}
	must(f.SetQuota(berth.Quota{Name: "borrower", Min: berth.Resources{gpu: int64(borrowerGPUs)}}))
	must(f.SetQuota(berth.Quota{Name: "owner", Min: berth.Resources{gpu: int64(ownerGPUs)}}))
	return "borrower", "owner"
}

// take times jobs taking n whole nodes from those that run, up to their binds.
func (f *fleet) take(n int, p pace, jobs ...berth.Job) {
	f.begin()
	f.binds = nil
	f.run(jobs...)
	f.letVictimsExit(p)
	expect(len(f.leaving) > 0 && len(f.binds) >= n, "the jobs evict and start")
}

func gangTakes(action scheduler.Action, p pace) func(*fleet, int) {
	return func(f *fleet, n int) {
		f.addNodes(2 * n)
		borrower, owner := f.lendTo(action, 8*n, 8*n)
		f.run(singles("low-", borrower, 0, 4*n, 4)...)
		taker := gang("gang", urgent, n, 8)
		taker.Quota = owner
		f.take(n, p, taker)
	}
}

func singlesTake(action scheduler.Action, p pace) func(*fleet, int) {
	return func(f *fleet, n int) {
		f.addNodes(n)
		borrower, owner := f.lendTo(action, 0, 8*n)
		f.run(singles("low-", borrower, 0, n, 8)...)
		f.take(n, p, singles("high-", owner, urgent, n, 8)...)
	}
}

func elasticVictim(f *fleet, n int) {
	f.addNodes(n / 8)
	victim := gang("victim", 0, n, 1)
	victim.MinAvailable = 1
	f.run(victim)
	f.take(n/16, allAtOnce, gang("taker", urgent, n/16, 8))
}

func gangVictim(f *fleet, n int) {
	placeGang(f, n)
	f.take(1, allAtOnce, gang("taker", urgent, 1, 8))
}

// fillWith times filling n nodes with four jobs each.
func fillWith(node func(int, *berth.Node), group func(i, n int, g *berth.Group)) func(*fleet, int) {
	return func(f *fleet, n int) {
		f.addNodes(n, node)
		jobs := singles("job-", "", 0, 4*n, 2)
		for i := range jobs {
			group(i, n, &jobs[i].Groups[0])
		}
		f.run(jobs...)
		expect(len(f.binds) == 4*n, "every job starts")
	}
}

func plainNode(int, *berth.Node)        {}
func plainGroup(int, int, *berth.Group) {}

func ownShape(i, _ int, g *berth.Group) { g.Request[berth.Memory] = int64(1 + i) }

func pinned(i, n int, g *berth.Group) {
	g.NodeSelector = map[string][]string{hostLabel: {nodeName(i % n)}}
}

func tainted(i int, n *berth.Node) {
	withHostName(i, n)
	n.Taints = []berth.Taint{{Key: fmt.Sprint("pool-", i%20)}}
}

func tolerant(i, _ int, g *berth.Group) {
	g.Tolerations = []berth.Toleration{{Key: fmt.Sprint("pool-", i%20)}}
}

func longSelector(f *fleet, n int) {
	f.addNodes(n, withHostName)
	j, hosts := gang("gang", 0, n/2, 8), []string{}
	for i := 0; i < n; i += 2 {
		hosts = append(hosts, nodeName(i))
	}
	j.Groups[0].NodeSelector = map[string][]string{hostLabel: hosts}
	f.run(j)
	expect(len(f.binds) == n/2, "the gang starts")
}

func manyGroups(f *fleet, n int) {
	f.addNodes(500)
	j := berth.Job{Name: "gang"}
	for i := range n {
		j.Groups = append(j.Groups, berth.Group{Count: 1, Request: berth.Resources{gpu: 1, berth.Memory: int64(1+i) << 10}})
	}
	f.run(j)
	expect(len(f.binds) == n, "the gang starts")
}
