package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// SupervisorCommand is the first argument with which [Run.Start] runs this program
// again. The second is the run, and the program must then call [Run.Supervise].
const SupervisorCommand = "supervise"

// lockDescriptor is where the supervisor, and after it the command, finds the lock.
const lockDescriptor = 3

// Supervise runs the command, records how it ended, and then kills what is left
// of its process group, itself included. It returns only an error.
func (r Run) Supervise() error {
	if syscall.Getpgrp() != os.Getpid() {
		return errors.New("a supervisor must lead its process group")
	}
	spec, err := r.Spec()
	if err != nil {
		return err
	}
	// The group's signals are for the command.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := r.create("pid", os.Getpid()); err != nil {
		return err
	}
	var result Result
	if err := runCommand(spec, signals); err != nil {
		result.Failure = err.Error()
	}
	return errors.Join(r.create("result", result), syscall.Kill(0, syscall.SIGKILL))
}

func runCommand(spec Spec, signals <-chan os.Signal) error {
	cmd := exec.Command(spec.Command[0], spec.Command[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = append(cmd.Environ(), spec.Env...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	// With the lock, a command whose supervisor is killed still counts as running.
	cmd.ExtraFiles = []*os.File{os.NewFile(lockDescriptor, "lock")}
	if err := cmd.Start(); err != nil {
		return err
	}
	select {
	case sig := <-signals:
		// It came too early for the command.
		_ = cmd.Process.Signal(sig)
	default:
	}
	return cmd.Wait()
}
