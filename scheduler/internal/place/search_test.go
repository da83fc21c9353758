package place

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// A gang is cut from the nodes' own room, with next to none left over, so it fits, and in few ways.
func TestASmallGangThatFitsInAnyWayIsFound(t *testing.T) {
	searched := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		rooms := make([]berth.Resources, 2+random.IntN(5))
		for i := range rooms {
			rooms[i] = berth.Resources{"gpu": random.Int64N(2), "cpu": random.Int64N(2)}
		}
		spec := berth.Job{}
		for tasks := 0; tasks < 12; {
			g := berth.Group{Count: min(1+random.IntN(1+int(seed%4)), 12-tasks), Request: berth.Resources{"gpu": 1 + random.Int64N(20)}}
			if seed%3 == 0 {
				g.Request["cpu"] = random.Int64N(20)
			}
			for range g.Count {
				room := rooms[random.IntN(len(rooms))]
				room["gpu"] += g.Request["gpu"]
				room["cpu"] += g.Request["cpu"]
			}
			spec.Groups, tasks = append(spec.Groups, g), tasks+g.Count
		}
		r := newRig(t, "")
		for i, room := range rooms {
			require.NoError(t, r.SetNode(&berth.Node{Name: fmt.Sprint("n", i), Allocatable: room}))
		}
		require.Len(t, r.fit(r.job(spec), store.Now), 12, "seed %d", seed)
		if r.meter.Steps() > 2*12*2*maxOrders {
			searched++
		}
	}
	require.Greater(t, searched, 10, "the gangs are too easy")
}

func TestSharesOfAGangAreFittedToDevices(t *testing.T) {
	r := newRig(t, "")
	require.NoError(t, r.SetNode(&berth.Node{Name: "a", Allocatable: gpus(2), Devices: []string{"gpu"}}))
	j := r.job(berth.Job{Groups: groups(berth.Group{Count: 2, Share: gpus(400)}, berth.Group{Count: 4, Share: gpus(300)})})
	require.Len(t, r.fit(j, store.Now), 6)
}

// Jobs with random rules come and go on enough nodes for every index to be used.
func TestTheIndexedPlacerAgreesWithThePlainOne(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := newRig(t, "")
		setNode := func(i int) {
			labels := map[string]string{"block": fmt.Sprint(i % 3), "rack": fmt.Sprint(random.IntN(4)), "host": fmt.Sprint(i)}
			if random.IntN(10) == 0 {
				delete(labels, "rack")
			}
			require.NoError(t, r.SetNode(&berth.Node{Name: fmt.Sprint("n", i), Labels: labels, Allocatable: gpus(2 + random.Int64N(7))}))
		}
		for i := range 70 {
			setNode(i)
		}
		var running []*store.Task
		fitted := 0
		for range 150 {
			if random.IntN(20) == 0 {
				setNode(random.IntN(70))
			}
			for len(running) > 60 {
				i := random.IntN(len(running))
				task := running[i]
				r.Report(task.Job.Name, task.ID, task.Token, store.HasFinished, "")
				running = append(running[:i], running[i+1:]...)
			}
			placed := r.fit(r.job(randomJob(random)), store.Now)
			for _, at := range placed {
				r.BindAt(at.Task, at.Spot())
				running = append(running, at.Task)
			}
			fitted += min(len(placed), 1)
		}
		require.Greater(t, fitted, 50)
		require.Less(t, fitted, 150)
	}
}

func randomJob(random *rand.Rand) berth.Job {
	j := berth.Job{Labels: labelled(fmt.Sprint(random.IntN(3)))}
	for range 1 + random.IntN(5)/4 {
		j.Groups = append(j.Groups, group(2+2*random.IntN(4), 1+random.Int64N(2)))
	}
	for range random.IntN(3) {
		key, soft := levels[random.IntN(3)], random.IntN(3) == 0
		selector := [][]berth.Requirement{nil, app("0"), app("1")}[random.IntN(3)]
		switch random.IntN(4) {
		case 0:
			j.Spread = append(j.Spread, berth.Spread{Key: key, MaxSkew: 1 + random.IntN(2), Selector: selector, Soft: soft})
		case 1:
			j.Near = append(j.Near, berth.Affinity{Key: key, Selector: selector, Soft: soft})
		case 2:
			j.Avoid = append(j.Avoid, berth.Affinity{Key: "host", Selector: selector, Soft: soft})
		default:
			j.Topology = &berth.Topology{Levels: levels, Required: []string{"", "block", "rack"}[random.IntN(3)], Preferred: "rack"}
			if soft {
				j.Topology.Slices = []berth.Slice{{Level: "host", Size: 2}}
			}
		}
	}
	return j
}
