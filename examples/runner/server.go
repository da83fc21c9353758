package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
)

// A server is the host. Whatever a command changes goes to the database first, and
// to the scheduler second, so that a crash between the two loses nothing.
type server struct {
	dir       string
	machine   *machine
	config    *config.Config
	db        database
	scheduler *scheduler.Scheduler
	runs      *runs

	// mu guards jobs and node, and keeps each command's two steps together.
	mu   sync.Mutex
	jobs map[string]*job
	node berth.Node
}

// serve runs until SIGINT or SIGTERM. The tasks run on, for the next server to adopt.
func serve(dir string, args []string) error {
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	s := &server{dir: dir, machine: machineFlags(flags)}
	configPath := flags.String("config", "", "a scheduler configuration `file`")
	if _, err := operands(flags, args, 0); err != nil {
		return err
	}
	var err error
	if s.node, err = s.machine.node(); err != nil {
		return err
	}
	if s.config, err = loadConfig(*configPath); err != nil {
		return err
	}
	if err := makePrivate(dir); err != nil {
		return err
	}
	if s.db, err = openDatabase(filepath.Join(dir, "runner.db")); err != nil {
		return err
	}
	defer func() { _ = s.db.Close() }()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := s.recover(ctx); err != nil {
		return err
	}
	listener, err := listen(dir)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	go answerAll(listener, s.answer)
	slog.Info("serving", "dir", dir, "resources", s.node.Allocatable)

	err = s.scheduler.Run(ctx, scheduler.Executor{Schedule: s.runs.schedule, Store: s.store, Bind: s.bind, Evict: s.runs.stop})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func loadConfig(path string) (*config.Config, error) {
	if path == "" {
		return config.Default(), nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := config.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, w := range c.Warnings {
		slog.Warn(w.String(), "file", path)
	}
	return c, nil
}

// recover makes a scheduler that goes on from the database, and from the processes that are there.
func (s *server) recover(ctx context.Context) error {
	saved, err := s.db.load()
	if err != nil {
		return fmt.Errorf("%s: %w", s.db.Path(), err)
	}
	s.jobs = saved.jobs
	s.node.Drain = saved.drain
	s.scheduler, err = scheduler.New(append(s.config.Options(), scheduler.WithStored(saved.stored), scheduler.WithLogger(slog.Default()))...)
	if err != nil {
		return err
	}
	if err := s.scheduler.SetNode(s.node); err != nil {
		return err
	}
	for _, j := range s.oldestFirst() {
		if err := s.setJob(j); err != nil {
			slog.Error("a stored job is refused", "job", j.ID, "error", err)
		}
	}
	s.runs = newRuns(ctx, s.scheduler, filepath.Join(s.dir, "runs"))
	return errors.Join(os.MkdirAll(s.logs(), 0o700), s.runs.adopt())
}

func (s *server) logs() string { return filepath.Join(s.dir, "logs") }

func (s *server) setJob(j *job) error {
	spec, err := j.spec()
	if err != nil {
		return err
	}
	return s.scheduler.SetJob(spec)
}

func (s *server) store(ctx context.Context, plan scheduler.Plan) error {
	if err := s.db.storePlan(ctx, plan); err != nil {
		return err
	}
	s.runs.sweep()
	return nil
}
