package main

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth/berth/plugins/config"
)

// options is the command line, with its files read.
type options struct {
	kubeconfig, name, namespace, listen string
	inCluster, check                    bool
	lease                               time.Duration
	config                              *config.Config
	quotas                              *quotaWatcher
	// identity tells this process from every other, past ones included.
	identity string
}

func parseOptions(args []string) (options, error) {
	o := options{config: config.Default(), quotas: &quotaWatcher{}}
	flags := flag.NewFlagSet("berth-kube", flag.ContinueOnError)
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "connect by the current context of this `file`")
	flags.BoolVar(&o.inCluster, "in-cluster", false, "connect by the service account of the pod that this runs in")
	configPath := flags.String("config", "", "scheduler configuration `file`, read at start (default: Berth's own)")
	flags.StringVar(&o.quotas.path, "quotas", "", "quota `file`, read again when it changes")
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
	if *configPath != "" {
		data, err := readFile(*configPath)
		if err != nil {
			return o, err
		}
		if o.config, err = config.Load(data); err != nil {
			return o, fmt.Errorf("%s: %w", *configPath, err)
		}
	}
	hostname, _ := os.Hostname() // only for people to read
	o.identity = hostname + "_" + rand.Text()
	return o, o.quotas.read()
}

func connect(o options) (kubernetes.Interface, error) {
	cluster, err := clusterConfig(o)
	if err != nil {
		return nil, err
	}
	// The executor bounds the requests in flight, and the server has flow control.
	// A limiter here would also queue the lease's renewal behind binds.
	cluster.QPS = -1
	cluster.ContentType = runtime.ContentTypeProtobuf
	return kubernetes.NewForConfig(rest.AddUserAgent(cluster, "berth"))
}

// clusterConfig avoids client-go's usual loaders, which fall back on other
// clusters: $KUBECONFIG, ~/.kube/config, the pod's own, and localhost:8080.
func clusterConfig(o options) (*rest.Config, error) {
	if o.inCluster {
		return rest.InClusterConfig()
	}
	file, err := clientcmd.LoadFromFile(o.kubeconfig)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(file)
	}
	if err != nil {
		return nil, fmt.Errorf("-kubeconfig: %w", err)
	}
	cluster, err := clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("-kubeconfig: the current context of %s names no server", o.kubeconfig)
	}
	return cluster, err
}
