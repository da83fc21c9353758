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
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
)

// options is the command line, with its files read.
type options struct {
	kubeconfig, name, namespace, listen string
	inCluster, check                    bool
	lease                               time.Duration
	configPath                          string
	config                              *config.Config
	quotas                              *quotafile.File
	// identity tells this process from every other, past ones included.
	identity string
}

func parseOptions(args []string) (options, error) {
	o := options{quotas: &quotafile.File{}}
	flags := flag.NewFlagSet("berth-kube", flag.ContinueOnError)
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "connect by the current context of this `file`")
	flags.BoolVar(&o.inCluster, "in-cluster", false, "connect by the service account of the pod that this runs in")
	flags.StringVar(&o.configPath, "config", "", "scheduler configuration `file`, read at start (default: Berth's plugins, and no eviction)")
	flags.StringVar(&o.quotas.Path, "quotas", "", "quota `file`, read again when it changes")
	flags.BoolVar(&o.check, "check", false, "check the two files, print the quotas and exit")
	flags.StringVar(&o.name, "name", "berth", "the schedulerName to serve, which also names the lease and the ConfigMaps")
	flags.StringVar(&o.namespace, "namespace", "berth-system", "where the lease and the ConfigMaps are kept")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "`address` of /metrics, /healthz and /readyz")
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
	if o.config, err = readConfig(o.configPath); err != nil {
		return o, err
	}
	hostname, _ := os.Hostname() // only for people to read
	o.identity = hostname + "_" + rand.Text()
	_, err = o.quotas.Read()
	return o, err
}

func readConfig(path string) (*config.Config, error) {
	if path == "" {
		return config.Default(), nil
	}
	data, err := quotafile.ReadMounted(path)
	if err != nil {
		return nil, err
	}
	c, err := config.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// schedulerOptions returns the options of a new scheduler. With no file, nothing
// may be evicted that the scheduler which had this name would have kept.
func (o options) schedulerOptions() []scheduler.Option {
	if o.configPath != "" {
		return o.config.Options()
	}
	actions := []scheduler.Action{scheduler.Allocate}
	if o.name == corev1.DefaultSchedulerName {
		actions = append(actions, scheduler.Preempt)
	}
	return append(o.config.Options(), scheduler.WithActions(actions...), scheduler.WithPlugins(rules.NoRelease{}))
}
