package schedtest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// A cluster is some calls in two orders, and the books that they make.
type cluster struct {
	calls, shuffled []script.Step
	books           schedtest.Books
}

func drawCluster(t *rapid.T) (c cluster) {
	g := schedtest.Generators{Never: schedtest.Devices | schedtest.Relations | schedtest.Stops | schedtest.NodeTerms}
	var leaves []string
	c.books.Quotas = g.QuotaTrees().Draw(t, "quotas")
	for _, q := range c.books.Quotas {
		if c.calls = append(c.calls, script.Step{SetQuota: &q}); quotasOf(&c.books).leaf(q.Name) {
			leaves = append(leaves, q.Name)
		}
	}
	for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
		n := g.Nodes(fmt.Sprint("n", i)).Draw(t, "node")
		c.calls, c.books.Nodes = append(c.calls, script.Step{SetNode: &n}), append(c.books.Nodes, n)
	}
	for i := range rapid.IntRange(2, 10).Draw(t, "jobs") {
		j := g.Jobs(fmt.Sprint("j", i), leaves...).Draw(t, "job")
		c.calls, c.books.Jobs = append(c.calls, script.Step{SetJob: &j}), append(c.books.Jobs, schedtest.Job{Job: j})
		for i, group := range j.Groups {
			c.books.Tasks = append(c.books.Tasks, slices.Repeat([]schedtest.Task{{Job: j.Name, Group: j.GroupName(i), Request: group.Request}}, group.Count)...)
		}
	}
	c.shuffled = rapid.Permutation(c.calls).Draw(t, "order")
	return c
}

// entitlements makes the calls, with a cycle after each if asked, and returns each quota's entitlement.
func entitlements(t *testing.T, calls []script.Step, cycles bool) map[string]elasticquota.Amounts {
	t.Helper()
	s, err := scheduler.New(scheduler.WithPlugins(elasticquota.New()))
	require.NoError(t, err)
	for _, call := range calls {
		if require.NoError(t, call.Call(s)); cycles {
			s.Schedule(script.Start())
		}
	}
	all := map[string]elasticquota.Amounts{}
	s.View(func(session *scheduler.Session) {
		for _, share := range elasticquota.Shares(session.Cluster()) {
			all[share.Quota] = elasticquota.Amounts{Guarantee: share.Guarantee, Demand: share.Demand, Entitlement: share.Entitlement}
		}
	})
	return all
}

func TestEntitlements(t *testing.T) {
	t.Parallel()
	clusters := rapid.Custom(drawCluster)
	for seed := range many(t, 600) {
		c := clusters.Example(seed)
		q, got, history := quotasOf(&c.books), entitlements(t, c.calls, false), &script.Script{Steps: c.calls}
		require.Equal(t, got, entitlements(t, c.shuffled, true), "the order of calls matters:\n%v", history)
		if q.vague() {
			continue
		}
		for _, r := range []string{"gpu", berth.CPU, berth.Memory} {
			shared := map[string]int64{}
			for _, spec := range append(slices.Clone(q.Quotas), berth.Quota{}) {
				share := got[spec.Name].Entitlement[r]
				guarantee, _ := q.guarantee(&spec, r)
				require.Equal(t, guarantee, got[spec.Name].Guarantee[r], "the guarantee in %s of %q is not by the rule:\n%v", r, spec.Name, history)
				shared[spec.Parent] += share
				require.LessOrEqual(t, share, min(q.demand(&spec, r), q.limit(&spec, r)), "%s of %q is above demand or max:\n%v", r, spec.Name, history)
				require.Equal(t, q.entitlement(spec.Name, r), share, "%s of %q is not by the rule:\n%v", r, spec.Name, history)
			}
			for parent, sum := range shared {
				available := got[parent].Entitlement[r]
				if parent == "" {
					available = q.total(r)
				}
				require.LessOrEqual(t, sum, available, "more %s is shared out below %q than there is:\n%v", r, parent, history)
			}
		}
	}
}
