package scenario

import (
	"fmt"
	"io"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

// Limits on a file of kinds.
const (
	maxKinds = 1000
	maxPrice = 1e12
)

// A Kind is a node that could be added to a cluster.
type Kind struct {
	// Node has the kind's name.
	Node berth.Node
	// Copies is the most that may be added. As in a scenario, it is 1 where the file gives none.
	Copies int
	// Price is that of one node, or 0 if the file gives none.
	Price float64
}

var kindType = form.Object(func(f *form.Form, k *Kind) {
	form.Node(f, &k.Node)
	form.Key(f, "copies", &k.Copies, kindCopies)
	k.Price = yamldoc.Scalar(f.In.Get("price"), 0, parsePrice)
})

func parsePrice(text string) (float64, error) {
	price, err := strconv.ParseFloat(text, 64)
	if err != nil || !(price >= 0 && price <= maxPrice) {
		return 0, fmt.Errorf("want a plain number from 0 to %g, such as 12.5, not %s", maxPrice, yamldoc.Quote(text))
	}
	return price, nil
}

// ReadKinds reads kinds of node: nodes as a scenario has them, each with an optional
// "price", in a list or under the key "nodes". Its errors are like those of [Read].
func ReadKinds(file string, r io.Reader) ([]Kind, error) {
	list, err := open(file, r)
	if err != nil {
		return nil, err
	}
	if list.Is(yaml.MappingNode) {
		top := list.Fields()
		top.Get("about").Text()
		list = top.Get("nodes")
		top.Done()
	}
	lines := map[string]int{}
	kinds := yamldoc.ListOf(list, func(v value) Kind {
		k := kindType.Read(dialect, v)
		v.Check(k.Node.Validate())
		dropPreferences(v, &k.Node)
		if first, taken := lines[k.Node.Name]; taken && k.Node.Name != form.Unnamed {
			v.Faultf("the name %s is already used on line %d", yamldoc.Quote(k.Node.Name), first)
		}
		lines[k.Node.Name] = v.Line
		return k
	})
	if n := len(kinds); n > maxKinds || n == 0 && list.File().Faults() == 0 {
		list.Faultf("there are %d kinds of node, and must be between 1 and %d", n, maxKinds)
	}
	if err := list.File().Err(); err != nil {
		return nil, err
	}
	return kinds, nil
}
