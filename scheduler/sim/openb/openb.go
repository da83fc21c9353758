// Package openb reads the node and pod lists of Alibaba's openb trace, from
// Weng et al., "Beware of Fragmentation", USENIX ATC 2023.
//
// Columns are found by name, in any order and letter case. Cells are separated
// by commas, tabs, semicolons or bars. Empty rows and lines above the header are
// passed over. An error lists each fault with its line and column, and matches
// [berth.ErrInvalid].
package openb

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

const (
	gpuResource = "nvidia.com/gpu"
	modelLabel  = "model"
	mebibyte    = 1 << 20
	advice      = "the file must be CSV, in UTF-8 or with a byte order mark"
)

// A Reader reads the two lists. The zero Reader is that of [ReadNodes] and [ReadPods].
type Reader struct {
	// WholeGPUs rounds each share up to a whole GPU: gpu_milli is not read, and nodes have no devices.
	WholeGPUs bool
}

// ReadNodes is [Reader.ReadNodes], with GPUs as devices.
func ReadNodes(file string, r io.Reader) ([]berth.Node, error) { return Reader{}.ReadNodes(file, r) }

// ReadPods is [Reader.ReadPods], with shares of GPUs.
func ReadPods(file string, r io.Reader) (jobs []sim.Job, timed bool, err error) {
	return Reader{}.ReadPods(file, r)
}

// A size is a row's amounts and its GPU model or models. Rows of one size share
// their maps, which keeps a large trace small.
type size struct {
	cpu, memory, gpu int64
	// share is the thousandths of one GPU that a pod asks for in place of whole ones.
	share  int64
	models string
}

func amount(t *input.Table, column string, most int64) int64 {
	n, _ := t.Whole(column, 0, most)
	return n
}

func readSize(t *input.Table, gpuColumn, modelColumn string) size {
	return size{
		cpu:    amount(t, "cpu_milli", berth.MaxAmount),
		memory: amount(t, "memory_mib", berth.MaxAmount/mebibyte) * mebibyte,
		gpu:    amount(t, gpuColumn, berth.MaxAmount),
		models: t.Optional(modelColumn),
	}
}

func (s size) resources() berth.Resources {
	r := berth.Resources{}
	for name, amount := range map[string]int64{berth.CPU: s.cpu, berth.Memory: s.memory, gpuResource: s.gpu} {
		if amount > 0 {
			r[name] = amount
		}
	}
	return r
}

func (rd Reader) node(s size) berth.Node {
	n := berth.Node{Allocatable: s.resources()}
	if s.gpu > 0 && !rd.WholeGPUs {
		n.Devices = []string{gpuResource}
	}
	if s.models != "" {
		n.Labels = map[string]string{modelLabel: s.models}
	}
	return n
}

func (s size) groups() []berth.Group {
	g := berth.Group{Count: 1, Request: s.resources()}
	if s.share > 0 {
		g.Share = berth.Resources{gpuResource: s.share}
	}
	var models []string
	for model := range strings.SplitSeq(s.models, "|") {
		if model = strings.TrimSpace(model); model != "" {
			models = append(models, model)
		}
	}
	if slices.Sort(models); len(models) > 0 {
		g.NodeSelector = map[string][]string{modelLabel: slices.Compact(models)}
	}
	return []berth.Group{g}
}

// sizes numbers the distinct sizes of a file.
type sizes struct {
	list  []size
	index map[size]int32
}

func (s *sizes) number(of size) int32 {
	i, ok := s.index[of]
	if !ok {
		if s.index == nil {
			s.index = map[size]int32{}
		}
		i = int32(len(s.list))
		s.list, s.index[of] = append(s.list, of), i
	}
	return i
}

func build[T any](s *sizes, from func(size) T) []T {
	built := make([]T, len(s.list))
	for i, each := range s.list {
		built[i] = from(each)
	}
	return built
}

// A row is all that is kept of a node or pod until the file is known to be good.
type row struct {
	name        string
	line, size  int32
	at, runtime time.Duration
	bestEffort  bool
}

// finish checks the rows against each other, and returns every fault.
func finish(t *input.Table, nameColumn string, rows []row, seen *sizes) error {
	if t.CutShort {
		return t.Err()
	}
	lines := make(map[string]int32, len(rows))
	var cpu int64
	for i, r := range rows {
		if earlier, twice := lines[r.name]; !twice {
			lines[r.name] = r.line
		} else if r.name != "" {
			t.Addf(int(r.line), nameColumn, "%s is already on line %d", input.Quote(r.name), earlier)
		}
		own := seen.list[r.size].cpu
		if i > 0 && own == cpu && slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(r.name)) {
			t.Addf(int(r.line), nameColumn, "%s adds up the rows above it: delete the row", input.Quote(r.name))
		}
		cpu += own
	}
	return t.Err()
}

// ReadNodes reads a node list: the columns sn, cpu_milli, memory_mib and gpu
// (as "nvidia.com/gpu"), and model, which becomes the label "model". The file's
// name is only used in errors.
func (rd Reader) ReadNodes(file string, r io.Reader) ([]berth.Node, error) {
	t := input.OpenTable(file, r, input.Layout{
		Rows: "nodes", Limit: sim.MaxNodes, Advice: advice,
		Required: []string{"sn", "cpu_milli", "memory_mib", "gpu"},
		Optional: []string{"model"},
	})
	var rows []row
	var seen sizes
	for line := range t.Rows() {
		name, s := t.Name("sn"), readSize(t, "gpu", "model")
		if s.gpu > berth.MaxDevices && !rd.WholeGPUs {
			t.Addf(line, "gpu", "%d are more than the limit of %d devices on a node", s.gpu, berth.MaxDevices)
		}
		rows = append(input.Room(rows), row{name: name, line: int32(line), size: seen.number(s)})
	}
	if err := finish(t, "sn", rows, &seen); err != nil {
		return nil, err
	}
	kinds, nodes := build(&seen, rd.node), make([]berth.Node, len(rows))
	for i, r := range rows {
		nodes[i] = kinds[r.size]
		nodes[i].Name = r.name
	}
	return nodes, nil
}

// ReadPods reads a pod list as jobs of one task: the columns name, cpu_milli,
// memory_mib and num_gpu, and if they are there gpu_milli, gpu_spec, qos,
// creation_time and deletion_time. A gpu_milli below 1000 is a share of one GPU.
// If the file has no times, timed is false, and every job arrives
// at time 0 and never finishes. The file's name is only used in errors.
func (rd Reader) ReadPods(file string, r io.Reader) (jobs []sim.Job, timed bool, err error) {
	t := input.OpenTable(file, r, input.Layout{
		Rows: "pods", Limit: sim.MaxJobs, Advice: advice,
		Required: []string{"name", "cpu_milli", "memory_mib", "num_gpu"},
		Optional: []string{"gpu_milli", "gpu_spec", "qos", "creation_time", "deletion_time"},
	})
	timed = t.Has("creation_time") && t.Has("deletion_time")
	var rows []row
	var seen sizes
	for line := range t.Rows() {
		pod := row{name: t.Name("name"), line: int32(line), size: seen.number(rd.readPodSize(t)), runtime: sim.Forever}
		pod.bestEffort = strings.EqualFold(t.Cell("qos"), "BE")
		if timed {
			pod.at, pod.runtime = readTimes(t)
		}
		rows = append(input.Room(rows), pod)
	}
	if err := finish(t, "name", rows, &seen); err != nil {
		return nil, false, err
	}
	groups, jobs := build(&seen, size.groups), make([]sim.Job, len(rows))
	for i, r := range rows {
		jobs[i] = sim.Job{Job: berth.Job{Name: r.name, Priority: 1, Groups: groups[r.size]}, At: r.at, Runtime: r.runtime}
		if r.bestEffort {
			jobs[i].Priority = 0
		}
	}
	return jobs, timed, nil
}

// readPodSize takes an empty gpu_milli for whole GPUs.
func (rd Reader) readPodSize(t *input.Table) size {
	s := readSize(t, "num_gpu", "gpu_spec")
	if rd.WholeGPUs || s.gpu == 0 || t.Optional("gpu_milli") == "" {
		return s
	}
	milli, ok := t.Whole("gpu_milli", 1, berth.WholeDevice)
	switch {
	case !ok || milli == berth.WholeDevice:
	case s.gpu > 1:
		t.Addf(t.Line, "gpu_milli", "a share is of one GPU, and num_gpu is %d", s.gpu)
	default:
		s.gpu, s.share = 0, milli
	}
	return s
}

// readTimes takes an empty deletion time for a pod that outlives the trace. A
// row that stops before that column is cut short, which is a fault.
func readTimes(t *input.Table) (at, runtime time.Duration) {
	at, _ = t.Seconds("creation_time")
	if t.Reaches("deletion_time") && t.Optional("deletion_time") == "" {
		return at, sim.Forever
	}
	end, ok := t.Seconds("deletion_time")
	if ok && end < at {
		t.Addf(t.Line, "deletion_time", "%s is before the creation_time", input.Quote(t.Cell("deletion_time")))
	}
	return at, end - at
}
