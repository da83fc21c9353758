package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/berth/berth"
)

const nodeName = "local"

// A machine is what the runner may hand out.
type machine struct {
	cpus, memory string
	gpus         int
	// visible are the GPUs to which the runner itself is held, if it is.
	visible []string
}

// machineFlags adds the flags of a machine, whose defaults are what this one has.
func machineFlags(flags *flag.FlagSet) *machine {
	m := &machine{}
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	if list, held := os.LookupEnv("CUDA_VISIBLE_DEVICES"); held {
		m.visible = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		devices = m.visible
	}
	// Where there is no such file, the memory is 0 unless the flag gives it.
	var kibibytes int64
	info, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(info), "MemTotal: %d", &kibibytes)
	flags.StringVar(&m.cpus, "cpus", strconv.Itoa(runtime.NumCPU()), "the `cores` to hand out")
	flags.StringVar(&m.memory, "memory", fmt.Sprintf("%dKi", kibibytes), "the `amount` of memory to hand out")
	flags.IntVar(&m.gpus, "gpus", len(devices), "how many GPUs to hand out")
	return m
}

func (m *machine) node() (berth.Node, error) {
	cpus, err := berth.ParseQuantity(berth.CPU, m.cpus)
	if err != nil {
		return berth.Node{}, fmt.Errorf("-cpus: %w", err)
	}
	memory, err := berth.ParseQuantity(berth.Memory, m.memory)
	if err != nil {
		return berth.Node{}, fmt.Errorf("-memory: %w", err)
	}
	if len(m.visible) > 0 && m.gpus > len(m.visible) {
		return berth.Node{}, fmt.Errorf("-gpus: CUDA_VISIBLE_DEVICES has only %d", len(m.visible))
	}
	resources := berth.Resources{berth.CPU: cpus, berth.Memory: memory, gpu: int64(m.gpus)}
	return berth.Node{Name: nodeName, Allocatable: resources, Devices: []string{gpu}}, nil
}

// gpuList returns the scheduler's device numbers as CUDA knows them.
func (m *machine) gpuList(numbers []int) string {
	var list []string
	for _, n := range numbers {
		if n < len(m.visible) {
			list = append(list, m.visible[n])
		} else {
			list = append(list, strconv.Itoa(n))
		}
	}
	return strings.Join(list, ",")
}
