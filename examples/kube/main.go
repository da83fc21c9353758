// Command kube is a Kubernetes scheduler built on Berth: a host to read, run and
// start from. README.md says how to deploy it and what it makes of a pod.
package main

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

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/klog/v2"
)

func main() {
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
		for _, q := range o.quotas.quotas {
			fmt.Println(describeQuota(q))
		}
		return nil
	}
	client, err := connect(o)
	if err != nil {
		return err
	}

	m, watchdog := newMetrics(), leaderelection.NewLeaderHealthzAdaptor(o.lease)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if err := watchdog.Check(r); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: requestTimeout}
	defer func() { _ = server.Close() }()
	go func() { _ = server.Serve(listener) }() // if it stops, so does the liveness probe
	log.Info("listening", "address", listener.Addr().String())

	return asLeader(ctx, client, o, watchdog, func(ctx context.Context) error { return lead(ctx, client, o, m, log) })
}
