package watch

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

const (
	// discoveryPeriod is how soon a new CRD is noticed. Asking needs no permission, unlike watching CRDs.
	discoveryPeriod  = 3 * time.Second
	discoveryTimeout = 30 * time.Second
)

// Served says that the server has an optional resource.
type Served struct {
	metav1.ObjectMeta
	Resource schema.GroupResource
}

// An optionalKind is one that a server may not have.
type optionalKind struct {
	schema.GroupResource
	// versions are those that can be read, the best first.
	versions []string
	source   func(version string) *source
}

// discover follows each optional kind for as long as the server has it. It calls
// filled whenever all of them have been listed.
func (m *Mirror) discover(ctx context.Context, filled func()) {
	type following struct {
		version string
		listed  cache.DoneChecker
		stop    func()
	}
	followed := map[schema.GroupResource]following{}
	for ctx.Err() == nil {
		round, cancel := context.WithTimeout(ctx, discoveryPeriod)
		if versions, err := m.servedVersions(ctx); err == nil {
			var lists []cache.DoneChecker
			for _, kind := range m.optional {
				f := followed[kind.GroupResource]
				version := versions[kind.GroupResource]
				if f.version != version {
					if f.stop != nil {
						f.stop()
					}
					f = following{version: version}
					if version != "" {
						f.listed, f.stop = m.follow(ctx, kind, version)
					}
					followed[kind.GroupResource] = f
				}
				if f.listed != nil {
					lists = append(lists, f.listed)
				}
			}
			if cache.WaitFor(round, "", lists...) {
				filled()
			}
		} else if ctx.Err() == nil {
			m.log.Error("cannot ask which kinds the server has", "error", err)
		}
		<-round.Done()
		cancel()
	}
}

func (m *Mirror) follow(ctx context.Context, kind optionalKind, version string) (listed cache.DoneChecker, stop func()) {
	m.log.Info("reading", "resource", kind.String(), "version", version)
	s := kind.source(version)
	ctx, cancel := context.WithCancel(ctx)
	listed = m.run(ctx, s)
	m.apply(s, Change{Object: &Served{metav1.ObjectMeta{Name: kind.String(), UID: types.UID(kind.String())}, kind.GroupResource}})
	return listed, func() {
		cancel()
		m.drop(s)
		m.log.Info("no longer served", "resource", kind.String(), "version", version)
	}
}

// servedVersions returns the best version of each optional kind that the server has.
func (m *Mirror) servedVersions(ctx context.Context) (map[schema.GroupResource]string, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	// The discovery client would fetch every resource of every group.
	api := m.clients.Typed.Discovery().RESTClient()
	var groups metav1.APIGroupList
	if err := api.Get().AbsPath("/apis").Do(ctx).Into(&groups); err != nil {
		return nil, err
	}
	lists := map[string]*metav1.APIResourceList{}
	for _, group := range groups.Groups {
		for _, v := range group.Versions {
			lists[v.GroupVersion] = nil
		}
	}
	versions := map[schema.GroupResource]string{}
	for _, kind := range m.optional {
		for _, version := range slices.Backward(kind.versions) {
			path := kind.Group + "/" + version
			list, served := lists[path]
			if !served {
				continue
			}
			if list == nil {
				list = &metav1.APIResourceList{}
				if err := api.Get().AbsPath("/apis", path).Do(ctx).Into(list); err != nil && !apierrors.IsNotFound(err) {
					return nil, err
				}
				lists[path] = list
			}
			if slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.Resource }) {
				versions[kind.GroupResource] = version
			}
		}
	}
	return versions, nil
}
