package command

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/berth/berth/examples/kube/internal/watch"
)

func connect(o options) (*rest.Config, watch.Clients, error) {
	cluster, err := clusterConfig(o)
	if err != nil {
		return nil, watch.Clients{}, err
	}
	// The executor bounds the requests in flight, and the server has flow control.
	cluster.QPS = -1
	cluster.ContentType = runtime.ContentTypeProtobuf
	rest.AddUserAgent(cluster, "berth")
	typed, typedErr := kubernetes.NewForConfig(cluster)
	custom, customErr := dynamic.NewForConfig(cluster)
	partial, partialErr := metadata.NewForConfig(cluster)
	return cluster, watch.Clients{Typed: typed, Dynamic: custom, Metadata: partial}, errors.Join(typedErr, customErr, partialErr)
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
