package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// Nodes come and go under many names, so that slots are reused between refreshes.
func TestATournamentRanksAsASortDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := store.New()
		size := s.Pin("size").ID
		key := func(n *store.Node) int64 {
			if !n.Kind.Present {
				return None
			}
			return n.Kind.Allocatable.At(size)
		}
		var tree tournament
		name := rapid.Map(rapid.IntRange(0, 30), func(i int) string { return fmt.Sprint(i) })
		for range rapid.IntRange(1, 20).Draw(t, "refreshes") {
			for range rapid.IntRange(0, 20).Draw(t, "changes") {
				if n := name.Draw(t, "node"); rapid.Bool().Draw(t, "remove") {
					s.RemoveNode(n)
				} else {
					require.NoError(t, s.SetNode(&berth.Node{Name: n, Allocatable: berth.Resources{"size": rapid.Int64Range(0, 2).Draw(t, "size")}}))
				}
			}
			want := slices.DeleteFunc(slices.Clone(s.Slots), func(n *store.Node) bool { return key(n) == None })
			slices.SortFunc(want, func(a, b *store.Node) int {
				return cmp.Or(cmp.Compare(key(b), key(a)), strings.Compare(a.Name, b.Name))
			})
			tree.begin(s)
			for n := s.Newest; n != nil && n.Version > tree.version; n = n.Older {
				tree.set(n, key(n))
			}
			tree.version = s.Version()
			require.True(t, slices.Equal(want, slices.Collect(tree.Walk(s))))
		}
	})
}

func TestAnLRUForgetsWhatWasUsedLeastRecently(t *testing.T) {
	cache := LRU[int, int]{MaxWeight: 100}
	for key := range 1000 {
		cache.Get(-1)
		cache.Get(key)
		cache.Weigh(key, 10)
		require.LessOrEqual(t, cache.weight, 100)
	}
	_, kept := cache.Get(-1)
	require.True(t, kept)
	_, kept = cache.Get(0)
	require.False(t, kept)
}
