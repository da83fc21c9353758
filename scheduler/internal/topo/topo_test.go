package topo

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// even returns a tree in which each domain of a depth has as many children, with the room of its leaves, and its first leaf.
func even(widths, sizes, rooms []int) (*Tree, int) {
	parents, first := []int32{-1}, 0
	for _, width := range widths {
		end := len(parents)
		for ; first < end; first++ {
			parents = append(parents, slices.Repeat([]int32{int32(first)}, width)...)
		}
	}
	if sizes == nil {
		sizes = make([]int, len(widths)+1)
	}
	t := New(parents, sizes)
	for i, room := range rooms {
		t.SetRoom(first+i, room)
	}
	return t, first
}

func byLeaf(shares []Share, first, leaves int) []int {
	tasks := make([]int, leaves)
	for _, s := range shares {
		tasks[s.Domain-first] += s.Tasks
	}
	return tasks
}

func TestChoose(t *testing.T) {
	// Each tree has two blocks of two racks of two hosts.
	for name, c := range map[string]struct {
		gang                       Gang
		sizes, rooms, placed, want []int
	}{
		"the tightest domain that holds all": {gang: Gang{Tasks: 3, Required: 2}, rooms: []int{2, 2, 1, 2, 1, 1, 0, 0}, want: []int{0, 0, 1, 2, 0, 0, 0, 0}},
		"a looser one with fewer domains":    {gang: Gang{Tasks: 4, Required: 1}, rooms: []int{1, 1, 1, 1, 4, 4, 0, 0}, want: []int{0, 0, 0, 0, 4, 0, 0, 0}},
		"no required domain holds all":       {gang: Gang{Tasks: 3, Required: 2}, rooms: []int{1, 1, 1, 1, 1, 1, 1, 1}},
		"preferred goes one level up":        {gang: Gang{Tasks: 3, Preferred: 2}, rooms: []int{1, 1, 0, 0, 1, 1, 0, 1}, want: []int{0, 0, 0, 0, 1, 1, 0, 1}},
		"preferred stops at required":        {gang: Gang{Tasks: 4, Required: 1, Preferred: 2}, rooms: []int{1, 1, 0, 0, 1, 1, 0, 1}},
		"the rest goes in the tightest":      {gang: Gang{Tasks: 9}, rooms: []int{8, 0, 0, 0, 0, 0, 3, 1}, want: []int{8, 0, 0, 0, 0, 0, 0, 1}},
		"slices round room down":             {gang: Gang{Tasks: 4, Required: 1}, sizes: []int{0, 0, 0, 2}, rooms: []int{3, 1, 1, 1, 3, 0, 0, 3}, want: []int{0, 0, 0, 0, 2, 0, 0, 2}},
		"nested slices":                      {gang: Gang{Tasks: 8}, sizes: []int{0, 0, 4, 2}, rooms: []int{3, 3, 3, 1, 5, 0, 1, 3}, want: []int{2, 2, 0, 0, 4, 0, 0, 0}},
		"a short slice has room for all":     {gang: Gang{Tasks: 1}, sizes: []int{0, 0, 0, 2}, rooms: []int{1, 2, 0, 0, 0, 0, 0, 0}, want: []int{0, 1, 0, 0, 0, 0, 0, 0}},
		"an extra stays in the domain":       {gang: Gang{Tasks: 1, Required: 1}, rooms: []int{1, 0, 0, 0, 0, 0, 0, 5}, placed: []int{0, 0, 0, 0, 2, 0, 0, 0}, want: []int{0, 0, 0, 0, 0, 0, 0, 1}},
		"or waits":                           {gang: Gang{Tasks: 1, Required: 1}, rooms: []int{1, 0, 0, 0, 0, 0, 0, 0}, placed: []int{0, 0, 0, 0, 2, 0, 0, 0}},
		"an extra goes near the others":      {gang: Gang{Tasks: 1}, rooms: []int{1, 0, 0, 0, 0, 9, 0, 1}, placed: []int{0, 0, 0, 0, 2, 0, 0, 0}, want: []int{0, 0, 0, 0, 0, 1, 0, 0}},
		"a lost task completes its slice":    {gang: Gang{Tasks: 1}, sizes: []int{0, 0, 2, 0}, rooms: []int{9, 9, 0, 1, 0, 0, 0, 0}, placed: []int{1, 1, 1, 0, 0, 0, 0, 0}, want: []int{0, 0, 0, 1, 0, 0, 0, 0}},
		"or waits for room there":            {gang: Gang{Tasks: 1}, sizes: []int{0, 0, 2, 0}, rooms: []int{9, 9, 0, 0, 0, 0, 0, 0}, placed: []int{1, 1, 1, 0, 0, 0, 0, 0}},
		"nested slices are both completed":   {gang: Gang{Tasks: 3}, sizes: []int{0, 0, 4, 2}, rooms: []int{1, 2, 9, 9, 0, 0, 0, 0}, placed: []int{1, 0, 0, 0, 0, 0, 0, 0}, want: []int{1, 2, 0, 0, 0, 0, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			tree, first := even([]int{2, 2, 2}, c.sizes, c.rooms)
			for i, tasks := range c.placed {
				if tasks > 0 {
					c.gang.Placed = append(c.gang.Placed, Share{first + i, tasks})
				}
			}
			before := slices.Clone(tree.domains)
			shares, ok := tree.Choose(c.gang)
			require.Equal(t, before, tree.domains)
			require.Equal(t, c.want != nil, ok)
			if ok {
				require.Equal(t, c.want, byLeaf(shares, first, 8))
			}
		})
	}
}

// usedBy counts the domains that some leaves are in, at each depth.
func usedBy(t *Tree, shares []Share) []int {
	used, seen := make([]int, len(t.units)), map[int]bool{}
	for _, s := range shares {
		for id := s.Domain; id >= 0 && !seen[id]; id = int(t.domains[id].parent) {
			seen[id] = true
			used[t.depth(id)]++
		}
	}
	return used
}

// fewestByTrial tries every set of the 12 hosts of each block.
func fewestByTrial(sizes, rooms []int, tasks int) (best []int) {
	for block := range 3 {
		for set := range 1 << 12 {
			used, holds := []int{1, 1, 0, 0}, 0
			for rack := range 3 {
				inRack := 0
				for host := range 4 {
					if room := rooms[block*12+rack*4+host]; set>>(rack*4+host)&1 != 0 {
						inRack += room - room%sizes[3]
						used[3]++
					}
				}
				holds += inRack - inRack%sizes[2]
				used[2] += min(set>>(rack*4)&15, 1)
			}
			if holds >= tasks && (best == nil || slices.Compare(used, best) < 0) {
				best = used
			}
		}
	}
	return best
}

func TestOnRandomTreesAGangUsesTheFewestDomains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fitted, greedyWorse := 0, 0
	for i := range 400 {
		sizes := [][]int{{1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 2, 2}, {1, 1, 4, 1}, {1, 1, 6, 2}}[i%5]
		rooms := make([]int, 36)
		for host := range rooms {
			rooms[host] = random.IntN(9)
		}
		tasks := roundUp(1+random.IntN(50), sizes[2])
		tree, first := even([]int{3, 3, 4}, sizes, rooms)
		shares, ok := tree.Choose(Gang{Tasks: tasks, Required: 1})
		want := fewestByTrial(sizes, rooms, tasks)
		require.Equal(t, want != nil, ok, "tree %d", i)
		if !ok {
			continue
		}
		require.Equal(t, want, usedBy(tree, shares), "tree %d", i)
		inRack, sum := map[int]int{}, 0
		for host, got := range byLeaf(shares, first, 36) {
			require.LessOrEqual(t, got, rooms[host])
			require.Zero(t, got%sizes[3])
			inRack[host/4] += got
			sum += got
		}
		require.Equal(t, tasks, sum)
		for _, got := range inRack {
			require.Zero(t, got%sizes[2])
		}
		fitted++
		if slices.Compare(want, usedBy(tree, tree.greedy(tree.Candidates(1, tasks)[0], tasks))) < 0 {
			greedyWorse++
		}
	}
	require.Greater(t, greedyWorse, fitted/4, "the trees are too easy to tell the search from the greedy rule")
}

func TestALargeGangIsNeverWorseOffThanByTheGreedyRule(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	rooms := make([]int, 8*16*32)
	for range 20 {
		for host := range rooms {
			rooms[host] = random.IntN(9)
		}
		tree, _ := even([]int{8, 16, 32}, nil, rooms)
		gang := Gang{Tasks: 1 + random.IntN(1500), Required: random.IntN(2)}
		shares, ok := tree.Choose(gang)
		require.True(t, ok)
		greedy := tree.greedy(tree.Candidates(gang.Required, gang.Tasks)[0], gang.Tasks)
		require.LessOrEqual(t, slices.Compare(usedBy(tree, shares), usedBy(tree, greedy)), 0)
	}
}

func BenchmarkChoose(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 4))
	rooms := make([]int, 30*20*25)
	for host := range rooms {
		rooms[host] = random.IntN(9)
	}
	tree, _ := even([]int{30, 20, 25}, nil, rooms)
	for b.Loop() {
		tree.Choose(Gang{Tasks: 256, Required: 1})
	}
}
