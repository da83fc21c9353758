// Package command is the program: its flags, its HTTP server, and the order in which its parts start.
package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	"github.com/berth/berth/examples/kube/internal/host"
	"github.com/berth/berth/examples/kube/internal/leader"
	"github.com/berth/berth/examples/kube/internal/metrics"
	"github.com/berth/berth/examples/kube/internal/quotafile"
	"github.com/berth/berth/examples/kube/internal/store"
	"github.com/berth/berth/examples/kube/internal/watch"
)

// Main runs the program until it gets a signal, and exits with status 1 if it fails.
func Main() {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	klog.SetSlogLogger(log)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if err := run(ctx, os.Args[1:], log); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, log *slog.Logger) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	for _, warning := range o.config.Warnings {
		log.Warn("configuration", "warning", warning.String())
	}
	if o.check {
		quotas, err := o.quotas.Read()
		for _, q := range quotas {
			fmt.Println(quotafile.Describe(q))
		}
		return err
	}
	cluster, clients, err := connect(o)
	if err != nil {
		return err
	}
	election, err := leader.New(cluster, o.namespace, o.name, o.identity, o.lease)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}

	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	mirror := watch.Start(watching, clients, o.name, log)
	m := metrics.New()
	server := &http.Server{Handler: endpoints(m, election, mirror), ReadHeaderTimeout: 30 * time.Second}
	defer func() { _ = server.Close() }()
	go func() { _ = server.Serve(listener) }() // if it stops, so does the liveness probe
	log.Info("listening", "address", listener.Addr().String(), "identity", o.identity)

	// A replica that cannot read the cluster must not keep the lease from one that can.
	select {
	case <-ctx.Done():
		return nil
	case <-mirror.Synced():
	}
	return election.Run(ctx, func(ctx context.Context) error {
		return host.Lead(ctx, host.Config{
			Name: o.name, Clients: clients, Mirror: mirror, Options: o.schedulerOptions(), Quotas: o.quotas, Metrics: m, Log: log,
			Store: store.New(clients.Typed.CoreV1().ConfigMaps(o.namespace), o.name, o.identity),
		})
	})
}

func endpoints(m *metrics.Metrics, election *leader.Election, mirror *watch.Mirror) http.Handler {
	probe := func(check func(*http.Request) error) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if err := check(r); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			_, _ = fmt.Fprintln(w, "ok")
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", m.Handler())
	mux.Handle("GET /healthz", probe(election.Check))
	mux.Handle("GET /readyz", probe(func(*http.Request) error {
		select {
		case <-mirror.Synced():
			return nil
		default:
			return errors.New("the caches are still being filled")
		}
	}))
	return mux
}
