package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/runner/process"
	"github.com/berth/berth/scheduler"
)

// Each job is offered one of these ports, for its ranks to meet on.
const firstPort, ports = 29500, 1000

func (s *server) bind(_ context.Context, b scheduler.Bind) error {
	s.mu.Lock()
	j := s.jobs[b.Job]
	s.mu.Unlock()
	if j == nil {
		return errors.New("the job has been cancelled")
	}
	return s.runs.start(b, process.Spec{
		Job: b.Job, Task: b.Task, Command: j.File.Command, Dir: j.File.Dir,
		Env: s.environment(j, b), Log: filepath.Join(s.logs(), b.Task+".log"),
	})
}

func (s *server) environment(j *job, b scheduler.Bind) []string {
	var peers []string
	for _, peer := range s.scheduler.Binds(b.Job) {
		peers = append(peers, peer.Task)
	}
	env := map[string]string{"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": fmt.Sprint(firstPort + j.Number%ports)}
	maps.Copy(env, j.File.Env)
	// A job file cannot override what the scheduler decided.
	maps.Copy(env, map[string]string{
		"BERTH_JOB":            b.Job,
		"BERTH_TASK":           b.Task,
		"BERTH_PEERS":          strings.Join(peers, ","),
		"RANK":                 fmt.Sprint(b.Index),
		"WORLD_SIZE":           fmt.Sprint(j.File.Tasks),
		"CUDA_VISIBLE_DEVICES": s.machine.gpuList(b.Allocation.Devices()[gpu]),
	})
	if share := b.Allocation.Share()[gpu]; share > 0 {
		env["BERTH_GPU_SHARE"] = fmt.Sprint(float64(share) / berth.WholeDevice)
	}
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}
