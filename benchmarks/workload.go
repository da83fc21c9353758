package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/openb"
)

const gpu = "nvidia.com/gpu"

// A workload is a cluster, and jobs of one task that are all submitted at once.
type workload struct {
	name   string
	nodes  []berth.Node
	quotas []berth.Quota
	jobs   []berth.Job
	// month goes with the workload that was loaded, for the rows that replay one.
	month *month
}

func load(dir string) (*workload, error) {
	if dir == "" {
		w := generated(1523, 8152)
		w.month = generatedMonth()
		return w, nil
	}
	w, err := readOpenb(dir)
	if err != nil {
		return nil, err
	}
	w.month, err = readHelios(dir)
	return w, err
}

func readOpenb(dir string) (*workload, error) {
	nodeFile, err := os.Open(filepath.Join(dir, "traces", "openb_node_list_all_node.csv"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = nodeFile.Close() }()
	podFile, err := os.Open(filepath.Join(dir, "traces", "openb_pod_list_default.csv"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = podFile.Close() }()
	w, reader := &workload{name: "openb"}, openb.Reader{WholeGPUs: true}
	if w.nodes, err = reader.ReadNodes(nodeFile.Name(), nodeFile); err != nil {
		return nil, err
	}
	pods, _, err := reader.ReadPods(podFile.Name(), podFile)
	for _, p := range pods {
		w.jobs = append(w.jobs, p.Job)
	}
	return w, err
}

// generated has the trace's form: a few kinds of node, about a hundred shapes of
// which a few are common, two priorities, and a fifth more demand for GPUs than there are.
func generated(nodes, pods int) *workload {
	random, w := rand.New(rand.NewPCG(1, 2)), &workload{name: "generated"}
	kinds := [][3]int64{{32, 256, 0}, {96, 512, 0}, {104, 512, 2}, {104, 512, 2}, {16, 120, 2}, {64, 256, 4}, {96, 384, 8}, {96, 384, 8}, {96, 768, 8}, {128, 768, 8}}
	for i := range nodes {
		k := kinds[random.IntN(len(kinds))]
		w.nodes = append(w.nodes, berth.Node{
			Name:        fmt.Sprintf("node-%04d", i),
			Allocatable: berth.Resources{berth.CPU: k[0] * 1000, berth.Memory: k[1] << 30, gpu: k[2]},
		})
	}
	groups := make([][]berth.Group, 112)
	for i := range groups {
		gpus := []int64{1, 1, 1, 1, 1, 1, 0, 1}[i%8]
		if i > 80 {
			gpus = []int64{1, 2, 4, 8}[i%4]
		}
		size := max(gpus, 1)
		request := berth.Resources{berth.CPU: size * (2000 + random.Int64N(12_000)), berth.Memory: size * (4 + random.Int64N(50)) << 30, gpu: gpus}
		groups[i] = []berth.Group{{Count: 1, Request: request}}
	}
	popular := rand.NewZipf(random, 1.6, 6, uint64(len(groups)-1))
	for i := range pods {
		w.jobs = append(w.jobs, berth.Job{Name: fmt.Sprintf("pod-%04d", i), Priority: min(random.IntN(5)/2, 1), Groups: groups[popular.Uint64()]})
	}
	return w
}

// repeated has every node and job so many times, under new names.
func (w *workload) repeated(times int) *workload {
	if times == 1 {
		return w
	}
	big := &workload{name: w.name, nodes: make([]berth.Node, 0, times*len(w.nodes)), jobs: make([]berth.Job, 0, times*len(w.jobs))}
	for i := range times {
		prefix := fmt.Sprintf("r%02d-", i)
		for _, n := range w.nodes {
			n.Name = prefix + n.Name
			big.nodes = append(big.nodes, n)
		}
		for _, j := range w.jobs {
			j.Name = prefix + j.Name
			big.jobs = append(big.jobs, j)
		}
	}
	return big
}

// distinct gives every job a shape of its own, by a few bytes of memory.
func (w *workload) distinct() *workload {
	d := &workload{name: w.name, nodes: w.nodes}
	for i, j := range w.jobs {
		g := j.Groups[0]
		g.Request = maps.Clone(g.Request)
		g.Request[berth.Memory] += int64(i) + 1
		j.Groups = []berth.Group{g}
		d.jobs = append(d.jobs, j)
	}
	return d
}

// withHostNames gives every node a label of its own, as Kubernetes does.
func (w *workload) withHostNames() *workload {
	named := &workload{name: w.name, jobs: w.jobs}
	for _, n := range w.nodes {
		labels := map[string]string{hostLabel: n.Name}
		maps.Copy(labels, n.Labels)
		n.Labels = labels
		named.nodes = append(named.nodes, n)
	}
	return named
}

// inQuotas deals the jobs out to quotas, which together are guaranteed half of the GPUs.
func (w *workload) inQuotas(n int) *workload {
	q, gpus := &workload{name: w.name, nodes: w.nodes}, int64(0)
	for _, node := range w.nodes {
		gpus += node.Allocatable[gpu]
	}
	for i := range n {
		q.quotas = append(q.quotas, berth.Quota{Name: fmt.Sprintf("team-%04d", i), Min: berth.Resources{gpu: gpus / 2 / int64(n)}})
	}
	for i, j := range w.jobs {
		j.Quota = q.quotas[i%n].Name
		q.jobs = append(q.jobs, j)
	}
	return q
}
