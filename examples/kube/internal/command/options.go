package command

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/berth/berth/examples/kube/internal/quotafile"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
)

// options is the command line, with its files read.
type options struct {
	kubeconfig, name, namespace, listen string
	inCluster, check                    bool
	lease                               time.Duration
	config                              *config.Config
	actions                             []scheduler.Action
	quotas                              *quotafile.File
	// identity tells this process from every other, past ones included.
	identity string
}

func parseOptions(args []string) (options, error) {
	o := options{quotas: &quotafile.File{}}
	flags := flag.NewFlagSet("berth-kube", flag.ContinueOnError)
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "connect by the current context of this `file`")
	flags.BoolVar(&o.inCluster, "in-cluster", false, "connect by the service account of the pod that this runs in")
	configPath := flags.String("config", "", "scheduler configuration `file`, read at start (default: Berth's plugins, and no eviction)")
	flags.StringVar(&o.quotas.Path, "quotas", "", "quota `file`, read again when it changes")
	flags.BoolVar(&o.check, "check", false, "check the two files, print the quotas and exit")
	flags.StringVar(&o.name, "name", "berth", "the schedulerName to serve, which also names the lease and the ConfigMaps")
	flags.StringVar(&o.namespace, "namespace", "berth-system", "where the lease and the ConfigMaps are kept")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "`address` of /metrics and /healthz")
	flags.DurationVar(&o.lease, "lease", 15*time.Second, "how long a standby waits for a silent leader")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case !o.check && o.inCluster == (o.kubeconfig != ""):
		return o, errors.New("name the cluster with exactly one of -kubeconfig and -in-cluster")
	case o.lease < time.Second || o.lease%time.Second != 0:
		return o, fmt.Errorf("-lease: %v is not a whole number of seconds above zero", o.lease)
	case len(content.IsDNS1123Subdomain(o.name)) > 0:
		return o, fmt.Errorf("-name: %q is not a lower-case DNS name", o.name)
	case len(content.IsDNS1123Label(o.namespace)) > 0:
		return o, fmt.Errorf("-namespace: %q is not a lower-case DNS label", o.namespace)
	}
	var err error
	if o.config, o.actions, err = readConfig(*configPath, o.name); err != nil {
		return o, err
	}
	hostname, _ := os.Hostname() // only for people to read
	o.identity = hostname + "_" + rand.Text()
	_, err = o.quotas.Read()
	return o, err
}

// readConfig returns the configuration, and the actions that override its own. With no
// file, nothing may be evicted that the scheduler which had this name would have kept.
func readConfig(path, name string) (*config.Config, []scheduler.Action, error) {
	switch {
	case path == "" && name == corev1.DefaultSchedulerName:
		return config.Default(), []scheduler.Action{scheduler.Allocate, scheduler.Preempt}, nil
	case path == "":
		return config.Default(), []scheduler.Action{scheduler.Allocate}, nil
	}
	data, err := quotafile.ReadMounted(path)
	if err != nil {
		return nil, nil, err
	}
	c, err := config.Load(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil, nil
}

// schedulerOptions returns the options of a new scheduler.
func (o options) schedulerOptions() []scheduler.Option {
	if o.actions == nil {
		return o.config.Options()
	}
	return append(o.config.Options(), scheduler.WithActions(o.actions...))
}
