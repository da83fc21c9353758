package main

import (
	"bytes"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/openb"
)

const gpu = "nvidia.com/gpu"

// A trace is nodes, and pods in the order of their arrival.
type trace struct {
	nodes []berth.Node
	pods  []berth.Job
}

// readTrace returns the nodes and pods by name. The experiment has no priorities and no times.
func readTrace(dir, list string) (t trace, err error) {
	file := filepath.Join(dir, "traces", "openb_node_list_gpu_node.csv")
	data, err := os.ReadFile(file)
	if err != nil {
		return t, err
	}
	t.nodes, err = openb.ReadNodes(file, bytes.NewReader(data))
	if err != nil {
		return t, err
	}
	file = filepath.Join(dir, "traces", "openb_pod_list_"+list+".csv")
	data, err = os.ReadFile(file)
	if err != nil {
		return t, err
	}
	pods, _, err := openb.ReadPods(file, bytes.NewReader(data))
	for _, p := range pods {
		t.pods = append(t.pods, berth.Job{Name: p.Name, Groups: p.Groups})
	}
	if err == nil && asked(t.pods...) == 0 {
		err = fmt.Errorf("%s: no pod asks for a GPU", file)
	}
	slices.SortFunc(t.nodes, func(a, b berth.Node) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(t.pods, func(a, b berth.Job) int { return strings.Compare(a.Name, b.Name) })
	return t, err
}

// asked returns the thousandths of a GPU that pods ask for.
func asked(pods ...berth.Job) (sum int64) {
	for _, p := range pods {
		sum += p.Groups[0].Request[gpu]*berth.WholeDevice + p.Groups[0].Share[gpu]
	}
	return sum
}

func (t trace) capacity() (sum int64) {
	for _, n := range t.nodes {
		sum += n.Allocatable[gpu] * berth.WholeDevice
	}
	return sum
}

// inflated shuffles the pods, and thins them or adds random copies until they ask for a percentage of the
// GPUs. It renames the nodes at random, which breaks ties. It draws as the paper's simulator does, and so makes its lists.
func (t trace) inflated(seed, percent int64) trace {
	random := rand.New(rand.NewSource(seed))
	random.Int63()
	pods := slices.Clone(t.pods)
	random.Shuffle(len(pods), func(i, k int) { pods[i], pods[k] = pods[k], pods[i] })
	total, goal := asked(pods...), t.capacity()*percent/100
	short := total < goal
	for total > goal {
		i := random.Intn(len(pods))
		total -= asked(pods[i])
		pods = slices.Delete(pods, i, i+1)
	}
	for short {
		pod := t.pods[random.Intn(len(t.pods))]
		// The paper counts only one device of the next pod.
		if total+min(asked(pod), berth.WholeDevice) > goal {
			break
		}
		pod.Name = fmt.Sprintf("%s-copy-%d", pod.Name, len(pods))
		total += asked(pod)
		pods = append(pods, pod)
	}
	nodes := slices.Clone(t.nodes)
	for i, prefix := range random.Perm(len(nodes)) {
		nodes[i].Name = fmt.Sprintf("%04d-%s", prefix, nodes[i].Name)
	}
	return trace{nodes, pods}
}

// cut keeps the pods that have arrived while they ask for at most a percentage of the GPUs.
func (t trace) cut(percent int64) trace {
	left := t.capacity() * percent / 100
	for i, pod := range t.pods {
		left -= asked(pod)
		if left < 0 {
			return trace{t.nodes, t.pods[:i]}
		}
	}
	return t
}
