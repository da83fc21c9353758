// Package process starts commands that outlive the program that started them, and
// finds them again. Whenever that program is killed, no command starts twice.
//
// All that is known of a run is in a folder of its own:
//
//	spec     what to run
//	lock     locked from before the run's first process is made until its last has ended
//	pid      made once, before the command starts; it names the process group
//	stop     when the run is to be killed, once it has been told to stop
//	result   how the command ended
//
// A supervisor, which is this program again, leads the group and writes pid and result.
package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// pollInterval is how often a run is looked at. A process that is not our child cannot be waited for.
	pollInterval = 50 * time.Millisecond
	// lingerLimit is how long after its result a run may hold the lock. Only a
	// process that has left the group, such as a daemon, holds it longer.
	lingerLimit = 5 * time.Second
)

// A Spec says what to run.
type Spec struct {
	// Job and Task are the caller's, to know the run again.
	Job, Task string
	Command   []string
	Dir       string
	// Env adds to the environment of the program that starts the run.
	Env []string
	// Log is a file to which the output is appended.
	Log string
}

// A Result is how a run ended.
type Result struct {
	// Failure is empty if the command exited with status 0.
	Failure string
	// Stopped says that it had been told to stop.
	Stopped bool `json:"-"`
}

// A Run is the path of a run's folder, which need not exist.
type Run string

func (r Run) path(name string) string { return filepath.Join(string(r), name) }

func (r Run) read(name string, into any) error {
	data, err := os.ReadFile(r.path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// create writes a file that appears whole or not at all. If there is one already, the error matches [fs.ErrExist].
func (r Run) create(name string, value any) error {
	draft, err := os.CreateTemp(string(r), name+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(json.NewEncoder(draft).Encode(value), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), r.path(name))
}

func (r Run) has(name string) bool {
	_, err := os.Stat(r.path(name))
	return err == nil
}

// Spec returns what the run was started with.
func (r Run) Spec() (Spec, error) {
	var spec Spec
	err := r.read("spec", &spec)
	return spec, err
}

// locked reports whether any process of the run is left. In doubt it says yes.
func (r Run) locked() bool {
	lock, err := os.Open(r.path("lock"))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer func() { _ = lock.Close() }()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// Started reports whether the run's command has ever been started. If a supervisor
// is on its way, it waits for that. So after a no, only [Run.Start] can start it.
func (r Run) Started() bool {
	for !r.has("pid") && r.locked() {
		time.Sleep(time.Millisecond)
	}
	return r.has("pid")
}

// Start starts the run, unless it has been started before.
func (r Run) Start(spec Spec) error {
	if r.Started() {
		return nil
	}
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return err
	}
	if err := r.create("spec", spec); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := r.startSupervisor(spec.Log); err != nil {
		return err
	}
	if !r.Started() {
		return fmt.Errorf("the supervisor ended before it started the command: see %s", spec.Log)
	}
	return nil
}

func (r Run) startSupervisor(logPath string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	lock, err := os.OpenFile(r.path("lock"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command(self, SupervisorCommand, string(r))
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	// This only reaps it. What became of the command is in the folder.
	go func() { _ = cmd.Wait() }()
	return nil
}

// signal sends a signal to the run's processes. It does so only while one holds
// the lock, since afterward the group's number may be another's.
func (r Run) signal(sig syscall.Signal) {
	var pid int
	if r.read("pid", &pid) == nil && pid > 1 && r.locked() {
		// The only error to expect is that they have just ended.
		_ = syscall.Kill(-pid, sig)
	}
}

// Stop sends the run SIGTERM. [Run.Wait] kills it once the grace of the first Stop is over.
func (r Run) Stop(grace time.Duration) error {
	if _, ended := r.Ended(); ended {
		return nil
	}
	if err := r.create("stop", time.Now().Add(grace)); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	r.signal(syscall.SIGTERM)
	return nil
}

// Ended returns the result of a run that is over, or never began.
func (r Run) Ended() (Result, bool) {
	if !r.Started() {
		return Result{Failure: "it never started"}, true
	}
	if r.locked() {
		info, err := os.Stat(r.path("result"))
		if err != nil || time.Since(info.ModTime()) < lingerLimit {
			return Result{}, false
		}
	}
	var result Result
	if r.read("result", &result) != nil {
		result.Failure = "it was killed, or the machine went down"
	}
	result.Stopped = r.has("stop")
	return result, true
}

// Wait returns when the run has ended, or ctx has.
func (r Run) Wait(ctx context.Context) (Result, error) {
	for {
		if result, ended := r.Ended(); ended {
			return result, nil
		}
		var deadline time.Time
		if r.read("stop", &deadline) == nil && time.Now().After(deadline) {
			r.signal(syscall.SIGKILL)
		}
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// Remove deletes all trace of a run that has ended.
func (r Run) Remove() error { return os.RemoveAll(string(r)) }
